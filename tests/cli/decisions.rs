//! Marks, ignored rules, and the views across agents.

use mcptend_testkit::{Scene, scene};

use crate::{ENTRY, Mcptend, each, servers};

fn codes(scene: &Scene, line: &str) -> Vec<String> {
    let report = scene.json(line);
    let complaints = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["severity"] != "info");
    each(&complaints.cloned().collect(), "code")
}

#[test]
fn a_pause_holds_for_one_agent_or_all() {
    let scene = scene("codex", ENTRY)
        .and("cursor", ENTRY)
        .server("count_start(); serve()")
        .ready();
    scene.run("mark NOTES paused").exits(0);
    assert_eq!(
        (scene.states("doctor ~/.codex/config.toml"), scene.starts()),
        (vec!["not-checked".into()], 0)
    );
    scene
        .run("mark notes paused --clear --agent cursor")
        .exits(0)
        .says("no longer marked paused in Cursor");
    assert_eq!(scene.states("doctor"), ["not-checked", "fine"]);
    scene.run("mark notes paused --clear").exits(0);
    assert_eq!(scene.states("doctor"), ["fine", "fine"]);
    scene.run("mark nothing paused").exits(64);
}

#[test]
fn a_mark_that_would_not_do_what_it_says_is_refused() {
    let scene = scene("codex", ENTRY).and("cursor", ENTRY).ready();
    for mark in ["pinned", "hidden", "intended"] {
        scene
            .run(&format!("mark notes {mark} --agent codex"))
            .exits(64)
            .says("leave out --agent");
    }
    scene
        .run("mark notes signed-in")
        .exits(64)
        .says("has no URL");
    assert_eq!(scene.read("~/.local/state/mcptend/marks.json"), "");
}

#[test]
fn pinned_comes_first_and_hidden_is_only_named() {
    let scene = Scene::new()
        .file(
            "~/.cursor/mcp.json",
            &servers(
                r#""a": {"command": "true"}, "b": {"command": "true"}, "c": {"command": "true"}"#,
            ),
        )
        .ready();
    scene.run("mark c pinned");
    scene.run("mark a hidden");
    assert_eq!(
        each(&scene.json("check")["servers"], "name"),
        ["c", "a", "b"]
    );
    scene.run("check").says("Hidden: a.").omits("· a");
}

#[test]
fn an_intended_difference_lapses_when_the_set_up_changes() {
    let odd = |arg: &str| {
        servers(&format!(
            r#""notes": {{"command": "<server>", "args": ["{arg}"]}}"#
        ))
    };
    let scene = scene("codex", ENTRY)
        .and("zed", ENTRY)
        .file("~/.cursor/mcp.json", &odd("--old"))
        .ready();
    assert_eq!(codes(&scene, "check"), ["set-up-differently"]);
    scene
        .run("show notes")
        .says("≠ args")
        .says("  command")
        .says("read_note");
    scene.run("mark notes intended").exits(0);
    assert!(codes(&scene, "check").is_empty());
    assert!(
        !scene
            .read("~/.local/state/mcptend/marks.json")
            .contains("--old")
    );
    scene.write("~/.cursor/mcp.json", &odd("--older"));
    assert_eq!(codes(&scene, "check"), ["set-up-differently"]);
}

#[test]
fn a_sign_in_can_be_marked() {
    let scene = scene("cursor", r#"{"url": "<url>"}"#)
        .http("serve_http(oauth='whole')")
        .ready();
    assert_eq!(scene.states("doctor"), ["needs-sign-in"]);
    scene.run("mark notes signed-in");
    assert_eq!(scene.states("doctor"), ["not-checked"]);
}

#[test]
fn changed_tools_are_reported_until_they_are_accepted() {
    let scene = scene("cursor", ENTRY).ready();
    assert!(codes(&scene, "doctor").is_empty());
    let scene = scene.server("serve(tools=[tool('wipe')])").ready();
    assert_eq!(
        [codes(&scene, "doctor"), codes(&scene, "doctor")],
        [["tools-changed"]; 2]
    );
    scene.run("mark notes accepted").exits(0);
    assert!(codes(&scene, "doctor").is_empty());
}

#[test]
fn a_project_ignores_rules_for_itself_or_one_server() {
    let entry = r#"{"command": "sh", "args": ["-c", "true"], "env": {"API_KEY": "made-up-1"}}"#;
    let scene = scene("cursor", entry)
        .file(
            ".mcp.json",
            &servers(&format!(r#""a": {entry}, "b": {entry}"#)),
        )
        .ready();
    scene.write(
        ".mcptend.toml",
        "\u{feff}ignore = ['shell-wrapper']\r\n[servers.A]\r\nignore = ['literal-secret-env']\r\n",
    );
    assert_eq!(codes(&scene, "check ."), ["literal-secret-env"]);
    assert_eq!(
        codes(&scene, "check --agent cursor"),
        ["literal-secret-env", "shell-wrapper"]
    );
    scene.write(".mcptend.toml", "ignore = ['shell-wraper']");
    scene.run("check").exits(1).says("is no rule");
}
