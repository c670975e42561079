//! The ledger's file.

use std::fs;

use jiff::tz::TimeZone;
use mcptend_records::{Format, Ledger, Source};
use mcptend_store::{Store, Stored};

use crate::{History, NOON, TODAY, claude_call, in_crate};

/// The sample was counted from the recorded histories, so this also shows that the digests of calls have not changed.
#[test]
fn version_1_opens_and_knows_its_calls() {
    let mut ledger: Ledger = Store::at(in_crate("samples/1")).load().unwrap();
    let opencode = History::new(Format::OpencodeDatabase);
    opencode.database(include_str!("recorded/opencode-1.19.5.sql"));
    let recorded = in_crate("tests/history/recorded");
    for (agent, format, path, calls) in [
        (
            "claude-code",
            Format::ClaudeTranscripts,
            recorded.join("claude-code-2.1.358"),
            2,
        ),
        (
            "codex",
            Format::CodexRollouts,
            recorded.join("codex-0.177.3"),
            3,
        ),
        (
            "gemini",
            Format::GeminiChats,
            recorded.join("gemini-0.72.0"),
            2,
        ),
        (
            "opencode",
            Format::OpencodeDatabase,
            opencode.source.path.clone(),
            2,
        ),
    ] {
        let before = ledger.usage(agent, &["demo"], TODAY).unwrap();
        assert_eq!(
            (
                before[0].server.as_str(),
                before[0].calls,
                before[0].last_called
            ),
            ("demo", calls, Some(TODAY))
        );
        let source = Source {
            agent: agent.into(),
            format,
            path,
        };
        assert!(
            ledger
                .read(&[source], &TimeZone::UTC, NOON.parse().unwrap())
                .changed
        );
        assert_eq!(ledger.usage(agent, &["demo"], TODAY).unwrap(), before);
    }
}

#[test]
fn the_file_holds_no_path_id_tool_or_argument() {
    let mut history = History::new(Format::ClaudeTranscripts);
    history.append(
        "private-project/private-session.jsonl",
        claude_call("private-id", "db", NOON),
    );
    history.read();
    let store = Store::at(history.folder.path().into());
    store
        .update(|ledger: &mut Ledger| ledger.clone_from(&history.ledger))
        .unwrap();
    let text = fs::read_to_string(history.folder.path().join(Ledger::FILE)).unwrap();
    assert!(
        ["private", "history", "look", "é"]
            .iter()
            .all(|word| !text.contains(word)),
        "{text}"
    );
    assert_eq!(store.load::<Ledger>().unwrap(), history.ledger);
}
