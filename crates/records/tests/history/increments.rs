//! However often a history is read while it grows, the counts are those of one reading at the end.

use std::collections::BTreeSet;

use mcptend_records::{Format, Ledger};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::{History, OPENCODE_TABLE, claude_call, grok_event, opencode_row};

const SERVERS: [&str; 3] = ["db", "db_two", "notes"];

/// A call's number settles all about it, so a number that comes twice is a copy, or for Grok a twin.
fn line(format: Format, number: usize) -> String {
    let id = format!("id{number}");
    let server = SERVERS[number % 3];
    let time = format!("2026-12-{}T12:00:00Z", 10 + number);
    let record = match format {
        Format::ClaudeTranscripts => return claude_call(&id, server, &time),
        Format::GrokEvents => return grok_event("started", server, &time),
        Format::CodexRollouts => {
            json!({"timestamp": time, "payload": {"item": {"type": "McpToolCall", "id": id, "server": server}}})
        }
        _ => {
            json!({"timestamp": time, "toolCalls": [{"id": id, "name": format!("mcp_{server}_look")}]})
        }
    };
    format!("{record}\n")
}

fn read_through_storage(history: &mut History) {
    history.read();
    history.ledger =
        serde_json::from_str(&serde_json::to_string(&history.ledger).unwrap()).unwrap();
}

fn assert_same_at_once(mut history: History, calls: usize) {
    read_through_storage(&mut history);
    let gradually = history.usage(&SERVERS).unwrap();
    history.ledger = Ledger::default();
    history.read();
    assert_eq!(gradually, history.usage(&SERVERS).unwrap());
    assert_eq!(
        gradually.iter().map(|row| row.calls).sum::<u64>(),
        calls as u64
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn files_cut_at_any_byte(
        format in prop::sample::select(&[Format::ClaudeTranscripts, Format::CodexRollouts, Format::GeminiChats, Format::GrokEvents]),
        mut lines in prop::collection::vec((0..15usize, prop_oneof![Just(0), 0..6000usize]), 1..30),
        cuts in prop::collection::vec(any::<Index>(), 0..12),
    ) {
        let mut calls = lines.iter().map(|&(number, _)| number).collect::<BTreeSet<_>>().len();
        if format == Format::GrokEvents {
            // Twins share a millisecond, so nothing long lies between them.
            lines.sort_unstable();
            calls = lines.len();
        }
        let text: String = lines.iter().enumerate().map(|(index, &(number, filler))| {
            let is_twin = index > 0 && lines[index - 1].0 == number;
            format!("{}\n{}", "x".repeat(if is_twin { 0 } else { filler }), line(format, number))
        }).collect();
        let mut history = History::new(format);
        let mut start = 0;
        for end in cuts.iter().map(|cut| cut.index(text.len())).chain([text.len()]).collect::<BTreeSet<_>>() {
            history.append("chats/events.jsonl", &text.as_bytes()[start..end]);
            read_through_storage(&mut history);
            start = end;
        }
        assert_same_at_once(history, calls);
    }

    #[test]
    fn rows_changed_in_place(steps in prop::collection::vec((0..10usize, any::<bool>()), 0..30)) {
        let mut history = History::new(Format::OpencodeDatabase);
        let writer = history.database(OPENCODE_TABLE);
        let mut writes = [0; 10];
        for (number, is_read) in steps {
            let status = ["pending", "running", "completed"][writes[number].min(2)];
            writes[number] += 1;
            let tool = format!("{}_look", SERVERS[number % 3]);
            writer.execute_batch(&opencode_row(&format!("id{number}"), &tool, status)).unwrap();
            if is_read {
                read_through_storage(&mut history);
            }
        }
        assert_same_at_once(history, writes.iter().filter(|&&writes| writes > 1).count());
    }
}
