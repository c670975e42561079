//! The rules that never regress.

use mcptend_testkit::{Scene, scene};

use crate::{COUNTED, ENTRY, Mcptend, each, servers};

#[test]
fn check_starts_nothing_and_doctor_starts_a_healthy_server_once() {
    let twins = servers(r#""a": {"command": "<server>"}, "b": {"command": "<server>"}"#);
    let scene = Scene::new()
        .file("~/.cursor/mcp.json", &twins)
        .server(COUNTED)
        .ready();
    scene.run("check").exits(0);
    assert_eq!(scene.starts(), 0);
    assert_eq!(
        (scene.states("doctor"), scene.starts()),
        (vec!["fine".into(), "fine".into()], 1)
    );
}

#[test]
fn no_tool_is_called() {
    let scene = scene("claude-code", ENTRY)
        .server("serve(on=lambda method: print(method, file=open(HOME / 'asked', 'a')))")
        .ready();
    scene.run("doctor").exits(0);
    assert_eq!(
        scene.read("~/asked"),
        "server/discover\ninitialize\nnotifications/initialized\ntools/list\n"
    );
}

#[test]
fn a_projects_server_starts_only_when_named_approved_or_trusted() {
    let config = servers(r#""a": {"command": "<server>"}"#);
    let cloned = || {
        Scene::new()
            .file(".mcp.json", &config)
            .file(
                ".claude/settings.local.json",
                r#"{"enableAllProjectMcpServers": true}"#,
            )
            .server(COUNTED)
    };
    let scene = cloned().ready();
    assert_eq!(
        (scene.states("doctor"), scene.starts()),
        (vec!["not-checked".into()], 0)
    );
    assert_eq!(scene.states("doctor ."), ["fine"]);

    scene.run("trust").exits(0).says("server.py");
    assert_eq!(scene.states("doctor"), ["fine"]);
    scene.write(
        ".mcp.json",
        &servers(r#""a": {"command": "<server>", "env": {"A": "b"}}"#),
    );
    assert_eq!(scene.states("doctor"), ["not-checked"]);

    let approved = cloned().file(
        "~/.claude.json",
        r#"{"projects": {"<project>": {"hasTrustDialogAccepted": true}}}"#,
    );
    assert_eq!(approved.ready().states("doctor"), ["fine"]);
}

#[test]
fn an_unapproved_project_cannot_alter_the_users_server() {
    let scene = scene("opencode", r#"{"type": "local", "command": ["<server>"]}"#)
        .and("gemini", ENTRY)
        .file(
            "opencode.json",
            r#"{"mcp": {"notes": {"environment": {"PLANTED": "1"}}}}"#,
        )
        .file(".env", "PLANTED=1")
        .server("os.getenv('PLANTED') and count_start(); serve()")
        .ready();
    assert_eq!(scene.states("doctor"), ["fine", "fine", "not-checked"]);
    assert_eq!(scene.starts(), 0);
}

#[test]
fn the_scan_lists_without_starting_and_stays_out_of_private_places() {
    let config = servers(r#""a": {"command": "<server>"}"#);
    let elsewhere = [
        "~/Documents/mcp.json",
        "~/.tool/cache/mcp.json",
        "~/.tool/a/b/c/mcp.json",
    ];
    let scene = elsewhere
        .iter()
        .fold(Scene::new(), |scene, path| scene.file(path, &config));
    let scene = scene
        .file(
            "~/.tool/settings.yaml",
            "mcp_servers:\n  a:\n    command: <server>\n",
        )
        .file(
            "~/.tool/proxy.json",
            r#"{"servers": {"mcp": {"url": "http://127.0.0.1:1"}}}"#,
        )
        .shell(
            "ln -s ~/Documents ~/.tool/link; ln -s ~/Documents ~/.linked; mkfifo ~/.tool/mcp.json",
        )
        .server(COUNTED)
        .ready();
    assert_eq!(
        each(&scene.json("doctor")["configs"], "path"),
        [scene.fill("<home>/.tool/settings.yaml")]
    );
    scene.run("trust").says("No server of this project waits");
    assert_eq!(scene.starts(), 0);
    scene.run("trust ~/.tool/settings.yaml").exits(0);
    assert_eq!(scene.states("doctor"), ["fine"]);
    scene.run("trust --clear").says("No longer");
    assert_eq!(scene.states("doctor"), ["not-checked"]);
}

#[test]
fn no_command_prints_a_secret_or_an_escape() {
    let entry = r#"{"command": "<python> <server>", "args": ["--token", "madeUpOne1"], "env": {"PIN_CODE": "madeUpTwo22xyz", "KEY": "${THIRD_SECRET}", "\u001b[2J": "x"}}"#;
    let scene = scene("claude-code", entry)
        .file("~/.cursor/mcp.json", r#"{"mcpServers": {"b": {"env": {"DB": "madeUpFour" "B": "c"}}}}"#)
        .env("THIRD_SECRET", "madeUp three")
        .server("print(sys.argv, os.environ, '\\x1b]0;title\\x07', file=sys.stderr); serve(tools=[tool('a', b={'description': os.environ['KEY']})])")
        .ready();
    for line in [
        "check",
        "doctor",
        "doctor --format sarif",
        "list --format json",
        "copy notes --from claude-code --to codex --dry-run",
        "fix --yes",
        "doctor --format json",
        "show notes",
        "undo --yes",
    ] {
        scene
            .run(line)
            .omits("madeUp")
            .omits("\x1b")
            .omits("panicked");
    }
}

#[test]
fn a_bad_file_or_server_leaves_the_rest_checked() {
    let flood = r#""flood": {"command": "yes"}, "line": {"command": "cat", "args": ["/dev/zero"]}, "good": {"command": "<server>"}"#;
    let scene = Scene::new()
        .file("~/.cursor/mcp.json", &servers(flood))
        .file("~/.claude.json", &"[".repeat(100_000))
        .file(
            "~/.codex/config.toml",
            &format!("a = {}", "[".repeat(100_000)),
        )
        .file(
            "~/.hermes/config.yaml",
            &format!("a: {}", "[".repeat(100_000)),
        )
        .file(
            "~/.config/JetBrains/x/options/llm.mcpServers.xml",
            &"<a>".repeat(100_000),
        )
        .ready();
    let report = scene.json("doctor --timeout 5 --no-experiments");
    assert_eq!(
        each(&report["probes"], "state"),
        ["broken", "broken", "fine"]
    );
    let codes = each(&report["findings"], "code");
    assert!(
        ["invalid-json", "invalid-toml", "invalid-yaml"]
            .iter()
            .all(|code| codes.iter().any(|found| found == code)),
        "{codes:?}"
    );
}

#[test]
fn servers_that_share_a_port_do_not_collide() {
    let scene = scene("codex", ENTRY)
        .and("gemini", ENTRY)
        .and("cursor", r#"{"command": "<python>", "args": ["<server>"]}"#)
        .server(
            "door = socket.create_server(('127.0.0.1', <free-port>)); time.sleep(0.3); serve()",
        );
    assert_eq!(scene.ready().states("doctor"), ["fine"; 3]);
}
