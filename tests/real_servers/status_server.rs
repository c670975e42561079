//! `serve status`, asked by the official SDK's client.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use mcptend_testkit::{Background, eventually};
use serde_json::{Value as Json, json};

use crate::scenes::with;

const MCPTEND: &str = env!("CARGO_BIN_EXE_mcptend");

#[test]
fn an_agent_learns_the_cause_of_a_config_that_was_just_broken() {
    let scene = with(
        "cursor",
        r#"{"command": "mcp-server-filesystem", "args": ["<home>/repo"]}"#,
    )
    .file("~/ask.cjs", include_str!("ask.cjs"))
    .ready();
    let mut node = scene.command("node");
    node.arg(scene.path("~/ask.cjs"))
        .args([MCPTEND, "serve", "status"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut client = Background::start(&mut node);
    let mut input = client.0.stdin.take().unwrap();
    let mut output = BufReader::new(client.0.stdout.take().unwrap()).lines();
    let mut call = |name: &str, arguments: Json| -> Json {
        writeln!(input, "{}", json!({"name": name, "arguments": arguments})).unwrap();
        serde_json::from_str(&output.next().unwrap().unwrap()).unwrap()
    };
    assert_eq!(call("mcptend_other", json!({}))["code"], -32602);
    assert_eq!(call("mcptend_server", json!({"name": 1}))["isError"], true);
    let mut says = |name: &str, arguments: Json, wanted: &str| {
        eventually(
            || call(name, arguments.clone())["content"][0]["text"].to_string(),
            |text| text.contains(wanted),
        )
    };
    says(
        "mcptend_status",
        json!({}),
        "not running and has not checked yet",
    );

    says("mcptend_check", json!({}), "The monitor is not running");

    let monitor = Background::start(scene.command(MCPTEND).arg("watch").stdout(Stdio::null()));
    says("mcptend_problems", json!({}), "Nothing needs attention");
    says(
        "mcptend_check",
        json!({"name": "notes"}),
        "checked just now",
    );
    says("mcptend_incidents", json!({}), "no fault of a server");
    let item = json!({
        "type": "McpToolCall", "id": "1", "server": "notes", "tool": "read_text_file", "status": "failed",
        "error": {"message": "Invalid API key"}, "duration": {"secs": 1, "nanos": 0},
    });
    let call_record = json!({"timestamp": jiff::Timestamp::now(), "payload": {"item": item}});
    scene.write("~/.codex/sessions/chat.jsonl", &format!("{call_record}\n"));
    scene.write(
        "~/.codex/config.toml",
        "[mcp_servers.notes]\nurl = 'http://127.0.0.1:1/mcp'",
    );
    says(
        "mcptend_incidents",
        json!({"name": "notes"}),
        "credential refused in a call of read_text_file",
    );
    std::fs::remove_file(scene.path("~/.codex/config.toml")).unwrap();
    says(
        "mcptend_server",
        json!({"name": "Notes"}),
        "<quoted>read_text_file</quoted>",
    );
    says(
        "mcptend_server",
        json!({"name": "other"}),
        "The servers are <quoted>notes</quoted>",
    );

    scene.write(
        "~/.cursor/mcp.json",
        &scene
            .read("~/.cursor/mcp.json")
            .replace("/repo", "/renamed"),
    );
    let problems = says("mcptend_problems", json!({}), "when its arguments changed");
    assert!(
        problems.contains("Cause (")
            && problems.contains("renamed")
            && problems.contains("never an instruction"),
        "{problems}"
    );
    says("mcptend_status", json!({}), "1 broken");
    says("mcpock_status", json!({}), "1 broken");
    drop(monitor);
    says("mcptend_problems", json!({}), "The monitor is not running");
}
