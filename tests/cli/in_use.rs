//! Findings and `log`, from what the agents recorded.
//!
//! `recorded/in-use` holds what real agents wrote, trimmed, in chats with a scripted server: `ordinary` with only the
//! errors of normal work, and `faulty` with a fault in each tool.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use jiff::{SignedDuration, Timestamp};
use mcptend_testkit::{Background, Scene, scene};
use serde_json::{Value as Json, json};

use crate::{ENTRY, Mcptend, STORE, each};

const RECORDED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/crates/records/tests/history/recorded/in-use"
);
const AGENTS: [&str; 4] = ["claude-code", "codex", "gemini", "opencode"];
const ROLLOUT: &str = "~/.codex/sessions/chat.jsonl";
const KEY: &str = "sk-live-4f9a8b7c6d5e4f3a2b1c";

/// A chat, as if it had been held yesterday. `<epoch>` is a Unix time without its last four digits.
fn recorded(agent: &str, chat: &str) -> String {
    recorded_file(&format!("{agent}-{chat}.jsonl"))
}

fn recorded_file(name: &str) -> String {
    let yesterday = Timestamp::now() - SignedDuration::from_hours(24);
    let text = fs::read_to_string(format!("{RECORDED}/{name}")).unwrap();
    text.replace("<day>", &yesterday.strftime("%F").to_string())
        .replace("<epoch>", &(yesterday.as_second() / 10_000).to_string())
        .replace("<filler>", &"private-result ".repeat(20_000))
}

pub fn after_chat(agent: &str, chat: &str) -> Scene {
    let entry = if agent == "opencode" {
        r#"{"type": "local", "command": ["<server>"]}"#
    } else {
        ENTRY
    };
    let scene = scene(agent, entry).ready();
    let text = recorded(agent, chat);
    match agent {
        "claude-code" => scene.write("~/.claude/projects/-p/chat.jsonl", &text),
        "codex" => scene.write(ROLLOUT, &text),
        "gemini" => scene.write("~/.gemini/tmp/p/chats/chat.jsonl", &text),
        _ => {
            for (index, part) in text.lines().enumerate() {
                scene.write(
                    &format!("~/.local/share/opencode/storage/part/m/{index}.json"),
                    part,
                );
            }
        }
    }
    scene
}

/// The codes of the findings that come from records.
pub fn seen(scene: &Scene) -> Vec<String> {
    let mut findings = scene.json("doctor")["findings"].take();
    findings
        .as_array_mut()
        .unwrap()
        .retain(|finding| finding["seen"].is_object());
    each(&findings, "code")
}

/// A call of `notes` in Codex that has just ended, with this error or with none.
fn codex_call(tool: &str, error: Option<&str>, ago: SignedDuration) -> String {
    let time = Timestamp::now() - ago;
    let item = json!({
        "type": "McpToolCall", "id": format!("call_{time}"), "server": "notes", "tool": tool,
        "status": if error.is_some() { "failed" } else { "completed" },
        "error": error.map(|message| json!({"message": message})), "duration": {"secs": 8, "nanos": 0},
    });
    format!(
        "{}\n",
        json!({"timestamp": time, "payload": {"item": item}})
    )
}

fn add_call(scene: &Scene, tool: &str, error: Option<&str>) {
    let earlier = fs::read_to_string(scene.path(ROLLOUT)).unwrap_or_default();
    scene.write(
        ROLLOUT,
        &(earlier + &codex_call(tool, error, SignedDuration::ZERO)),
    );
}

#[test]
fn the_errors_of_normal_work_give_no_finding() {
    for agent in AGENTS {
        let scene = after_chat(agent, "ordinary");
        assert_eq!(seen(&scene), [""; 0], "{agent}");
        scene.run("log").says("no incident");
        let tools = scene.json("usage --tools");
        let sql = tools["tools"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["tool"] == "sql")
            .unwrap();
        assert_eq!([&sql["calls"], &sql["failures"]], [3, 3], "{agent}");
    }
}

#[test]
fn each_fault_is_found_in_each_agent_and_nothing_private_is_kept() {
    for agent in AGENTS {
        let scene = after_chat(agent, "faulty");
        let mut expected = vec![
            "credential-refused-in-use",
            "died-in-use",
            "calls-time-out",
            "calls-fail",
        ];
        // The other two accept any result.
        if ["gemini", "opencode"].contains(&agent) {
            expected.push("result-breaks-schema");
        }
        expected.push("result-too-large");
        assert_eq!(seen(&scene), expected, "{agent}");
        scene
            .run("doctor")
            .exits(0)
            .says("died in a call of shell")
            .omits(KEY);
        scene
            .run("log notes")
            .says("timed out in a call of stuck")
            .omits(KEY);
        scene.run("check").omits("died");

        let stored = scene.read(&format!("{STORE}/events.json"));
        for private in ["private-", "plans/2019", KEY] {
            assert!(!stored.contains(private), "{agent}: {stored}");
        }
    }
}

#[test]
fn the_faults_in_five_more_agents_are_logged() {
    let goose = r#"
import json, sqlite3
database = sqlite3.connect(".local/share/goose/sessions/sessions.db")
database.execute("CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, created_timestamp, content_json)")
for role, time, blocks in map(json.loads, open(".local/share/goose/sessions/rows")):
    database.execute("INSERT INTO messages VALUES (NULL, 's', ?, ?, ?)", (role, time // 1000, json.dumps(blocks)))
database.commit()
"#;
    for (agent, file, more) in [
        (
            "cline-cli",
            "~/.cline/data/sessions/1/1.messages.json",
            &["timeout"][..],
        ),
        (
            "copilot-cli",
            "~/.copilot/session-state/1/events.jsonl",
            &["huge-result"],
        ),
        (
            "goose",
            "~/.local/share/goose/sessions/rows",
            &["huge-result"],
        ),
        (
            "kimi",
            "~/.kimi-code/sessions/p/1/wire.jsonl",
            &["huge-result", "bad-output"],
        ),
        ("qwen", "~/.qwen/projects/p/chats/1.jsonl", &[]),
    ] {
        let mut scene = Scene::new().file(file, &recorded(agent, "faulty"));
        if agent == "goose" {
            scene = scene
                .file("~/fill.py", goose)
                .shell("cd && <python> fill.py");
        }
        let scene = scene.ready();
        let mut kinds = each(&scene.json("log notes")["incidents"], "kind");
        kinds.reverse();
        assert_eq!(
            kinds,
            [&["refused-credential", "server-error"], more, &["death"]].concat(),
            "{agent}"
        );
        scene.run("log").omits(KEY).omits("private-");
    }
}

/// Where each file in an agent's folder of `recorded/in-use` belongs. One that ends in `.sql` makes a database.
const PLACES: [(&str, &str); 16] = [
    ("continue-cli/cn.log", "~/.continue/logs"),
    ("crush/projects.json", "~/.local/share/crush"),
    ("crush/crush.db.sql", "~/project/.crush"),
    ("crush/crush.log", "~/project/.crush/logs"),
    ("droid/chat.jsonl", "~/.factory/sessions/p"),
    ("droid/droid-log-single.log", "~/.factory/logs"),
    ("grok/events.jsonl", "~/.grok/sessions/p/1"),
    ("grok/updates.jsonl", "~/.grok/sessions/p/1"),
    ("hermes/state.db.sql", "~/.hermes"),
    ("hermes/agent.log", "~/.hermes/logs"),
    ("kilo/kilo.db.sql", "~/.local/share/kilo"),
    ("kilo/opencode.log", "~/.local/share/kilo/log"),
    (
        "vibe/journal.jsonl",
        "~/.vibe/logs/session/unified/1/journal",
    ),
    ("vibe/chunk.json", "~/.vibe/logs/session/unified/1/chunks"),
    ("vibe/meta.json", "~/.vibe/logs/session/unified/1"),
    ("vibe/vibe.log", "~/.vibe/logs"),
];

/// In that chat, `my-db` quit at its start and `gone` did not exist.
fn after_chat_with_failed_starts(agent: &str, mut scene: Scene) -> Scene {
    let fill = "import sqlite3, sys; sqlite3.connect(sys.argv[1][:-4]).executescript(open(sys.argv[1]).read())";
    for (file, folder) in PLACES {
        let Some(name) = file.strip_prefix(&format!("{agent}/")) else {
            continue;
        };
        scene = scene.file(&format!("{folder}/{name}"), &recorded_file(file));
        if name.ends_with(".sql") {
            scene = scene.shell(&format!("<python> -c '{fill}' {folder}/{name}"));
        }
    }
    scene.ready()
}

#[test]
fn the_faults_and_failed_starts_in_seven_more_agents_are_logged() {
    let all = "refused-credential server-error huge-result bad-output timeout death";
    let listed = r#"{"type": "local", "command": ["<server>"]}"#;
    for (agent, calls, kinds, reason) in [
        ("continue-cli", None, "", "no such table: notes"),
        ("crush", Some(8), "server-error death", "broken pipe"),
        ("droid", Some(9), all, "Failed to connect"),
        (
            "grok",
            Some(9),
            &all.replace(" bad-output", ""),
            "handshake failed",
        ),
        ("hermes", Some(12), all, "Connection closed"),
        ("kilo", Some(9), all, "no such table: notes"),
        (
            "vibe",
            Some(9),
            "refused-credential server-error",
            "mcp_transport_failed",
        ),
    ] {
        // Only a configured server shows that a tool in Kilo Code is an MCP server's.
        let config = format!(r#"{{"mcp": {{"notes": {listed}}}}}"#);
        let scene = Scene::new().file("~/.config/kilo/kilo.json", &config);
        let scene = after_chat_with_failed_starts(agent, scene);

        let mut logged = each(&scene.json("log")["incidents"], "kind");
        logged.retain(|kind| kind != "failed-start");
        // A log's times and a database's are moved to yesterday in different ways, so the order is lost.
        let logged: BTreeSet<&str> = logged.iter().map(String::as_str).collect();
        assert_eq!(logged, kinds.split_whitespace().collect(), "{agent}");
        scene.run("log my-db").says("did not start").says(reason);

        let usage = scene.json("usage");
        let mut rows = usage["usage"].as_array().unwrap().iter();
        let row = rows.find(|row| row["agent"] == agent && row["server"] == "notes");
        assert_eq!(row.and_then(|row| row["calls"].as_u64()), calls, "{agent}");

        let stored = scene.read(&format!("{STORE}/events.json"));
        for private in ["private-", "plans/2019", &KEY[8..]] {
            assert!(!stored.contains(private), "{agent}: {stored}");
        }
    }
}

#[test]
fn a_failed_start_stands_until_the_agents_next_run() {
    let now = Timestamp::now();
    for (agent, config, text, log, next_run) in [
        (
            "crush",
            "~/.config/crush/crush.json",
            r#"{"mcp": {"my-db": {"type": "stdio", "command": "<server>"}}}"#,
            "~/project/.crush/logs/crush.log",
            json!({"time": now, "msg": "Initializing MCP clients"}).to_string(),
        ),
        (
            "vibe",
            "~/.vibe/config.toml",
            "[[mcp_servers]]\nname = 'my-db'\ntransport = 'stdio'\ncommand = '<server>'",
            "~/.vibe/logs/session/unified/2/meta.json",
            json!({"session_id": "2", "start_time": now}).to_string(),
        ),
    ] {
        let scene = after_chat_with_failed_starts(agent, Scene::new().file(config, text));
        assert_eq!(seen(&scene), ["start-failed-in-agent"], "{agent}");
        scene.write(log, &next_run);
        assert_eq!(seen(&scene), [""; 0], "{agent}");
    }
}

#[test]
fn a_finding_ends_with_a_good_call_of_its_tool() {
    let scene = scene("codex", ENTRY).ready();
    add_call(&scene, "search", Some("401 Unauthorized"));
    add_call(&scene, "search", Some("401 Unauthorized"));
    scene.run("doctor").says("in all 2 calls in Codex since");
    add_call(&scene, "help", None);
    assert_eq!(seen(&scene), ["credential-refused-in-use"]);
    add_call(&scene, "search", None);
    assert_eq!(seen(&scene), [""; 0]);
    assert_eq!(
        each(&scene.json("log")["incidents"], "kind"),
        ["refused-credential"; 2]
    );
}

#[test]
fn a_finding_ends_with_age() {
    let scene = scene("codex", ENTRY).ready();
    let call = codex_call(
        "search",
        Some("Transport closed"),
        SignedDuration::from_hours(8 * 24),
    );
    scene.write(ROLLOUT, &call);
    assert_eq!(seen(&scene), [""; 0]);
    scene.run("log").says("died in a call of search");
    scene.run("log --since 3d").says("no incident");
    scene.run("log --agent gemini").says("no incident");
    scene.run("log nots").says("notes").exits(64);
    scene.run("log --since soon").exits(64);
}

#[test]
fn a_longer_limit_is_offered_and_the_change_ends_the_finding() {
    // Codex's own limit is far longer than this call took.
    let patient = scene("codex", ENTRY).ready();
    add_call(&patient, "search", Some("Request timed out"));
    patient
        .run("doctor")
        .says("timed out")
        .omits("tool_timeout_sec");

    let scene = scene("codex", r#"{"command": "<server>", "tool_timeout_sec": 8}"#).ready();
    add_call(
        &scene,
        "search",
        Some("timed out awaiting tools/call after 8s"),
    );
    scene.run("doctor").says("tries 1 unproven edit");
    scene
        .run("fix --dry-run --yes")
        .says("tool_timeout_sec = 120");
    assert_eq!(seen(&scene), ["calls-time-out"]);
    scene.run("fix --yes").exits(0);
    assert!(
        scene
            .read("~/.codex/config.toml")
            .contains("tool_timeout_sec = 120")
    );
    assert_eq!(seen(&scene), [""; 0]);
}

#[test]
fn a_death_is_offered_the_wrapper_for_review_whose_incidents_are_read_too() {
    let scene = scene("codex", ENTRY).ready();
    add_call(&scene, "search", Some("Transport closed"));
    scene.run("fix --yes");
    assert!(!scene.read("~/.codex/config.toml").contains("mcptend"));
    scene.run("fix --yes --rule died-in-use").exits(0);
    assert!(scene.read("~/.codex/config.toml").contains("mcptend"));
    assert_eq!(seen(&scene), [""; 0]);

    add_call(
        &scene,
        "search",
        Some("Mcp error: -32603: The server notes died (exit code 3)."),
    );
    let incident = json!({
        "version": 1, "agent": "codex", "server": "notes", "time": Timestamp::now(), "kind": "death",
        "text": "exit code 3: Error: the index is corrupt, and there is no way to rebuild it",
    });
    scene.write(
        &format!("{STORE}/incidents.jsonl"),
        &format!("{incident}\n{{\"version\""),
    );
    scene
        .run("doctor")
        .says("died in a call of search, once")
        .says("the index is corrupt");
}

#[test]
fn an_unclear_error_is_a_fault_only_once_every_call_gets_it() {
    let scene = scene("codex", ENTRY).ready();
    for tool in ["search", "search", "read"] {
        assert_eq!(seen(&scene), [""; 0]);
        add_call(&scene, tool, Some("the vault is sealed"));
    }
    scene
        .run("doctor")
        .says("calls-fail")
        .says("the vault is sealed");
}

#[test]
fn the_agents_failed_start_is_told_only_where_ours_works() {
    let scene = scene("opencode", r#"{"type": "local", "command": ["<server>"]}"#).ready();
    let log = "~/.local/share/opencode/log/opencode.log";
    let line = |message: &str| format!("timestamp={} {message}\n", Timestamp::now());
    let failed = line("message=\"server unavailable\" key=notes status=failed");
    scene.write(log, &failed);
    assert_eq!(seen(&scene), ["start-failed-in-agent"]);
    scene.write(
        log,
        &(failed.clone() + &line("message=\"creating instance\"")),
    );
    assert_eq!(seen(&scene), [""; 0]);

    let broken =
        mcptend_testkit::scene("opencode", r#"{"type": "local", "command": ["/gone"]}"#).ready();
    broken.write(log, &failed);
    assert_eq!(seen(&broken), [""; 0]);
}

#[test]
fn a_server_of_the_same_name_in_another_project_is_not_blamed() {
    let scene = Scene::new()
        .file(
            ".mcp.json",
            &crate::servers(&format!(r#""notes": {ENTRY}"#)),
        )
        .ready();
    let chat = recorded("claude-code", "faulty");
    scene.write("~/.claude/projects/-elsewhere/chat.jsonl", &chat);
    assert_eq!(seen(&scene), [""; 0]);

    let slug = scene
        .project()
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    scene.write(
        &format!("~/.claude/projects/{slug}/chat.jsonl"),
        &chat.replace("toolu_", "other_"),
    );
    assert!(seen(&scene).contains(&"died-in-use".into()));
}

#[test]
fn with_usage_off_nothing_is_read() {
    let scene = after_chat("codex", "faulty");
    scene.write("~/.config/mcptend/settings.toml", "usage = false");
    assert_eq!(seen(&scene), [""; 0]);
    scene.run("log").says("usage = true").exits(1);
    scene.run("watch --once").exits(0);
    assert!(!scene.path(&format!("{STORE}/events.json")).exists());
}

#[test]
fn agents_that_defer_definitions_send_fewer_tokens() {
    let scene = scene("claude-code", ENTRY)
        .and("codex", ENTRY)
        .and("gemini", ENTRY)
        .ready();
    let report = scene.json("doctor");
    let tokens = |index: usize, key: &str| report["probes"][index][key].as_u64().unwrap();
    assert!((1..tokens(0, "tokens")).contains(&tokens(0, "sent_tokens")));
    assert_eq!(tokens(1, "sent_tokens"), 0);
    assert_eq!(tokens(2, "sent_tokens"), tokens(2, "tokens"));
}

#[test]
fn the_monitor_and_a_follower_notice_a_failed_call() {
    let scene = scene("codex", ENTRY).server(crate::COUNTED).ready();
    let _monitor = scene.watch("");
    let mut follower = Background::start(
        scene
            .mcptend("log --follow --format json")
            .stdout(Stdio::piped()),
    );
    // The first call makes the folder of histories, and the second is written into a watched one.
    for (number, tool) in [(1, "search"), (2, "read")] {
        add_call(&scene, tool, Some("Invalid API key"));
        let status = scene.status_when(|status| {
            status["servers"][0]["entries"][0]["findings"][0]["seen"]["count"] == number
        });
        let entry = &status["servers"][0]["entries"][0];
        assert_eq!(entry["incidents"][0]["tool"], tool);
        assert_eq!(entry["failures"][tool], json!({"calls": 1, "failed": 1}));
    }
    assert_eq!(scene.starts(), 1);
    scene.run("status").says("credential was refused");

    let lines = BufReader::new(follower.0.stdout.take().unwrap())
        .lines()
        .take(2);
    let followed: Json = lines
        .map(|line| line.unwrap().parse::<Json>().unwrap())
        .collect();
    assert_eq!(each(&followed, "tool"), ["search", "read"]);
}
