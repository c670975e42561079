//! How a record moves from state to state.

use super::*;

const MINUTE: SignedDuration = SignedDuration::from_mins(1);
const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn sighting(what: &str) -> Sighting {
    let state = match what {
        "fine" => State::Fine,
        "401" => State::NeedsSignIn,
        _ => State::Broken,
    };
    Sighting {
        checked: Checked {
            at: START,
            line: 1,
            outcome: Outcome {
                state,
                ..Outcome::default()
            },
        },
        symptom: (state == State::Broken).then(|| what.into()),
        timed_out: what == "timeout",
        unreached: what.strip_prefix("unreached ").map(String::from),
        is_unsure: false,
    }
}

/// Returns the state, and whether experiments were made.
fn check(record: &mut Record, what: &str, is_offline: bool) -> (State, bool) {
    let experiments = record.take(sighting(what), is_offline) == Next::Experiment;
    if experiments {
        record.explain(sighting(what).symptom, sighting(what).checked);
    }
    record.note_state(record.state().unwrap(), START);
    (record.state().unwrap(), experiments)
}

fn run(steps: &[&str]) -> (Record, Vec<(State, bool)>) {
    let mut record = Record::default();
    let states = steps
        .iter()
        .map(|what| check(&mut record, what, false))
        .collect();
    (record, states)
}

#[test]
fn a_first_timeout_is_slow_and_experiments_wait_for_a_new_failure() {
    use State::*;
    let (_, states) = run(&[
        "timeout", "fine", "timeout", "timeout", "timeout", "crash", "crash", "fine", "crash",
    ]);
    let new = (Broken, true);
    let known = (Broken, false);
    assert_eq!(
        states,
        [
            (Slow, false),
            (Fine, false),
            (Slow, false),
            new,
            known,
            new,
            known,
            (Fine, false),
            new
        ]
    );
}

#[test]
fn failures_and_sign_ins_back_off_to_an_hour() {
    for (steps, minutes) in [
        (&["fine"][..], 0),
        (&["timeout"], 0),
        (&["crash"], 5),
        (&["crash"; 2], 15),
        (&["crash"; 9], 60),
        (&["401"; 9], 60),
        (&["crash", "crash", "fine"], 0),
    ] {
        let (record, _) = run(steps);
        let first_due = (0..100)
            .find(|&minute| !record.is_backing_off(START + MINUTE * minute, Duration::ZERO));
        assert_eq!(first_due, Some(minutes), "{steps:?}");
    }
    assert!(
        !run(&["crash"])
            .0
            .is_backing_off(START - MINUTE, Duration::ZERO),
        "the clock was set back"
    );
}

#[test]
fn a_lost_network_breaks_nothing_and_a_lost_host_does() {
    let (mut record, _) = run(&["fine"]);
    let states = ["unreached a", "unreached a", "unreached a", "fine"]
        .map(|what| check(&mut record, what, true).0);
    assert_eq!(
        states,
        [
            State::Fine,
            State::NotChecked,
            State::NotChecked,
            State::Fine
        ]
    );
    assert_eq!(record.history.len(), 1);
    assert_eq!(
        run(&["fine", "unreached a", "unreached a"]).1[2].0,
        State::Broken
    );
}

#[test]
fn several_hosts_that_go_together_are_an_outage_for_an_hour() {
    let checks = |hosts: [&str; 2]| {
        let record = |host: &str| run(&["fine", &format!("unreached {host}")]).0;
        Checks {
            records: [
                ("1".into(), record(hosts[0])),
                ("2".into(), record(hosts[1])),
            ]
            .into(),
            ..Checks::default()
        }
    };
    assert!(checks(["a", "b"]).is_outage(START + MINUTE));
    assert!(
        !checks(["a", "b"]).is_outage(START + MINUTE * 61) && !checks(["a", "a"]).is_outage(START)
    );
}

#[test]
fn a_server_that_comes_and_goes_is_named_for_a_day_and_its_history_is_bounded() {
    assert!(!run(&["fine", "crash", "fine"]).0.comes_and_goes(START));
    let (record, _) = run(&["crash", "fine"].repeat(50));
    assert!(record.comes_and_goes(START) && !record.comes_and_goes(START + MINUTE * 25 * 60));
    assert_eq!(record.history.len(), TURNS_KEPT);
}

#[test]
fn records_of_entries_that_are_gone_are_bounded() {
    let aged = |minutes: i32| {
        (
            minutes.to_string(),
            Record {
                seen: START - MINUTE * minutes,
                ..Record::default()
            },
        )
    };
    let mut checks = Checks {
        records: (0..1000).map(aged).collect(),
        ..Checks::default()
    };
    checks.forget_old(START);
    assert_eq!(checks.records.len(), 1 + MOST_UNSEEN);
    checks.forget_old(START + KEPT_UNSEEN);
    assert!(checks.records.is_empty());
}

#[test]
fn version_1_opens_whole() {
    let checks: Checks =
        mcptend_store::Store::at(concat!(env!("CARGO_MANIFEST_DIR"), "/samples/1").into())
            .load()
            .unwrap();
    let mut stored: serde_json::Value =
        serde_json::from_str(include_str!("../../samples/1/checks.json")).unwrap();
    // The one field that has been added since.
    let outcome = &mut stored["records"]["0123"]["result"]["outcome"];
    outcome["findings"][0]["confidence"] = "certain".into();
    assert_eq!(serde_json::json!(checks.records), stored["records"]);
    assert!(checks.checked.is_some());
}
