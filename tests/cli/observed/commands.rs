//! How a command and its folder are found.

use mcptend_testkit::scene;
use serde_json::json;

use super::{in_crush, starts_with};
use crate::ENTRY;

#[test]
fn a_blank_folder_is_a_fault_only_where_the_agent_minds() {
    let empty = r#"{"command": "<server>", "cwd": ""}"#;
    scene("codex", empty)
        .doctor()
        .finds("cwd-not-found", "is empty")
        .has_state("broken")
        .is_cured_by_fix();
    scene("gemini", empty).doctor().is_quiet();
    scene(
        "opencode",
        r#"{"type": "local", "command": ["<server>"], "cwd": null}"#,
    )
    .check()
    .finds("invalid-cwd", "null");
    scene("gemini", r#"{"command": "<server>", "cwd": null}"#)
        .check()
        .is_quiet();
}

#[test]
fn crush_looks_for_a_command_on_its_own_path() {
    let launcher = |own: &str, entrys: &str| {
        let env = json!({"PATH": format!("<home>/{entrys}:/usr/bin:/bin")});
        in_crush(json!({"command": "launch", "env": env}))
            .file("~/tools/launch", "#!/bin/sh\nexec <server>\n")
            .env("PATH", &format!("<home>/{own}:/usr/bin:/bin"))
            .doctor()
    };
    launcher("tools", "other").is_quiet().has_state("fine");
    launcher("other", "tools")
        .finds("command-not-on-path", "the PATH of Crush itself")
        .has_state("broken")
        .is_cured_by_fix();
}

#[test]
fn copilot_does_not_find_a_relative_command_from_the_entrys_folder() {
    let relative = |agent| {
        scene(agent, r#"{"command": "./launch", "cwd": "<home>/tools"}"#)
            .file("~/tools/launch", "#!/bin/sh\nexec <server>\n")
            .doctor()
    };
    relative("qwen").has_state("fine");
    relative("copilot-cli")
        .finds("command-path-not-found", "counting from")
        .has_state("broken");
}

#[test]
fn hermes_puts_the_commands_folder_on_the_path_and_finds_its_own_node() {
    starts_with(
        scene("hermes", ENTRY),
        "env['PATH'].startswith(os.path.dirname(sys.argv[0]) + ':')",
    );
    let own_node = scene("hermes", r#"{"command": "npx"}"#)
        .file("~/.hermes/node/bin/npx", "#!/bin/sh\nexec <server>\n")
        .env("PATH", "<home>/nothing");
    starts_with(
        own_node,
        "env['PATH'] == '<home>/.hermes/node/bin:<home>/nothing'",
    );
}
