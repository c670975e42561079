//! What a value of the wrong type, or an odd limit, costs.

use mcptend_testkit::{Scene, scene};
use serde_json::json;

use super::{CRUSH, starts_with};
use crate::Mcptend;

#[test]
fn gemini_converts_wrong_types_where_javascript_can() {
    let with = |field: &str| scene("gemini", &format!(r#"{{"command": "<server>", {field}}}"#));
    starts_with(with(r#""args": [1, true]"#), "args == ['1', 'true']")
        .finds("invalid-args", "quotes");
    starts_with(with(r#""args": "--flag""#), "args == []").finds("invalid-args", "list");
    starts_with(with(r#""env": {"A": 0}"#), "env['A'] == '0'");
    starts_with(with(r#""env": ["NOTES_TOKEN=made-up-1234"]"#), "'0' in env").hides("made-up-1234");
    starts_with(with(r#""timeout": "9000""#), "True").is_quiet();
    for fatal in [r#""env": {"A": 1}"#, r#""timeout": "soon""#, r#""cwd": 3"#] {
        with(fatal).doctor().has_state("broken");
    }
}

#[test]
fn arguments_that_are_no_list_cost_a_gemini_server_its_variables_and_folder() {
    let entry =
        r#"{"command": "<server>", "args": "--flag", "env": {"OWN": "mine"}, "cwd": "<home>"}"#;
    let condition = "'OWN' not in env and 'KEYBOARD' in env and os.path.samefile('.', '<project>')";
    starts_with(scene("gemini", entry).env("KEYBOARD", "us"), condition)
        .finds("invalid-args", "list");
}

#[test]
fn zero_does_not_switch_a_limit_off() {
    let zero = r#"{"command": "<server>", "timeout": 0}"#;
    scene("gemini", zero)
        .doctor()
        .finds("timeout-too-short", "at once")
        .has_state("broken")
        .is_cured_by_fix();
    scene("claude-code", zero)
        .doctor()
        .finds("invalid-field", "but is 0")
        .has_state("broken")
        .is_cured_by_fix();
    scene(
        "codex",
        r#"{"command": "<server>", "startup_timeout_sec": -1}"#,
    )
    .check()
    .finds("invalid-field", "is lost");
    scene("droid", r#"{"command": "<server>", "connectTimeout": 0}"#)
        .doctor()
        .finds("timeout-too-short", "at once")
        .has_state("broken");
    scene("cursor", zero).doctor().has_state("fine");
}

#[test]
fn a_field_of_the_other_transport_may_have_any_type() {
    scene("claude-code", r#"{"command": "<server>", "headers": 3}"#)
        .doctor()
        .has_state("fine");
}

#[test]
fn a_number_among_the_variables_costs_what_it_costs_in_the_agent() {
    let entry = r#"{"command": "<server>", "env": {"PORT": 80}}"#;
    scene("qwen", entry).doctor().has_state("fine");
    scene("copilot-cli", entry)
        .check()
        .finds("invalid-env", "skips this server");
    scene("kimi", entry)
        .check()
        .finds("invalid-env", "every server")
        .is_cured_by_fix();
}

#[test]
fn each_agent_has_its_own_way_with_a_wrong_type() {
    scene("grok", r#"{"command": "<server>", "cwd": 3}"#)
        .doctor()
        .has_state("broken");
    scene("vscode", r#"{"command": "<server>", "args": [1]}"#)
        .doctor()
        .has_state("broken");
    let spread = r#"{"command": "<server>", "args": "-v", "env": ["A=b"], "headers": 3}"#;
    starts_with(
        scene("vscode", spread),
        "args == ['-', 'v'] and env['0'] == 'A=b'",
    );
    let zero = r#"{"command": "<server>", "env": {"PORT": 0}}"#;
    scene("droid", zero).doctor().has_state("broken");
    starts_with(
        scene("hermes", r#"{"command": "<server>", "args": "-v"}"#),
        "args == ['-', 'v']",
    );
}

#[test]
fn in_crush_a_bad_type_costs_the_entry_and_a_fraction_the_file() {
    for (other, states) in [
        (json!({"command": "<server>"}), ["fine", "broken"]),
        (
            json!({"type": "pipe", "command": "<server>"}),
            ["fine", "broken"],
        ),
        (
            json!({"type": "stdio", "command": "<server>", "timeout": -1}),
            ["fine", "broken"],
        ),
        (
            json!({"type": "stdio", "command": "<server>", "timeout": 0}),
            ["fine", "fine"],
        ),
        (
            json!({"type": "stdio", "command": "<server>", "timeout": 9.5}),
            ["broken", "broken"],
        ),
    ] {
        let servers = json!({"a": {"type": "stdio", "command": "<server>"}, "b": other});
        let scene = Scene::new().file(CRUSH, &json!({"mcp": servers}).to_string());
        assert_eq!(scene.doctor().states(), states, "{other}");
    }
}

#[test]
fn an_odd_limit_costs_zed_the_entry_continue_the_file_and_vibe_nothing() {
    let zed = |limit: serde_json::Value| {
        let servers = json!({"a": {"command": "<server>", "args": []}, "b": {"url": "<url>", "timeout": limit}});
        let settings = json!({"context_servers": servers}).to_string();
        Scene::new()
            .file("~/.config/zed/settings.json", &settings)
            .http("serve_http()")
            .doctor()
    };
    assert_eq!(zed(json!(0)).states(), ["fine", "broken"]);
    assert_eq!(zed(json!("soon")).states(), ["fine", "broken"]);
    assert_eq!(zed(json!(null)).states(), ["fine", "fine"]);

    let quoted = r#"{"transport": "stdio", "command": "<server>", "startup_timeout_sec": "20"}"#;
    scene("vibe", quoted).doctor().has_state("fine");
    for field in ["connectionTimeout: 0", "type: pipe"] {
        let config = format!(
            "name: c\nversion: '1'\nmcpServers:\n- {{name: notes, command: <server>, {field}}}\n"
        );
        let scene = Scene::new()
            .file("~/.continue/config.yaml", &config)
            .ready();
        scene
            .run("check --agent continue-cli")
            .exits(1)
            .says("every server is lost");
    }
}

#[test]
fn qwen_takes_a_limit_of_zero_or_less_for_100_ms() {
    for limit in [0, -1] {
        let entry = json!({"command": "<server>", "discoveryTimeoutMs": limit});
        scene("qwen", &entry.to_string())
            .server("time.sleep(0.5); serve()")
            .doctor()
            .finds(
                "timeout-too-short",
                &format!("is {limit}, so Qwen Code waits only 100 ms"),
            )
            .has_state("broken")
            .is_cured_by_fix();
    }
}

#[test]
fn a_limit_of_null_costs_droid_only_a_remote_server() {
    scene(
        "droid",
        r#"{"command": "<server>", "connectTimeout": null}"#,
    )
    .doctor()
    .has_state("fine");
    scene(
        "droid",
        r#"{"type": "http", "url": "<url>", "connectTimeout": null}"#,
    )
    .http("serve_http()")
    .doctor()
    .finds("timeout-too-short", "is null")
    .has_state("broken")
    .is_cured_by_fix();
}
