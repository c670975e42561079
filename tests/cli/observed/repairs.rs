//! What `fix` and `copy` write must load in the agent.

use mcptend_testkit::{Scene, scene};

use super::with_header;
use crate::{ENTRY, Mcptend};

#[test]
fn a_copy_suits_every_installed_agent_that_reads_the_file() {
    let entry = r#"{"command": "<server>", "env": {"ZONE": "${ZONE}"}}"#;
    let scene = scene("claude-code", entry)
        .env("ZONE", "north")
        .env("PATH", "<home>/bin:/usr/bin:/bin")
        .file("~/bin/cline", "#!/bin/sh\n")
        .ready();
    scene
        .run("copy notes --from claude-code --to cline --yes")
        .exits(0);
    let written = scene.read("~/.cline/data/settings/cline_mcp_settings.json");
    assert!(written.contains(r#""ZONE": "north""#), "{written}");
}

#[test]
fn a_copy_has_what_continue_needs_to_load_it() {
    let scene = with_header("claude-code", "blue", "blue").ready();
    scene
        .run("copy notes --from claude-code --to continue-cli --yes")
        .exits(0);
    let written = scene.read("~/.continue/config.yaml");
    assert!(written.starts_with("name: "), "{written}");
    assert!(
        written.contains("\nversion: ") && written.contains("requestOptions:"),
        "{written}"
    );

    with_header("continue", "blue", "blue")
        .doctor()
        .finds("ignored-field", "requestOptions")
        .is_cured_by_fix();
}

#[test]
fn each_server_in_a_list_is_fixed() {
    let entry = |name| {
        format!(
            "[[mcp_servers]]\nname = '{name}'\ntransport = 'stdio'\ncommand = '~/notes/server.py'\n"
        )
    };
    Scene::new()
        .file("~/.vibe/config.toml", &(entry("a") + &entry("b")))
        .doctor()
        .is_cured_by_fix();
}

#[test]
fn vibe_splits_a_path_with_a_space_unless_it_is_in_a_list() {
    let with = |agent| {
        scene(
            agent,
            r#"{"transport": "stdio", "command": "<home>/my notes/run"}"#,
        )
        .file("~/my notes/run", "#!/bin/sh\nexec <server>\n")
    };
    with("vibe").doctor().has_state("broken");
    with("kimi")
        .ready()
        .run("copy notes --from kimi --to vibe --yes")
        .exits(0);
}

#[test]
fn a_fix_for_cline_writes_no_reference_that_its_command_line_would_pass_as_text() {
    let scene = scene("cline", ENTRY)
        .env("ZONE", "north")
        .env("PATH", "<home>/bin:/usr/bin:/bin")
        .file("~/bin/cline", "#!/bin/sh\n")
        .server("assert os.environ['ZONE'] == 'north'; serve()")
        .ready();
    scene.run("fix --yes");
    assert_eq!(scene.states("doctor"), ["fine", "fine"]);
}

#[test]
fn a_limit_of_zero_is_not_copied() {
    let scene = scene(
        "qwen",
        r#"{"command": "<server>", "discoveryTimeoutMs": 0}"#,
    )
    .ready();
    scene
        .run("copy notes --from qwen --to codex --yes")
        .exits(0)
        .says("start-up limit");
    assert!(!scene.read("~/.codex/config.toml").contains("timeout"));
}
