//! References in an entry, and the environment that a server gets.

use mcptend_testkit::{Scene, scene};
use serde_json::json;

use super::{in_crush, starts_with, with_release};
use crate::{ENTRY, Mcptend};

#[test]
fn claude_code_blanks_a_reference_to_what_it_withholds() {
    let scene = scene(
        "claude-code",
        r#"{"command": "<server>", "args": ["${OTEL_SERVICE_NAME:-d}"]}"#,
    );
    starts_with(scene.env("OTEL_SERVICE_NAME", "notes"), "args == ['']")
        .finds("variable-blanked", "OTEL_SERVICE_NAME");
}

#[test]
fn what_an_agent_sets_for_itself_is_filtered_and_can_be_referred_to() {
    let scene = scene(
        "claude-code",
        r#"{"command": "<server>", "args": ["${COREPACK_ENABLE_AUTO_PIN}"]}"#,
    );
    let condition = "args == ['0'] and 'AI_AGENT' not in env and 'CLAUDECODE' in env";
    starts_with(scene.env("CLAUDE_CODE_MCP_ALLOWLIST_ENV", "1"), condition).is_quiet();
}

#[test]
fn gemini_adds_its_mark_too_late_for_a_reference() {
    let entry = r#"{"command": "<server>", "args": ["$GEMINI_CLI_NO_RELAUNCH"], "env": {"A": "${GEMINI_CLI}"}}"#;
    starts_with(
        scene("gemini", entry),
        "args == ['true'] and (env['A'], env['GEMINI_CLI']) == ('', '1')",
    );
}

#[test]
fn codex_makes_the_paths_of_certificates_absolute() {
    let scene = scene(
        "codex",
        r#"{"command": "<server>", "env": {"NPM_CONFIG_CAFILE": "own"}}"#,
    );
    let scene = scene
        .env("PIP_CERT", "./ca.pem")
        .env("CURL_CA_BUNDLE", "")
        .env("npm_config_cafile", "ca.pem");
    starts_with(
        scene,
        "env['PIP_CERT'] == '<project>/ca.pem' and not {'CURL_CA_BUNDLE', 'npm_config_cafile'} & {*env}",
    );
}

#[test]
fn an_agent_that_was_not_run_is_not_assumed_to_expand_anything() {
    scene("junie", r#"{"command": "~/notes/server.py"}"#)
        .doctor()
        .finds("tilde-not-expanded", "unverified")
        .has_state("fine")
        .is_cured_by_fix();
}

#[test]
fn droid_refuses_an_entry_with_a_reference_that_it_cannot_fill_in() {
    for reference in ["${UNSET}", "${workspaceFolder}"] {
        let entry = json!({"command": "<server>", "env": {"A": reference}});
        scene("droid", &entry.to_string())
            .doctor()
            .has_state("broken");
    }
}

#[test]
fn references_are_filled_in_as_in_the_installed_release() {
    let crush = |release| {
        let env = json!({"SET": "a${A}", "UNSET": "a${B}", "STRAY": "a$", "DEFAULT": "${B:-d}"});
        let scene = in_crush(json!({"command": "<server>", "args": ["${A}"], "env": env}));
        with_release(scene.env("A", "1"), "crush", release)
    };
    let values = "[*args, *map(env.get, ['SET', 'UNSET', 'STRAY', 'DEFAULT'])]";
    starts_with(
        crush("0.46.1"),
        &format!("{values} == ['${{A}}', 'a1', '', '', '']"),
    );
    starts_with(
        crush("0.67.0"),
        &format!("{values} == ['1', 'a1', 'a', 'a$', 'd']"),
    );

    let hermes = || {
        scene(
            "hermes",
            r#"{"command": "<server>", "args": ["${userHome}"]}"#,
        )
    };
    starts_with(hermes(), "args == ['<home>']");
    starts_with(
        with_release(hermes(), "hermes", "0.19.0"),
        "args == ['${userHome}']",
    );
}

#[test]
fn a_projects_env_file_counts_after_trust_and_until_it_changes() {
    let scene = scene("qwen", ENTRY)
        .file(".env", "NOTES_REGION=north\n")
        .server("os.environ['NOTES_REGION']; serve()")
        .ready();
    scene.run("doctor").exits(2).says("also loads .env");
    scene.run("trust").says("the variables in .env");
    scene.run("doctor").exits(0);
    scene.run("trust --clear").says("the variables in .env");
    scene.run("doctor").exits(2);
    scene.run("trust");
    scene.write(".env", "NOTES_REGION=south\n");
    scene.run("doctor").exits(2);
}

#[test]
fn copilot_trims_a_variable_with_a_reference_and_leaves_a_long_one() {
    let env = json!({"TRIMMED": " ${A} ", "PLAIN": " a ", "LONG": format!("{:x<1001}", "${A}")});
    let entry = json!({"command": "<server>", "env": env}).to_string();
    starts_with(
        scene("copilot-cli", &entry).env("A", "1"),
        "[env['TRIMMED'], env['PLAIN'], env['LONG'][:4]] == ['1', ' a ', '${A}']",
    );
}

#[test]
fn grok_halves_two_dollars_and_needs_a_plain_name() {
    starts_with(
        scene("grok", r#"{"command": "<server>", "args": ["pa$$word"]}"#),
        "args == ['pa$word']",
    );
    for name in ["1st", "a.b", "a__b"] {
        let config = format!("[mcp_servers.'{name}']\ncommand = '<server>'\n");
        Scene::new()
            .file("~/.grok/config.toml", &config)
            .doctor()
            .finds("tool-name-refused", "gets none of its tools")
            .has_state("broken")
            .is_cured_by_fix();
    }
}

#[test]
fn droid_repeats_no_proxy_and_refuses_an_unset_reference_beside_a_foreign_one() {
    starts_with(
        scene("droid", ENTRY).env("NO_PROXY", "a.test"),
        "env['no_proxy'] == 'a.test'",
    );
    scene(
        "droid",
        r#"{"command": "<server>", "env": {"A": "{env:B} ${UNSET}"}}"#,
    )
    .doctor()
    .finds("variable-unset", "refuses the entry")
    .has_state("broken");
}

#[test]
fn vscode_has_no_workspace_folder_in_the_users_file() {
    let entry = r#"{"command": "<server>", "args": ["$A ${workspaceFolder}"]}"#;
    scene("vscode", entry)
        .doctor()
        .finds("variable-unset", "only in a project's own file")
        .has_state("broken");
    let project = Scene::new().file(
        ".vscode/mcp.json",
        &format!(r#"{{"servers": {{"notes": {entry}}}}}"#),
    );
    starts_with(
        project.naming(".vscode/mcp.json"),
        "args == ['$A <project>']",
    );
}

#[test]
fn kilo_takes_env_for_environment() {
    let entry = r#"{"type": "local", "command": ["<server>"], "env": {"A": "b"}}"#;
    starts_with(scene("kilo", entry), "env['A'] == 'b'").is_quiet();
}

#[test]
fn droid_asks_for_the_systems_certificates_unless_it_is_given_others() {
    starts_with(scene("droid", ENTRY), "env['NODE_USE_SYSTEM_CA'] == '1'");
    starts_with(
        scene("droid", ENTRY).env("NODE_EXTRA_CA_CERTS", "<home>/ca.pem"),
        "'NODE_USE_SYSTEM_CA' not in env",
    );
}
