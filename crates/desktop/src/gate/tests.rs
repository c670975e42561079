use mcptend_store::{Grants, Store, Stored};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

static RUNNING: AtomicBool = AtomicBool::new(false);

fn app(kind: Kind) -> Identity {
    let (id, name, fingerprint) = ("/usr/bin/notes".into(), Clean::plain("Notes"), "1".into());
    Identity {
        id,
        name,
        kind,
        fingerprint,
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
        wish: "use",
        is_host: false,
        is_cancelled: &RUNNING,
    }
}

fn gate(folder: &tempfile::TempDir) -> Gate {
    Gate::new(GrantStore::open(Store::at(folder.path().into())), || {})
}

fn answer(gate: &Gate, request: &AccessRequest, answer: Answer) {
    let mut state = gate.state();
    let number = state.ask(request);
    state.answer(number, answer);
}

fn verdict(gate: &Gate, request: &AccessRequest) -> String {
    match gate.state().verdict(request) {
        None => "ask".into(),
        Some(verdict) => verdict.map_or_else(|error| error.to_string(), |()| "allow".into()),
    }
}

const FULL_ALWAYS: Answer = Answer::Allow {
    level: Level::Full,
    always: true,
};

#[test]
fn full_control_of_a_shell_is_never_kept_nor_given_to_its_own_agent() {
    let (folder, agent, shell) = (tempfile::tempdir().unwrap(), agent(1), app(Kind::Shell));
    let (first, control) = (gate(&folder), request(&agent, &shell, Level::Full));
    answer(&first, &control, FULL_ALWAYS);
    assert_eq!(verdict(&first, &control), "allow");
    assert_eq!(verdict(&gate(&folder), &control), "ask");
    assert!(
        verdict(
            &first,
            &AccessRequest {
                is_host: true,
                ..control
            }
        )
        .contains("runs inside")
    );
}

#[test]
fn a_late_answer_grants_nothing_and_silence_is_not_asked_again() {
    let (folder, agent, app) = (tempfile::tempdir().unwrap(), agent(1), app(Kind::Ordinary));
    let (gate, request) = (gate(&folder), request(&agent, &app, Level::View));
    answer(&gate, &request, Answer::None);
    gate.state().answer(1, FULL_ALWAYS);
    assert!(verdict(&gate, &request).contains("no answer"));
}

#[test]
fn an_edit_of_the_file_grants_nothing_while_the_broker_runs() {
    let (folder, agent, app) = (tempfile::tempdir().unwrap(), agent(1), app(Kind::Ordinary));
    let (running, request) = (gate(&folder), request(&agent, &app, Level::Full));
    answer(&gate(&folder), &request, FULL_ALWAYS);
    running.state().book.mend();
    assert_eq!(verdict(&running, &request), "ask");
}

#[test]
fn a_damaged_file_refuses_everything_and_is_left_alone() {
    let (folder, agent, app) = (tempfile::tempdir().unwrap(), agent(1), app(Kind::Ordinary));
    let file = folder.path().join(Grants::FILE);
    std::fs::write(&file, "{").unwrap();
    let (gate, request) = (gate(&folder), request(&agent, &app, Level::View));
    answer(&gate, &request, FULL_ALWAYS);
    assert!(
        gate.admit(&request)
            .unwrap_err()
            .to_string()
            .contains("damaged")
    );
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "{");
    std::fs::remove_file(file).unwrap();
    gate.state().book.mend();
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
    fn no_agent_ever_has_more_than_a_standing_answer_gave_it(events in prop::collection::vec(event(), 0..10)) {
        let (folder, app) = (tempfile::tempdir().unwrap(), app(Kind::Ordinary));
        let mut current = gate(&folder);
        // Each answer that stands, with the connection that it is bound to.
        let mut given: Vec<(Option<u64>, Level)> = Vec::new();
        for event in events {
            match event {
                Event::Answer(connection, said) => {
                    answer(&current, &request(&agent(connection), &app, Level::Full), said);
                    if let Answer::Allow { level, always } = said {
                        prop_assert_eq!(verdict(&current, &request(&agent(connection), &app, level)), "allow");
                        given.push(((!always).then_some(connection), level));
                    }
                }
                Event::Disconnect(connection) => {
                    current.state().book.disconnect(connection);
                    given.retain(|&(holder, _)| holder != Some(connection));
                }
                Event::Revoke => {
                    current.state().book.revoke(None);
                    given.clear();
                }
                Event::Restart => {
                    current = gate(&folder);
                    given.retain(|(holder, _)| holder.is_none());
                }
            }
            for connection in 0..2 {
                let mine = given.iter().filter(|(holder, _)| holder.is_none_or(|holder| holder == connection));
                let most = mine.map(|&(_, level)| level).max().unwrap_or_default();
                prop_assert!(current.state().book.level(Some(&agent(connection)), &app) <= most);
            }
            let swapped = Identity { fingerprint: "2".into(), ..app.clone() };
            prop_assert_eq!(current.state().book.level(None, &swapped), Level::None);
        }
    }
}
