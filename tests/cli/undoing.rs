//! `undo` takes back every file or none, and leaves nothing behind.

use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

use mcptend_testkit::scene;

use crate::{ENTRY, Mcptend, STORE};

const WHOLE_LINE: &str = r#"{"command": "<python> <server>"}"#;
const CODEX: &str = "~/.codex/config.toml";

#[test]
fn one_file_that_cannot_be_written_keeps_all_as_they_are() {
    let scene = scene("codex", WHOLE_LINE).and("gemini", WHOLE_LINE).ready();
    let broken = scene.read(CODEX);
    scene.run("fix --yes").exits(0);
    let fixed = scene.read(CODEX);
    let set_mode = |mode| {
        set_permissions(
            scene.path("~/.gemini/settings.json"),
            Permissions::from_mode(mode),
        )
        .unwrap()
    };
    set_mode(0o444);
    scene
        .run("undo --yes")
        .exits(1)
        .says("No file was taken back");
    assert_eq!(scene.read(CODEX), fixed);
    set_mode(0o644);
    scene.run("undo --yes").exits(0);
    assert_eq!(scene.read(CODEX), broken);
}

#[test]
fn a_file_that_two_agents_link_to_is_taken_back_once() {
    let empty = r#"{"mcpServers": {}}"#;
    let scene = scene("codex", r#"{"command": "<server>", "startup_timeout_sec": 40}"#)
        .file("~/shared.json", empty)
        .shell("cd; mkdir .cursor .gemini; ln -s ~/shared.json .cursor/mcp.json; ln -s ~/shared.json .gemini/settings.json")
        .ready();
    scene.run("copy notes --from codex --to cursor gemini --yes");
    assert_ne!(scene.read("~/shared.json"), empty);
    scene.run("undo --yes").exits(0);
    assert_eq!(scene.read("~/shared.json"), empty);
}

#[test]
fn the_draft_of_a_killed_command_is_cleared_and_no_other_file() {
    let draft = "~/.codex/.mcptend-a1B2c3";
    let other = "~/.codex/.mcptend-notes.txt";
    let scene = scene("codex", WHOLE_LINE)
        .file(draft, "old")
        .file(other, "mine")
        .ready();
    scene.run("fix --yes").exits(0);
    assert!(!scene.path(draft).exists());
    scene.write(draft, "old");
    scene.run("undo --yes --forget").exits(0);
    assert!(!scene.path(draft).exists());
    assert_eq!(scene.read(other), "mine");
}

#[test]
fn what_a_run_makes_belongs_to_the_homes_owner() {
    let scene = scene("codex", ENTRY).ready();
    // Only root may give the home away. For anyone else this shows the ordinary case.
    let _ = chown(scene.home(), Some(4321), Some(4321));
    let owner = |path: &str| scene.path(path).metadata().unwrap().uid();
    scene.run("doctor").exits(0);
    scene
        .run("copy notes --from codex --to cursor --yes")
        .exits(0);
    let store =
        ["", "/lock", "/tools.json", "/backups/1.json"].map(|file| format!("{STORE}{file}"));
    for path in
        store
            .iter()
            .map(String::as_str)
            .chain(["~/.local", "~/.cursor", "~/.cursor/mcp.json"])
    {
        assert_eq!(owner(path), owner("~/"), "{path}");
    }
}
