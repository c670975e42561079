//! `enable` and `disable`, for a server or a single tool.

use mcptend_testkit::scene;

use crate::{ENTRY, Mcptend};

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
        ("~/.claude.json", "\"disabledMcpServers\": [\"notes\"]"),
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
