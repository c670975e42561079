//! The gate's rules, with no desktop.

use std::sync::atomic::AtomicBool;

use mcptend_model::desktop::Answer;
use mcptend_model::{Grants, Level};
use mcptend_redact::Clean;
use mcptend_store::{Store, Stored};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::state::Verdict;
use super::*;
use crate::model::{Identity, Kind};

static NOT_CANCELLED: AtomicBool = AtomicBool::new(false);

fn app(kind: Kind) -> Identity {
    Identity {
        id: "/usr/bin/notes".into(),
        name: Clean::plain("Notes"),
        kind,
        fingerprint: "1".into(),
        started: 1,
        is_lasting: true,
        is_script: false,
    }
}

fn agent(connection: u64) -> Agent {
    Agent {
        connection,
        name: Clean::plain("Codex"),
        pid: None,
    }
}

fn request<'a>(agent: &'a Agent, app: &'a Identity, level: Level) -> AccessRequest<'a> {
    AccessRequest {
        agent,
        app,
        level,
        verb: "use",
        is_host: false,
        is_cancelled: &NOT_CANCELLED,
    }
}

/// A gate as a broker has it that has just started in this folder.
fn gate(folder: &tempfile::TempDir) -> Gate {
    Gate::new(GrantStore::open(Store::at(folder.path().into())), || {})
}

/// Opens a prompt for the request, and answers it.
fn answer(gate: &Gate, request: &AccessRequest, answer: Answer) {
    let mut state = gate.state();
    let number = state.ask(request);
    state.answer(number, answer);
}

/// "ask", "allow", or the text of the refusal.
fn verdict(gate: &Gate, request: &AccessRequest) -> String {
    match gate.state().verdict(request) {
        Ok(Verdict::Ask) => "ask".into(),
        Ok(Verdict::Allow) => "allow".into(),
        Err(error) => error.to_string(),
    }
}

const FULL_ALWAYS: Answer = Answer::Allow {
    level: Level::Full,
    always: true,
};

#[test]
fn full_control_of_a_shell_is_never_kept_nor_given_to_its_own_agent() {
    let folder = tempfile::tempdir().unwrap();
    let agent = agent(1);
    let shell = app(Kind::Shell);
    let first = gate(&folder);
    let control = request(&agent, &shell, Level::Full);
    answer(&first, &control, FULL_ALWAYS);
    assert_eq!(verdict(&first, &control), "allow");
    assert_eq!(verdict(&gate(&folder), &control), "ask");
    let from_inside = AccessRequest {
        is_host: true,
        ..control
    };
    assert!(verdict(&first, &from_inside).contains("runs inside"));
}

#[test]
fn a_late_answer_grants_nothing_and_silence_is_not_asked_again() {
    let folder = tempfile::tempdir().unwrap();
    let agent = agent(1);
    let app = app(Kind::Ordinary);
    let gate = gate(&folder);
    let request = request(&agent, &app, Level::View);
    answer(&gate, &request, Answer::None);
    gate.state().answer(1, FULL_ALWAYS);
    assert!(verdict(&gate, &request).contains("no answer"));
}

#[test]
fn an_edit_of_the_file_grants_nothing_while_the_broker_runs() {
    let folder = tempfile::tempdir().unwrap();
    let agent = agent(1);
    let app = app(Kind::Ordinary);
    let running = gate(&folder);
    let request = request(&agent, &app, Level::Full);
    answer(&gate(&folder), &request, FULL_ALWAYS);
    running.state().grants.reload_if_damaged();
    assert_eq!(verdict(&running, &request), "ask");
}

#[test]
fn a_damaged_file_refuses_everything_and_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let agent = agent(1);
    let app = app(Kind::Ordinary);
    let file = folder.path().join(Grants::FILE);
    std::fs::write(&file, "{").unwrap();
    let gate = gate(&folder);
    let request = request(&agent, &app, Level::View);
    answer(&gate, &request, FULL_ALWAYS);
    let error = gate.admit(&request).unwrap_err();
    assert!(error.to_string().contains("damaged"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "{");
    std::fs::remove_file(file).unwrap();
    gate.state().grants.reload_if_damaged();
    assert_eq!(verdict(&gate, &request), "ask");
}

#[derive(Clone, Debug)]
enum Event {
    Answer(u64, Answer),
    Disconnect(u64),
    Revoke,
    Restart,
}

fn event() -> impl Strategy<Value = Event> {
    let allow = (
        prop_oneof![Just(Level::View), Just(Level::Full)],
        any::<bool>(),
    );
    let answer = prop_oneof![
        allow.prop_map(|(level, always)| Answer::Allow { level, always }),
        Just(Answer::Deny)
    ];
    prop_oneof![
        3 => (0..2u64, answer).prop_map(|(agent, answer)| Event::Answer(agent, answer)),
        1 => (0..2u64).prop_map(Event::Disconnect),
        1 => Just(Event::Revoke),
        1 => Just(Event::Restart),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn no_agent_ever_has_more_than_a_standing_answer_gave_it(
        events in prop::collection::vec(event(), 0..10)
    ) {
        let folder = tempfile::tempdir().unwrap();
        let app = app(Kind::Ordinary);
        let mut current = gate(&folder);
        // Each answer that stands, with the connection that it is bound to.
        let mut given: Vec<(Option<u64>, Level)> = Vec::new();
        for event in events {
            match event {
                Event::Answer(connection, said) => {
                    let agent = agent(connection);
                    answer(&current, &request(&agent, &app, Level::Full), said);
                    if let Answer::Allow { level, always } = said {
                        prop_assert_eq!(verdict(&current, &request(&agent, &app, level)), "allow");
                        let holder = if always { None } else { Some(connection) };
                        given.push((holder, level));
                    }
                }
                Event::Disconnect(connection) => {
                    current.state().grants.disconnect(connection);
                    given.retain(|&(holder, _)| holder != Some(connection));
                }
                Event::Revoke => {
                    current.state().grants.revoke(None);
                    given.clear();
                }
                Event::Restart => {
                    current = gate(&folder);
                    given.retain(|(holder, _)| holder.is_none());
                }
            }
            for connection in 0..2 {
                let most = given
                    .iter()
                    .filter(|(holder, _)| holder.is_none_or(|holder| holder == connection))
                    .map(|&(_, level)| level)
                    .max()
                    .unwrap_or_default();
                prop_assert!(current.state().grants.level(Some(&agent(connection)), &app) <= most);
            }
            let swapped = Identity { fingerprint: "2".into(), ..app.clone() };
            prop_assert_eq!(current.state().grants.level(None, &swapped), Level::None);
        }
    }
}
