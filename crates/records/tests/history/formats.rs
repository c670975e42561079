//! `recorded/` holds what the real agents wrote, trimmed, while they called two mock servers. The other records here
//! follow the agents' source, and for Cursor what others report.

use std::fs;

use mcptend_records::Format;
use serde_json::json;

use crate::{
    HERMES_TABLE, History, NOON, OPENCODE_TABLE, TODAY, claude_call, grok_event, hermes_call,
    in_crate, opencode_part, opencode_row,
};

const MOCKS: [&str; 2] = ["demo", "my_notes.v2"];

/// The mock servers themselves counted `calls` each.
#[track_caller]
fn assert_recorded(mut history: History, calls: u64) {
    assert_eq!(
        history.count(&MOCKS),
        MOCKS.map(|server| format!("{server} {calls}"))
    );
    assert!(
        history
            .usage(&MOCKS)
            .unwrap()
            .iter()
            .all(|row| row.calls_7_days == calls)
    );
    assert!(!history.read().changed);
}

fn recorded(format: Format, folder: &str) -> History {
    let mut history = History::new(format);
    history.source.path = in_crate("tests/history/recorded").join(folder);
    history
}

#[test]
fn real_claude_code_with_a_fork() {
    assert_recorded(
        recorded(Format::ClaudeTranscripts, "claude-code-2.1.358"),
        2,
    );
}

/// The first rollout was compressed afterwards, with the `zstd` command.
#[test]
fn real_codex_with_a_resumed_fork() {
    assert_recorded(recorded(Format::CodexRollouts, "codex-0.177.3"), 3);
}

#[test]
fn real_gemini_resumed() {
    assert_recorded(recorded(Format::GeminiChats, "gemini-0.72.0"), 2);
}

#[test]
fn real_opencode_with_a_fork() {
    let history = History::new(Format::OpencodeDatabase);
    history.database(include_str!("recorded/opencode-1.19.5.sql"));
    assert_recorded(history, 2);
}

#[test]
fn claude_code_counts_blocks_not_mentions() {
    let mut history = History::new(Format::ClaudeTranscripts);
    let block = |id, name| json!({"type": "tool_use", "id": id, "name": name});
    let line = |role, id, content| json!({"timestamp": NOON, "message": {"id": id, "role": role, "content": content}});
    for line in [
        line(
            "assistant",
            "m1",
            json!([
                block("0", "mcp__a__x"),
                block("1", "mcp__a__y"),
                block("2", "Read")
            ]),
        ),
        line("assistant", "m2", json!([block("0", "mcp__a__x")])),
        line(
            "assistant",
            "m3",
            json!([{"type": "text", "text": claude_call("3", "quoted", NOON)}]),
        ),
        line(
            "assistant",
            "m4",
            json!([{"type": "tool_use", "name": "Task", "input": block("4", "mcp__inner__x")}]),
        ),
        line("user", "m5", json!([block("5", "mcp__pasted__x")])),
    ] {
        history.append("project/session/subagents/agent.jsonl", format!("{line}\n"));
    }
    assert_eq!(history.count(&[]), ["a 3"]);
}

#[test]
fn codex_in_earlier_layouts() {
    let mut history = History::new(Format::CodexRollouts);
    let function =
        |id, name| json!({"type": "function_call", "call_id": id, "name": name, "arguments": "{}"});
    let end = |id, server| json!({"type": "mcp_tool_call_end", "call_id": id, "invocation": {"server": server}});
    history.append("bare.jsonl", format!("{}\n", function("a", "bare__look")));
    for payload in [
        function("b", "shell"),
        function("c", "old__look"),
        function("d", "mcp__my_db__look"),
        end("d", "my.db"),
        end("e", "my.db"),
        json!({"type": "function_call", "call_id": "f", "namespace": "mcp__my_db__", "name": "look"}),
        json!({"type": "function_call", "call_id": "g", "namespace": "agents", "name": "spawn"}),
        json!({"type": "item_completed", "item": {"type": "McpToolCall", "id": "h", "server": "scripted"}}),
    ] {
        history.append(
            "2026/12/25/rollout.jsonl",
            format!("{}\n", json!({"timestamp": NOON, "payload": payload})),
        );
    }
    assert_eq!(
        history.count(&[]),
        ["my.db 3", "bare 1", "old 1", "scripted 1"]
    );
    let undated = &history.usage(&[]).unwrap()[1];
    assert_eq!((undated.calls_30_days, undated.last_called), (0, None));
}

#[test]
fn gemini_moves_a_document_into_lines() {
    let mut history = History::new(Format::GeminiChats);
    let message = |id, name, shown| json!({"timestamp": NOON, "toolCalls": [{"id": id, "name": name, "displayName": shown}]});
    let old = [
        message("a", "look", "look (db (test) MCP Server)"),
        message("b", "read_file", "ReadFile"),
    ];
    history.append(
        "p/chats/session.json",
        format!("{:#}", json!({"messages": old})),
    );
    history.append(
        "p/checkpoint.json",
        message("c", "mcp_other_look", "").to_string(),
    );
    assert_eq!(history.count(&[]), ["db (test) 1"]);
    let update = json!({"$set": {"messages": [message("d", "mcp_my_db_look", "mcp_my_db_look")]}});
    history.append("p/chats/session.jsonl", format!("{}\n", old[0]));
    history.append("p/chats/parent/subagent.jsonl", format!("{update}\n"));
    assert_eq!(history.count(&["my-db"]), ["db (test) 1", "my-db 1"]);
}

#[test]
fn grok_tells_twins_from_copies() {
    let mut history = History::new(Format::GrokEvents);
    let events = [
        grok_event("started", "db", NOON).repeat(2),
        grok_event("completed", "db", NOON),
    ]
    .concat();
    history.append("cwd/one/events.jsonl", &events);
    history.append("cwd/copy/events.jsonl", &events);
    history.append(
        "cwd/one/updates.jsonl",
        grok_event("started", "other", NOON),
    );
    assert_eq!(history.count(&[]), ["db 2"]);
}

#[test]
fn cursor_counts_a_bubble_when_it_ends() {
    let mut history = History::new(Format::CursorDatabase);
    history.database("CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)");
    let put = |history: &History, key: &str, id: &str, name: &str, status: &str| {
        let bubble = json!({"createdAt": NOON, "toolFormerData": {"toolCallId": id, "name": name, "status": status}});
        history.database(&format!(
            "INSERT INTO cursorDiskKV VALUES ('{key}', CAST('{bubble}' AS BLOB))"
        ));
    };
    history.database(r#"INSERT INTO cursorDiskKV VALUES ('bubbleId:x', NULL), ('bubbleId:y', '{"mcp'), (NULL, 1)"#);
    put(
        &history,
        "composerData:c",
        "z",
        "mcp-other-look",
        "completed",
    );
    put(
        &history,
        "bubbleId:c:1",
        "a\nb",
        "mcp-my-db-look-up",
        "loading",
    );
    assert_eq!(history.count(&["my-db"]), ["my-db 0"]);
    for _ in 0..2 {
        put(
            &history,
            "bubbleId:c:1",
            "a\nb",
            "mcp-my-db-look-up",
            "completed",
        );
        put(
            &history,
            "bubbleId:fork:1",
            "a\nb",
            "mcp-my-db-look-up",
            "completed",
        );
        put(&history, "bubbleId:c:2", "", "mcp_my-db_look", "error");
        put(&history, "bubbleId:c:3", "c", "mcp--", "cancelled");
        assert_eq!(history.count(&["my-db"]), ["my-db 2"]);
    }
}

#[test]
fn hermes_with_both_prefixes_copies_and_counting_ids() {
    let mut history = History::new(Format::HermesDatabase);
    let asked = json!([{"id": "x", "function": {"name": "terminal"}}, {"id": "y", "function": {"name": "mcp_old_look"}}]);
    let rows = [
        HERMES_TABLE.into(),
        format!(
            "INSERT INTO messages (session_id, role, tool_calls, timestamp) VALUES ('s', 'assistant', '{asked}', 1);"
        ),
        hermes_call("x", "", 2),
        hermes_call("y", "", 3),
        hermes_call("call_abc", "mcp__my_db__look", 4),
        hermes_call("call_abc", "mcp__my_db__look", 5),
        hermes_call("call_0", "mcp_my_db_look_up", 6),
        hermes_call("call_0", "mcp_my_db_look_up", 1_798_200_000),
        hermes_call("z", "terminal", 8),
    ];
    history.database(&rows.concat());
    assert_eq!(history.count(&["my-db"]), ["my-db 3", "old 1"]);
    assert_eq!(
        history.usage(&["my-db"]).unwrap()[0].last_called,
        Some(TODAY)
    );
}

#[test]
fn hermes_with_only_the_columns_that_a_count_needs() {
    let mut history = History::new(Format::HermesDatabase);
    history.database(
        "CREATE TABLE messages (id INTEGER PRIMARY KEY, role, tool_name, timestamp);
         INSERT INTO messages VALUES (1, 'tool', 'mcp_db_look', 9), (2, 'tool', 'mcp_db_look', 9)",
    );
    assert_eq!(history.count(&[]), ["db 2"]);
}

#[test]
fn opencode_through_its_three_layouts() {
    let mut history = History::new(Format::OpencodeParts);
    history.append("message/a.json", opencode_part("a", "db_look", "completed"));
    history.append("message/b.json", opencode_part("b", "db_look", "pending"));
    history.append(
        "message/c.json",
        opencode_part("c", "apply_patch", "completed"),
    );
    history.append(
        "message/d.json",
        opencode_part("d", "custom_tool", "completed"),
    );
    assert_eq!(history.count(&["db", "apply"]), ["db 1", "apply 0"]);
    fs::write(
        history.file("message/b.json"),
        opencode_part("b", "db_look", "error"),
    )
    .unwrap();
    assert_eq!(history.count(&["db"]), ["db 2"]);

    history.source.format = Format::OpencodeDatabase;
    history.source.path = history.folder.path().join("opencode.db");
    history.database(&[OPENCODE_TABLE, &opencode_row("a", "db_look", "completed")].concat());
    assert_eq!(history.count(&["db"]), ["db 2"]);

    history.database(
        "CREATE TABLE session_message (id, type, data); INSERT INTO session_message VALUES ('m', 'assistant', '{}')",
    );
    assert_eq!(history.count(&["db"]), ["db 2"]);
    let tool = |id| json!({"type": "tool", "id": id, "name": "db_look", "time": {"created": 1_798_200_000_000_u64}});
    let message = json!({"content": [{"type": "text", "text": "hi"}, tool("a"), tool("e")], "time": {"completed": 1}});
    history.database(&format!("UPDATE session_message SET data = '{message}'"));
    assert_eq!(history.count(&["db"]), ["db 3"]);
}
