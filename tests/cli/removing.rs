//! `remove`: a server leaves its agents, with all that names it, and nothing else does.

use mcptend_testkit::scene;

use crate::{ENTRY, Mcptend, servers};

#[test]
fn switches_and_rules_go_with_the_server_and_come_back_with_one_undo() {
    let scene = scene("claude-code", ENTRY)
        .and("codex", ENTRY)
        .and("gemini", ENTRY)
        .and("opencode", r#"{"type": "local", "command": ["<server>"]}"#)
        .file(
            "~/.claude/settings.json",
            r#"{"permissions": {"deny": ["Bash", "mcp__other__a"]}}"#,
        )
        .ready();
    scene.run("disable notes --tool a --tool b --yes").exits(0);
    scene.run("disable notes --yes").exits(0);
    let paths = [
        "~/.claude.json",
        "~/.claude/settings.json",
        "~/.codex/config.toml",
        "~/.gemini/settings.json",
        "~/.gemini/mcp-server-enablement.json",
        "~/.config/opencode/opencode.json",
    ];
    let texts = || paths.map(|path| scene.read(path));
    let before = texts();
    assert!(before.iter().all(|text| text.contains("notes")));

    scene
        .run("remove notes --dry-run")
        .exits(0)
        .says("the switches of notes");
    scene.run("remove notes").exits(1).omits("switches");
    assert_eq!(texts(), before);
    scene.run("remove notes --yes").exits(0);
    assert!(!texts().concat().contains("notes"), "{:?}", texts());
    assert!(texts()[1].contains(r#"["Bash", "mcp__other__a"]"#));
    scene.run("undo --yes").exits(0);
    assert_eq!(texts(), before);
}

#[test]
fn a_rule_stays_while_it_may_be_another_servers() {
    let config = r#"{
        "mcp": {"notes": {"type": "local", "command": ["a"]}, "notes_old": {"type": "local", "command": ["b"]}},
        "permission": {"notes_old_purge": "deny", "notes_purge": "deny"}
    }"#;
    let scene = scene("claude-code", ENTRY)
        .file(".mcp.json", &servers(r#""notes": {"command": "<server>"}"#))
        .file(
            "~/.claude/settings.json",
            r#"{"permissions": {"deny": ["mcp__notes__a"]}}"#,
        )
        .file("~/.config/opencode/opencode.json", config)
        .ready();
    scene.run("remove notes <home>/.claude.json --yes").exits(0);
    assert!(
        scene
            .read("~/.claude/settings.json")
            .contains("mcp__notes__a")
    );

    scene.run("remove notes --agent opencode --yes").exits(0);
    let left = scene.read("~/.config/opencode/opencode.json");
    assert!(left.contains("notes_old_purge") && !left.contains("notes_purge"));
    assert!(scene.read(".mcp.json").contains("notes"));
}

#[test]
fn an_entry_that_was_set_aside_can_be_removed() {
    let scene = scene("claude-desktop", ENTRY).ready();
    scene.run("disable notes --yes").exits(0);
    scene.run("remove notes --yes").exits(0);
    scene.run("enable notes --yes").exits(64);
    scene.run("undo --yes").exits(0);
    scene.run("enable notes --yes").exits(0);
    assert_eq!(scene.states("doctor"), ["fine"]);
}

#[test]
fn a_plugins_server_is_left_and_named() {
    let manifest = r#"{"name": "kit", "mcpServers": {"notes": {"command": "<server>"}}}"#;
    let scene = scene("cursor", ENTRY)
        .file("~/.gemini/extensions/kit/gemini-extension.json", manifest)
        .ready();
    scene
        .run("remove notes --yes")
        .exits(1)
        .says("a plugin brings it");
    assert!(!scene.read("~/.cursor/mcp.json").contains("notes"));
    scene
        .run("remove ntoes --yes")
        .exits(64)
        .says("did you mean notes");
}
