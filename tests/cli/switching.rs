//! `enable` and `disable`, for a server or a single tool.

use mcptend_testkit::scene;

use crate::{ENTRY, Mcptend, each, servers};

#[test]
fn each_agent_is_switched_in_its_own_way() {
    let scene = scene("claude-code", ENTRY)
        .and("cline", ENTRY)
        .and("codex", ENTRY)
        .and("gemini", ENTRY)
        .ready();
    scene.run("disable notes --yes").exits(0);
    assert_eq!(scene.states("doctor"), ["not-checked"; 4]);
    for (path, text) in [
        ("~/.claude/settings.json", "\"serverName\": \"notes\""),
        (
            "~/.cline/data/settings/cline_mcp_settings.json",
            "\"disabled\": true",
        ),
        ("~/.codex/config.toml", "enabled = false"),
        ("~/.gemini/mcp-server-enablement.json", "\"enabled\": false"),
    ] {
        assert!(scene.read(path).contains(text), "{}", scene.read(path));
    }
    scene
        .run("disable notes --yes")
        .says("already off in Codex");
    scene.run("enable notes --yes").exits(0);
    assert_eq!(scene.states("doctor"), ["fine"; 4]);
    scene.run("undo --yes");
    scene.run("undo --yes");
    assert!(!scene.path("~/.gemini/mcp-server-enablement.json").exists());
}

#[test]
fn with_no_switch_the_entry_is_set_aside_and_brought_back() {
    let scene = scene("claude-desktop", ENTRY).ready();
    let path = "~/.config/Claude/claude_desktop_config.json";
    let before = scene.read(path);
    scene.run("disable notes --yes").says("no switch");
    assert!(scene.states("doctor").is_empty());
    scene.run("enable notes --yes").exits(0);
    assert_eq!(scene.read(path), before);
}

#[test]
fn a_single_tool_is_switched_where_the_agent_keeps_a_list() {
    let scene = scene("codex", ENTRY)
        .and("zed", ENTRY)
        .server("serve(tools=[tool('a'), tool('b')])")
        .ready();
    let tools = || scene.json("doctor --agent codex")["probes"][0]["tools"].to_string();
    scene
        .run("disable notes --tool a --yes")
        .exits(1)
        .says("Zed has no file");
    assert_eq!(tools(), r#"["b"]"#);
    scene
        .run("enable notes --tool a --agent codex --yes")
        .exits(0);
    assert_eq!(tools(), r#"["a","b"]"#);
}

const THREE_TOOLS: &str = "serve(tools=[tool('a'), tool('b.c'), tool('d')])";
const OPENCODE: &str = "~/.config/opencode/opencode.json";

#[test]
fn a_tool_that_a_rule_switches_off_is_not_counted() {
    let scene = scene("claude-code", ENTRY)
        .and("opencode", r#"{"type": "local", "command": ["<server>"]}"#)
        .server(THREE_TOOLS)
        .ready();
    let tools = |index: usize| scene.json("doctor")["probes"][index]["tools"].to_string();
    scene
        .run("disable notes --tool a --tool b.c --yes")
        .exits(0);
    assert_eq!([tools(0), tools(1)], [r#"["d"]"#; 2]);
    assert!(
        scene
            .read("~/.claude/settings.json")
            .contains("mcp__notes__b_c")
    );
    assert!(scene.read(OPENCODE).contains(r#""notes_a": "deny""#));

    scene.run("enable notes --tool b.c --yes").exits(0);
    assert_eq!([tools(0), tools(1)], [r#"["b.c","d"]"#; 2]);
    assert!(!scene.read(OPENCODE).contains("allow"));
}

#[test]
fn a_rule_for_many_tools_is_kept() {
    let config = |permission: &str| {
        let mcp = r#"{"notes": {"type": "local", "command": ["<server>"]}}"#;
        format!(r#"{{"permission": {permission}, "mcp": {mcp}}}"#)
    };
    let scene = scene("claude-code", ENTRY)
        .file(
            "~/.claude/settings.json",
            r#"{"permissions": {"deny": ["mcp__notes"]}}"#,
        )
        .server(THREE_TOOLS)
        .ready();
    scene
        .run("enable notes --tool a --yes")
        .exits(1)
        .says("the rule mcp__notes in");

    for permission in [r#""ask""#, r#"{"notes_a": "allow", "*": "ask"}"#] {
        scene.write(OPENCODE, &config(permission));
        scene
            .run("disable notes --tool a --agent opencode --yes")
            .exits(0);
        let written: serde_json::Value = serde_json::from_str(&scene.read(OPENCODE)).unwrap();
        assert_eq!(
            written["permission"].to_string(),
            r#"{"*":"ask","notes_a":"deny"}"#
        );
    }
}

#[test]
fn a_switch_of_claude_code_reaches_as_far_as_the_entry() {
    let scene = scene("claude-code", ENTRY)
        .file(".mcp.json", &servers(r#""own": {"command": "<server>"}"#))
        .ready();
    scene.run("disable own --yes").exits(0);
    assert!(scene.read("~/.claude.json").contains("disabledMcpServers"));
    assert_eq!(scene.read("~/.claude/settings.json"), "");

    // Claude Code's own /mcp has switched it off in this folder.
    let state = scene.read("~/.claude.json");
    scene.write(
        "~/.claude.json",
        &state.replace(r#""own""#, r#""own", "notes""#),
    );
    scene.run("disable notes --yes").exits(0).omits("already");
    let elsewhere = scene
        .mcptend("doctor")
        .current_dir(scene.home())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&elsewhere.stdout).contains("disabled"));
    scene.run("enable notes --yes").exits(0);
    assert_eq!(scene.states("doctor --server notes"), ["fine"]);
}

#[test]
fn repeated_agents_add_up() {
    let scene = scene("cline", ENTRY)
        .and("codex", ENTRY)
        .and("gemini", ENTRY)
        .ready();
    let probes = &scene.json("doctor --agent codex --agent gemini")["probes"];
    assert_eq!(each(probes, "agent"), ["codex", "gemini"]);
    scene
        .run("mark notes paused --agent cline --agent gemini")
        .exits(0);
    assert_eq!(
        scene.states("doctor"),
        ["not-checked", "fine", "not-checked"]
    );
    scene.run("mark notes paused --clear").exits(0);
    scene
        .run("disable notes --agent cline --agent codex --yes")
        .exits(0);
    assert_eq!(
        scene.states("doctor"),
        ["not-checked", "not-checked", "fine"]
    );
}
