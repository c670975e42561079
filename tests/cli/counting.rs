//! `usage`, on histories that the real agents wrote.

use std::fs;

use mcptend_testkit::{Scene, scene};
use serde_json::json;

use crate::in_use::{after_chat, seen};
use crate::{ENTRY, Mcptend, STORE, servers};

const RECORDED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/crates/records/tests/history/recorded"
);

fn with_histories() -> Scene {
    scene("cursor", ENTRY).file("~/.claude.json", &servers(&format!(r#""demo": {ENTRY}, "idle": {ENTRY}"#))).shell(
        &format!(
            "cd && mkdir -p .claude/projects .codex .gemini/tmp && cp -r '{RECORDED}'/claude-code-* .claude/projects/a \
        && cp -r '{RECORDED}'/codex-* .codex/sessions && cp -r '{RECORDED}'/gemini-* .gemini/tmp/a"
        ),
    )
}

#[test]
fn calls_stand_beside_costs_and_no_record_is_no_zero() {
    let scene = with_histories().ready();
    scene.run("doctor");
    for _ in 0..2 {
        let usage = scene.json("usage");
        let rows = usage["usage"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| !row["server"].to_string().contains("my_notes"));
        let expected = json!([
            ["claude-code", "demo", 2],
            ["claude-code", "idle", 0],
            ["codex", "demo", 3],
            ["cursor", "notes", null],
            ["gemini", "demo", 2]
        ]);
        assert_eq!(
            json!(Vec::from_iter(rows.map(|row| [
                &row["agent"],
                &row["server"],
                &row["calls"]
            ]))),
            expected
        );
    }
    scene.run("usage --agent cursor").says("–").omits(" 0 ");
    scene.run("usage").says("idle (about ").says("in no config");
}

#[test]
fn the_monitor_counts_unless_that_is_turned_off() {
    let scene = with_histories()
        .file("~/.config/mcptend/settings.toml", "usage = false")
        .ready();
    scene.run("usage").says("counting is off").exits(1);
    scene.run("watch --once").exits(0);
    assert!(!scene.path(&format!("{STORE}/usage.json")).exists());
    scene.write("~/.config/mcptend/settings.toml", "usage = true");
    scene.run("watch --once").exits(0);
    assert_eq!(
        scene.json("status")["servers"][0]["entries"][0]["calls"]["all"],
        2
    );
}

#[test]
fn calls_that_the_first_release_has_counted_are_read_again_for_their_outcomes() {
    let scene = after_chat("codex", "faulty");
    let counts = scene.json("usage")["usage"][0]["calls"].clone();
    fs::remove_file(scene.path(&format!("{STORE}/events.json"))).unwrap();
    assert!(seen(&scene).contains(&"died-in-use".into()));
    assert_eq!(scene.json("usage")["usage"][0]["calls"], counts);
}

#[test]
fn a_tool_that_is_never_called_comes_with_the_command_that_switches_it_off() {
    let scene = after_chat("gemini", "faulty")
        .server("serve(tools=[tool('sql'), tool('spare')])")
        .ready();
    scene.run("doctor");
    scene
        .run("usage --tools")
        .says("mcptend disable notes --agent gemini --tool spare\n");
}
