//! Which entry counts, and what switches a server or a tool off.

use mcptend_testkit::{Scene, scene};
use serde_json::json;

use super::in_crush;
use crate::{ENTRY, Mcptend, each};

#[test]
fn any_settings_file_of_claude_code_denies_a_server() {
    for path in [
        "~/.claude/settings.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
    ] {
        let denial = r#"{"deniedMcpServers": [{"serverName": "notes"}]}"#;
        scene("claude-code", ENTRY)
            .file(path, denial)
            .doctor()
            .has_state("not-checked");
    }
}

#[test]
fn a_list_of_tools_has_no_shorthand_for_all() {
    for list in ["[]", r#"["*"]"#] {
        let report = scene(
            "codex",
            &format!(r#"{{"command": "<server>", "enabled_tools": {list}}}"#),
        )
        .doctor();
        assert_eq!(report["probes"][0]["tools"], json!([]));
    }
}

#[test]
fn an_opencode_project_switches_a_server_off_without_trust() {
    let switched_off = || {
        scene("opencode", r#"{"type": "local", "command": ["<server>"]}"#)
            .server("count_start(); serve()")
            .file("opencode.json", r#"{"mcp": {"notes": {"enabled": false}}}"#)
    };
    assert_eq!(switched_off().doctor().has_state("not-checked").starts(), 0);
    switched_off()
        .env("OPENCODE_DISABLE_PROJECT_CONFIG", "1")
        .doctor()
        .has_state("fine");
}

#[test]
fn the_last_rule_for_the_folder_switches_a_gemini_extension() {
    let state = |rules: &str| {
        Scene::new()
            .file(
                "~/.gemini/extensions/e/gemini-extension.json",
                &crate::servers(&format!(r#""notes": {ENTRY}"#)),
            )
            .file(
                "~/.gemini/extensions/extension-enablement.json",
                &format!(r#"{{"e": {{"overrides": [{rules}]}}}}"#),
            )
            .doctor()
    };
    state(r#""!<project>/""#).has_state("not-checked");
    state(r#""<project>/*", "!/*""#).has_state("not-checked");
    state(r#""!/*", "<project>/*""#).has_state("fine");
    state(r#""!<home>/*", "!/""#).has_state("fine");
}

#[test]
fn crush_joins_the_arguments_of_merged_entries_and_no_edit_goes_by_their_index() {
    let project = r#"{"mcp": {"notes": {"args": ["~/notes"]}}}"#;
    let scene = in_crush(json!({"command": "<server>", "args": ["first"]}))
        .file("crush.json", project)
        .server("assert sys.argv[1:] == ['first', '~/notes']; serve()")
        .ready();
    scene.run("trust").exits(0);
    assert!(each(&scene.json("doctor")["probes"], "state").contains(&"fine".into()));
    scene.run("fix --yes");
    assert_eq!(scene.read("crush.json"), project);
}

#[test]
fn in_copilot_the_users_entry_beats_one_above_the_start_folder() {
    let state_of_users = |file: &str| {
        let scene = scene("copilot-cli", ENTRY)
            .file(".git/HEAD", "")
            .file("sub/note", "")
            .file(file, &crate::servers(&format!(r#""notes": {ENTRY}"#)))
            .file(
                "~/.copilot/config.json",
                r#"{"trustedFolders": ["<project>"]}"#,
            )
            .ready();
        let mut command = scene.command(env!("CARGO_BIN_EXE_mcptend"));
        command.args(["doctor", "--agent", "copilot-cli", "--format", "json"]);
        let output = command.current_dir(scene.path("sub")).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(state_of_users(".mcp.json").contains("mcp-config.json:3 overrides it"));
    assert!(state_of_users("sub/.mcp.json").contains(".mcp.json:1 overrides it"));
}

#[test]
fn a_name_twice_costs_goose_its_file_and_continue_the_second() {
    let entry = "{type: stdio, enabled: true, cmd: <server>, args: []}";
    let goose = format!("extensions:\n  notes: {entry}\n  notes: {entry}\n");
    Scene::new()
        .file("~/.config/goose/config.yaml", &goose)
        .doctor()
        .finds("duplicate-key", "loads none of its servers")
        .has_state("broken");

    let items = "- {name: notes, command: <server>}\n- {name: notes, command: missing}";
    let scene = Scene::new()
        .file(
            "~/.continue/config.yaml",
            &format!("name: c\nversion: '1'\nmcpServers:\n{items}\n"),
        )
        .ready();
    let probes = &scene.json("doctor --agent continue-cli")["probes"];
    assert_eq!(each(probes, "state"), ["fine", "not-checked"]);
}
