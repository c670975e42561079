//! Working servers draw no complaint, and their tools are listed.

use mcptend_testkit::Outcome;
use serde_json::{Value as Json, json};

use crate::scenes::{everything_over, home, home_with_git, time_over_http, with};

const CURSOR: &str = r#"{
  "mcpServers": {
    "everything": {"command": "mcp-server-everything", "args": ["stdio"]},
    "files": {"command": "mcp-server-filesystem", "args": ["<home>/repo"]},
    "time": {"command": "mcp-server-time"}
  }
}"#;

const CLAUDE_CODE: &str = r#"{
  "mcpServers": {
    "memory": {"command": "mcp-server-memory"},
    "files": {"command": "mcp-server-filesystem", "args": ["<home>/repo"]},
    "zone": {"command": "mcp-server-time", "args": ["--local-timezone", "UTC"]}
  }
}"#;

const CODEX: &str = r#"
[mcp_servers.time]
command = "mcp-server-time"

[mcp_servers.memory]
command = "mcp-server-memory"
"#;

const GEMINI: &str =
    r#"{"mcpServers": {"everything": {"command": "mcp-server-everything", "args": ["stdio"]}}}"#;

fn several_agents(claude_code: &str) -> Outcome {
    home()
        .file("~/.cursor/mcp.json", CURSOR)
        .file("~/.claude.json", claude_code)
        .file("~/.codex/config.toml", CODEX)
        .file("~/.gemini/settings.json", GEMINI)
        .file(
            "~/.gemini/trustedFolders.json",
            r#"{"<project>": "TRUST_FOLDER"}"#,
        )
        .doctor()
}

/// On a crowded machine a healthy server really is slow.
fn works(state: &str) -> bool {
    ["fine", "slow"].contains(&state)
}

#[track_caller]
fn assert_offers(probe: &Json, tool: &str) {
    assert!(works(probe["state"].as_str().unwrap()), "{probe:#}");
    assert!(
        probe["tools"].as_array().unwrap().contains(&json!(tool)),
        "{probe:#}"
    );
}

#[test]
fn several_agents_share_the_servers() {
    let outcome = several_agents(CLAUDE_CODE).is_quiet();
    let probes = outcome["probes"].as_array().unwrap();
    let expected = [
        ("cursor", "everything", "echo"),
        ("cursor", "files", "read_text_file"),
        ("cursor", "time", "convert_time"),
        ("claude-code", "memory", "read_graph"),
        ("claude-code", "files", "read_text_file"),
        ("claude-code", "zone", "convert_time"),
        ("codex", "time", "convert_time"),
        ("codex", "memory", "read_graph"),
        ("gemini", "everything", "echo"),
    ];
    assert_eq!(probes.len(), expected.len());
    for (agent, name, tool) in expected {
        assert_offers(
            probes
                .iter()
                .find(|probe| probe["agent"] == agent && probe["server"]["name"] == name)
                .unwrap(),
            tool,
        );
    }
}

#[test]
fn the_one_broken_entry_is_pointed_at() {
    let outcome = several_agents(&CLAUDE_CODE.replace("mcp-server-time", "mcp-server-tmie"));
    let outcome = outcome.finds("command-not-found", "spelling of mcp-server-tmie");
    let first = outcome.complaints()[0];
    assert!(first["path"].as_str().unwrap().ends_with("/.claude.json"));
    assert_eq!((&first["line"], &first["column"]), (&json!(5), &json!(25)));
    assert_eq!(
        outcome.states().iter().filter(|state| works(state)).count(),
        8
    );
}

#[test]
fn everything_over_streamable_http() {
    let scene =
        everything_over("streamableHttp").and("claude-code", r#"{"type": "http", "url": "<url>"}"#);
    let outcome = scene
        .and("codex", r#"{"url": "<url>"}"#)
        .and("cursor", r#"{"url": "<url>"}"#)
        .doctor()
        .is_quiet();
    for index in 0..3 {
        assert_offers(&outcome["probes"][index], "echo");
    }
}

#[test]
fn everything_over_sse() {
    let scene = everything_over("sse").and(
        "claude-code",
        r#"{"type": "sse", "url": "http://127.0.0.1:<port>/sse"}"#,
    );
    let outcome = scene
        .and("cursor", r#"{"url": "http://127.0.0.1:<port>/sse"}"#)
        .doctor()
        .is_quiet();
    for index in 0..2 {
        assert_offers(&outcome["probes"][index], "echo");
    }
}

#[test]
fn each_agent_gets_its_own_revision_on_stdio() {
    for (agent, revision) in [
        ("claude-code", "2026-07-28"),
        ("codex", "2026-07-28"),
        ("cursor", "2025-11-25"),
    ] {
        let outcome = with(agent, r#"{"command": "mcp-server-time"}"#)
            .doctor()
            .is_quiet();
        assert_offers(&outcome["probes"][0], "get_current_time");
        assert_eq!(outcome["probes"][0]["protocol"], revision, "{agent}");
    }
}

#[test]
fn each_agent_gets_its_own_revision_over_http() {
    for (agent, entry, revision) in [
        (
            "claude-code",
            r#"{"type": "http", "url": "<url>"}"#,
            "2026-07-28",
        ),
        ("codex", r#"{"url": "<url>"}"#, "2025-06-18"),
    ] {
        let outcome = time_over_http().and(agent, entry).doctor().is_quiet();
        assert_offers(&outcome["probes"][0], "get_current_time");
        assert_eq!(outcome["probes"][0]["protocol"], revision, "{agent}");
    }
}

#[test]
fn through_npx() {
    let entry =
        r#"{"command": "npx", "args": ["-y", "@modelcontextprotocol/server-memory@2026.8.31"]}"#;
    assert_offers(
        &with("cursor", entry).doctor().is_quiet()["probes"][0],
        "read_graph",
    );
}

#[test]
fn through_uvx() {
    let entry = r#"{"command": "uvx", "args": ["mcp-server-time==2026.10.19"]}"#;
    assert_offers(
        &with("cursor", entry).doctor().is_quiet()["probes"][0],
        "convert_time",
    );
}

#[test]
#[ignore = "needs git"]
fn a_tilde_that_the_server_expands_is_no_fault() {
    let entry = r#"{"command": "mcp-server-git", "args": ["--repository=~/repo"]}"#;
    assert_offers(
        &home_with_git().and("codex", entry).doctor().is_quiet()["probes"][0],
        "git_status",
    );
}
