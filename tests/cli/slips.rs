//! What a person is told after a slip of the keys, or when a command is narrowed.

use mcptend_testkit::{Scene, scene};

use crate::{ENTRY, Mcptend, each};

#[test]
fn a_command_after_its_flags_is_a_wrong_call() {
    let scene = scene("cursor", ENTRY).ready();
    scene
        .run("--format json doctor")
        .exits(64)
        .says("doctor goes before the flags");
    scene.write("list/mcp.json", r#"{"mcpServers": {}}"#);
    scene.run("--format json list").exits(0);
}

#[test]
fn a_server_that_is_not_there_is_never_taken_for_one_that_is() {
    let scene = scene("cursor", ENTRY).ready();
    scene
        .run("show notes --agent codex")
        .exits(64)
        .says("in Codex, no server is named notes");
    scene
        .run("doctor --server ntoes")
        .exits(64)
        .says("did you mean notes?");
    scene.run("mark notez paused --clear").exits(64);
}

#[test]
fn a_named_server_is_shown_though_hidden_and_others_errors_are_counted() {
    let servers =
        r#"{"mcpServers": {"good": {"command": "<server>"}, "gone": {"command": "/gone"}}}"#;
    let scene = Scene::new().file("~/.cursor/mcp.json", servers).ready();
    scene
        .run("doctor --server good")
        .exits(1)
        .says("1 fine, 1 error in other servers' entries");
    scene.run("mark gone hidden").exits(0);
    scene
        .run("doctor --server gone")
        .says("command-path-not-found");
}

#[test]
fn the_scan_takes_a_bare_key_only_with_a_sign_of_mcp() {
    let scene = Scene::new()
        .file(
            "~/.one/config.json",
            r#"{"servers": {"notes": {"command": "notes-mcp"}}}"#,
        )
        .file(
            "~/.two/config.json",
            r#"{"servers": {"rust": {"command": "rust-analyzer"}}}"#,
        )
        .ready();
    assert_eq!(each(&scene.json("list")["servers"], "name"), ["notes"]);
}
