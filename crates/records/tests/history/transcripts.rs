//! What happens to files, and what a query makes of the days.

use std::fs;

use jiff::tz::TimeZone;
use mcptend_records::{Format, Usage};

use crate::{History, NOON, TODAY, claude_call};

fn calls(ids: &[&str]) -> String {
    ids.iter().map(|id| claude_call(id, "db", NOON)).collect()
}

#[test]
fn no_record_is_not_no_calls() {
    let mut history = History::new(Format::ClaudeTranscripts);
    for file in ["", "notes.txt"] {
        if !file.is_empty() {
            history.append(file, calls(&["a"]));
        }
        let reading = history.read();
        assert!(!reading.changed && reading.unread.is_empty());
        assert_eq!(
            (history.usage(&["db"]), history.ledger.agents().count()),
            (None, 0)
        );
    }
    history.append("quiet.jsonl", "{}\n");
    assert_eq!(history.count(&["db"]), ["db 0"]);
}

#[test]
fn a_call_counts_once_whatever_becomes_of_its_file() {
    let mut history = History::new(Format::ClaudeTranscripts);
    for (file, ids, total) in [
        ("one.jsonl", &["a", "b"][..], 2),
        ("copy.jsonl", &["a", "b", "c"], 3),
        ("one.jsonl", &["d"], 4),
        ("one.jsonl", &["e", "d", "a"], 5),
        ("one.jsonl", &[], 5),
    ] {
        fs::write(history.file(file), calls(ids)).unwrap();
        assert_eq!(history.count(&[]), [format!("db {total}")]);
    }
    fs::remove_dir_all(&history.source.path).unwrap();
    assert_eq!(history.count(&[]), ["db 5"]);
    assert!(
        !serde_json::to_string(&history.ledger)
            .unwrap()
            .contains("offset"),
        "bookmarks go with their files"
    );
    history.append("restored.jsonl", calls(&["a", "f"]));
    assert_eq!(history.count(&[]), ["db 6"]);
}

/// An early call is swapped in place: a reader that went back would find it.
#[test]
fn only_what_is_new_is_read() {
    let mut history = History::new(Format::ClaudeTranscripts);
    // A call that has no result yet would be read again.
    let result = r#"{"message": {"role": "user", "content": [{"tool_use_id": "a"}]}}"#;
    let filler = format!("{result}\n{}", "{}\n".repeat(3000));
    history.append("one.jsonl", calls(&["a"]) + &filler);
    assert!(history.read().changed && !history.read().changed);
    fs::write(
        history.file("one.jsonl"),
        calls(&["b"]) + &filler + &calls(&["c"]),
    )
    .unwrap();
    assert_eq!(history.count(&[]), ["db 2"]);
}

#[test]
fn a_long_file_that_is_rewritten_is_read_from_its_start() {
    let mut history = History::new(Format::ClaudeTranscripts);
    history.append("one.jsonl", calls(&["a"]) + &"{}\n".repeat(3000));
    history.read();
    fs::write(
        history.file("one.jsonl"),
        calls(&["b"]) + &"[]\n".repeat(4000),
    )
    .unwrap();
    assert_eq!(history.count(&[]), ["db 2"]);
}

#[test]
fn a_half_written_line_counts_when_it_is_whole() {
    let mut history = History::new(Format::ClaudeTranscripts);
    let line = calls(&["a"]);
    let (start, rest) = line.trim_end().split_at(line.len() - 5);
    for (text, expected) in [(start, "db 0"), (rest, "db 1"), ("\r\n", "db 1")] {
        history.append("one.jsonl", text);
        assert_eq!(history.count(&["db"]), [expected]);
    }
}

#[test]
fn garbage_hides_nothing() {
    let mut history = History::new(Format::ClaudeTranscripts);
    history.append(
        "one.jsonl",
        b"\xff\0\"mcp__ \"tool_use\"\n[\"mcp__\", \"tool_use\"]\n",
    );
    history.append(
        "one.jsonl",
        format!("{{\"x\":{}\"mcp__\",\"tool_use\"\n", "[".repeat(100_000)),
    );
    history.append("one.jsonl", claude_call("a", &"x".repeat(1000), NOON));
    for (id, time) in [
        ("b", "soon"),
        ("c", "9999-01-01T00:00:00Z"),
        ("d", "-009000-01-01T00:00:00Z"),
        ("e", NOON),
    ] {
        history.append("one.jsonl", claude_call(id, "db", time));
    }
    assert_eq!(history.count(&[]), ["db 4"]);
    assert_eq!(history.usage(&[]).unwrap()[0].calls_30_days, 1);
}

#[cfg(unix)]
#[test]
fn pipes_and_loops_are_passed_over() {
    let mut history = History::new(Format::ClaudeTranscripts);
    assert!(
        std::process::Command::new("mkfifo")
            .arg(history.file("a.jsonl"))
            .status()
            .unwrap()
            .success()
    );
    for (target, link) in [(".", "loop"), ("gone", "b.jsonl"), ("a.jsonl", "c.jsonl")] {
        std::os::unix::fs::symlink(target, history.file(link)).unwrap();
    }
    history.append("d.jsonl", calls(&["a"]));
    assert_eq!(history.count(&[]), ["db 1"]);

    history.source = mcptend_records::Source {
        format: Format::HermesDatabase,
        path: history.file("a.jsonl"),
        ..history.source
    };
    assert_eq!(history.read().unread[0].reason, "it is not a regular file");
}

#[test]
fn an_unreadable_file_is_named_and_tried_again() {
    let mut history = History::new(Format::CodexRollouts);
    let whole = include_bytes!("recorded/codex-0.177.3/first.jsonl.zst");
    history.append("a.jsonl.zst", &whole[..100]);
    history.append(
        "b.jsonl",
        r#"{"type": "function_call", "name": "mcp__demo__look"}"#,
    );
    assert_eq!(history.read().unread[0].path, history.file("a.jsonl.zst"));
    assert_eq!(history.usage(&[]).unwrap()[0].calls, 1);
    history.append("a.jsonl.zst", &whole[100..]);
    assert_eq!(history.count(&[])[0], "demo 2");
}

#[test]
fn windows_are_local_days_and_include_today() {
    let mut history = History::new(Format::ClaudeTranscripts);
    // Each pair stands either side of a midnight at UTC-5.
    for time in [
        "12-19T05:00",
        "12-19T04:59",
        "11-26T05:00",
        "11-26T04:59",
        "12-26T04:59",
    ] {
        history.append(
            "one.jsonl",
            claude_call(time, "db", &format!("2026-{time}:00Z")),
        );
    }
    history.ledger.read(
        &[history.source.clone()],
        &TimeZone::fixed(jiff::tz::offset(-5)),
        NOON.parse().unwrap(),
    );
    let Usage {
        calls_7_days,
        calls_30_days,
        calls,
        last_called,
        ..
    } = history.usage(&[]).unwrap().remove(0);
    assert_eq!(
        (calls_7_days, calls_30_days, calls, last_called),
        (2, 4, 5, Some(TODAY))
    );
}
