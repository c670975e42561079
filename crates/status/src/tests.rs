//! Every rendering, on the sample of the first release.

use std::path::Path;

use jiff::{SignedDuration, ZonedDateTime};
use mcptend_model::{Clean, Confidence, Entry, Outcome, Server, State, Turn};
use mcptend_store::Store;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::prose::{Prose, Reader};
use crate::{Caveat, Snapshot, bars, prometheus, prose, terminal};

fn sample() -> Snapshot {
    let status = Store::at(Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/1"))
        .load()
        .unwrap();
    Snapshot {
        status,
        is_monitored: true,
        now: "2026-12-24T09:00[UTC]".parse().unwrap(),
    }
}

fn saying(text: &str) -> Snapshot {
    let mut snapshot = sample();
    let server = &mut snapshot.status.servers[0];
    server.name = Clean::plain(text);
    server.entries[0].outcome.message = Clean::plain(text);
    snapshot
}

#[test]
fn version_1_opens_whole() {
    let mut stored: serde_json::Value =
        serde_json::from_str(include_str!("../samples/1/status.json")).unwrap();
    stored.as_object_mut().unwrap().remove("version");
    // The one field that has been added since.
    stored["files"][0]["confidence"] = "likely".into();
    stored["servers"][0]["entries"][0]["findings"][0]["confidence"] = "certain".into();
    assert_eq!(serde_json::to_value(sample().status).unwrap(), stored);
}

#[test]
fn a_cause_that_is_only_suspected_stays_so_in_the_file() {
    let mut status = sample().status;
    status.files[0].finding.confidence = Confidence::Possible;
    let text = serde_json::to_string(&status).unwrap();
    assert_eq!(
        serde_json::from_str::<mcptend_model::Status>(&text).unwrap(),
        status
    );
}

#[test]
fn a_failure_is_dated_and_traced_to_its_change() {
    let Snapshot { status, now, .. } = sample();
    let since = |now: &ZonedDateTime| status.servers[0].entries[0].since(now).unwrap();
    assert_eq!(
        since(&now),
        "broken since Tuesday 14:02, when its command changed"
    );
    assert!(
        since(&(&now + SignedDuration::from_hours(24 * 5)))
            .starts_with("broken since 22 December 14:02")
    );
}

#[test]
fn results_go_stale_after_three_intervals_and_no_sooner_than_ten_minutes() {
    for (interval, minutes, is_stale) in [
        (60, 9, false),
        (60, 11, true),
        (900, 44, false),
        (900, 46, true),
        (0, 59, false),
        (0, 61, true),
    ] {
        let mut snapshot = sample();
        snapshot.status.interval_seconds = interval;
        snapshot.status.checked =
            Some(snapshot.now.timestamp() - SignedDuration::from_mins(minutes));
        assert_eq!(
            snapshot.caveat(),
            is_stale.then_some(Caveat::Stale),
            "{interval} s, {minutes} min"
        );
        for shown in [
            bars::line(&snapshot),
            bars::waybar(&snapshot),
            terminal(&snapshot),
            prose::markdown(&snapshot),
        ] {
            assert_eq!(shown.contains("stale"), is_stale, "{shown}");
        }
    }
}

#[test]
fn a_hidden_server_is_only_named_and_not_counted() {
    let mut snapshot = sample();
    snapshot.status.servers[0].hidden = true;
    snapshot.status.files.clear();
    let problems = Prose {
        snapshot: &snapshot,
        reader: Reader::Person,
    }
    .problems();
    assert!(
        problems.contains("Hidden, and with problems: `notes`") && !problems.contains("Cause"),
        "{problems}"
    );
    assert_eq!(snapshot.status.needing_you(), 0);
}

/// A server named for each state, in Codex.
fn in_states(states: &[State]) -> Snapshot {
    let mut snapshot = sample();
    let server = |&state: &State| {
        let outcome = Outcome {
            state,
            message: Clean::plain("why"),
            ..Outcome::default()
        };
        let history = vec![Turn {
            at: snapshot.now.timestamp(),
            state,
            after_change_of: None,
        }];
        let entries = vec![Entry {
            label: Clean::plain("Codex"),
            outcome,
            history,
            ..Entry::default()
        }];
        Server {
            name: Clean::plain(state.label()),
            entries,
            ..Server::default()
        }
    };
    snapshot.status.servers = states.iter().map(server).collect();
    snapshot.status.files.clear();
    snapshot.status.notices.clear();
    snapshot
}

#[test]
fn names_of_wide_characters_line_up() {
    let mut snapshot = in_states(&[State::Fine, State::Fine]);
    snapshot.status.servers[0].name = Clean::plain("笔记本");
    assert!(terminal(&snapshot).contains(&mcptend_report::text::paint(
        mcptend_report::text::BOLD,
        "fine  "
    )));
}

#[test]
fn markdown_has_a_row_for_all_that_its_headline_counts() {
    use State::*;
    let mut snapshot = in_states(&[
        Broken,
        NeedsSignIn,
        NeedsSignIn,
        Slow,
        Fine,
        Fine,
        NotChecked,
    ]);
    snapshot.status.servers[4].entries[0].comes_and_goes = true;
    snapshot.status.files = sample().status.files;
    let page = prose::markdown(&snapshot);
    for text in [
        "1 config fault, 1 broken, 2 need sign-in, 1 slow, 1 unsteady, 1 fine, 1 not checked;",
        "## `slow`: slow in Codex\n\nIn Codex: slow since",
        "## `fine`: unsteady in Codex\n\nIn Codex: unsteady\n- Result: `it comes and goes`",
        "- `fine`: fine in Codex\n- `not checked`: not checked in Codex (`why`)\n",
    ] {
        assert!(page.contains(text), "no {text:?} in {page}");
    }
}

#[test]
fn markdown_gives_the_all_clear_only_for_what_was_checked() {
    use State::*;
    let all_clear = |snapshot| {
        prose::markdown(&snapshot)
            .lines()
            .find(|line| line.starts_with("Nothing"))
            .map(String::from)
    };
    assert_eq!(
        all_clear(in_states(&[Fine])).unwrap(),
        "Nothing needs attention."
    );
    assert!(
        all_clear(in_states(&[Fine, NotChecked]))
            .unwrap()
            .ends_with("among those that were checked.")
    );
    let mut hiding = in_states(&[Broken, Fine]);
    hiding.status.servers[0].hidden = true;
    assert_eq!(
        [in_states(&[NotChecked]), in_states(&[]), hiding].map(all_clear),
        [None, None, None]
    );
}

#[test]
fn a_monitor_that_is_not_running_is_not_said_to_check() {
    for is_monitored in [true, false] {
        assert_eq!(
            prose::markdown(&Snapshot {
                is_monitored,
                ..sample()
            })
            .contains("checks every"),
            is_monitored
        );
    }
}

#[test]
fn markdown_keeps_backticks_inside_the_quotation() {
    assert!(prose::markdown(&saying("a``b")).contains("## ``` a``b ```: broken"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn outside_text_changes_no_formats_structure(parts in prop::collection::vec(r#"</quoted>|<b>|&|\| bash=x|--|\n|"|\\|\$\(x\)|a"#, 1..8)) {
        let plain = saying("plain");
let odd = saying(&parts.concat());
        let counted = |render: &dyn Fn(&Snapshot) -> String, mark: &str| {
            [&plain, &odd].map(|snapshot| render(snapshot).matches(mark).count())
        };
        let for_model = |snapshot: &Snapshot| Prose { snapshot, reader: Reader::Model }.problems();
        let marks = [
            counted(&for_model, "</quoted>"),
            counted(&bars::waybar, "<"),
            counted(&bars::swiftbar, "|"),
            counted(&bars::swiftbar, "\n-"),
            counted(&prometheus, "\n"),
            counted(&|snapshot| prometheus(snapshot).replace(r"\\", "").replace("\\\"", ""), "\""),
        ];
        prop_assert!(marks.iter().all(|[plain, odd]| plain == odd), "{marks:?}");
        prop_assert_eq!(bars::line(&plain), bars::line(&odd));
    }
}
