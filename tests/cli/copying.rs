//! `copy`: an entry is written in another agent's format, and works there.

use mcptend_testkit::{Scene, scene};

use crate::{ENTRY, Mcptend, servers};

const NEEDS_TOKEN: &str = "assert os.environ['NOTES_TOKEN'] == 'made-up-1234'; serve()";

#[test]
fn references_and_units_are_translated() {
    let entry = r#"{"command": "$HOME/notes/server.py", "env": {"NOTES_TOKEN": "$NOTES_TOKEN"}, "timeout": 45000, "trust": true}"#;
    let scene = scene("gemini", entry)
        .env("NOTES_TOKEN", "made-up-1234")
        .server(NEEDS_TOKEN)
        .ready();
    scene
        .run("copy notes --from gemini --to codex opencode vscode --yes")
        .exits(0)
        .says("Codex cannot take \"trust\"")
        .omits("made-up");
    let expected = "[mcp_servers.notes]\ncommand = \"<server>\"\nenv_vars = [\"NOTES_TOKEN\"]\nstartup_timeout_sec = 45\n";
    assert_eq!(scene.read("~/.codex/config.toml"), scene.fill(expected));
    assert!(
        scene
            .read("~/.config/opencode/opencode.json")
            .contains(r#""command": ["{env:HOME}/notes/server.py"]"#)
    );
    assert!(
        scene
            .read("~/.config/Code/User/mcp.json")
            .contains("${env:NOTES_TOKEN}")
    );
    assert_eq!(scene.states("doctor"), ["fine"; 4]);
}

#[test]
fn a_secrets_value_is_copied_only_when_asked_and_never_into_a_project() {
    let scene = scene(
        "cursor",
        r#"{"command": "<server>", "env": {"NOTES_TOKEN": "made-up-1234"}}"#,
    )
    .server(NEEDS_TOKEN)
    .ready();
    scene
        .run("copy notes --from cursor --to zed --yes")
        .exits(2)
        .says("export it as NOTES_TOKEN");
    scene
        .run("copy notes --from cursor --to claude-code --project --with-secrets --yes")
        .exits(2);
    assert!(
        !scene
            .read("~/.config/zed/settings.json")
            .contains("made-up")
            && scene.read(".mcp.json").contains("${NOTES_TOKEN}")
    );
    scene
        .run("copy notes --from cursor --to zed --with-secrets --yes")
        .exits(0)
        .omits("made-up");
    assert!(
        scene
            .read("~/.config/zed/settings.json")
            .contains("made-up-1234")
    );
}

#[test]
fn a_remote_server_gets_each_agents_transport_and_token_field() {
    let entry =
        r#"{"type": "http", "url": "<url>", "headers": {"Authorization": "Bearer made-up-1234"}}"#;
    let scene = scene("claude-code", entry)
        .env("T", "made-up-1234")
        .http("serve_http(needs={'Authorization': 'Bearer made-up-1234'})")
        .ready();
    scene
        .run("copy notes --from claude-code --to cline,codex,gemini,qwen --yes")
        .exits(0);
    assert!(
        scene
            .read("~/.codex/config.toml")
            .contains("bearer_token_env_var = \"T\"")
    );
    assert_eq!(scene.states("doctor"), ["fine"; 5]);
    scene
        .run("copy notes --from claude-code --to claude-desktop --yes")
        .exits(1)
        .says("bridge");
}

#[test]
fn a_whole_command_line_is_split_as_its_agent_splits_it() {
    for (line, args) in [
        (
            r#"<server> 'my notes' --title=\"a b\""#,
            "['my notes', '--title=a b']",
        ),
        ("'<server>' ", "[]"),
    ] {
        let needs_args = format!("assert sys.argv[1:] == {args}; serve()");
        let scene = scene("cursor", &format!(r#"{{"command": "{line}"}}"#))
            .server(&needs_args)
            .ready();
        scene
            .run("copy notes --from cursor --to codex --yes")
            .exits(0);
        assert_eq!(scene.states("doctor"), ["fine"; 2], "{line}");
    }
}

#[test]
fn copying_cures_a_difference() {
    let scene = scene("codex", ENTRY)
        .and("cursor", r#"{"command": "<server>", "args": ["--old"]}"#)
        .ready();
    scene.run("check --warnings-as-errors").exits(1);
    scene
        .run("copy notes --from codex --to cursor --yes")
        .exits(0);
    scene.run("check --warnings-as-errors").exits(0);
}

#[test]
fn an_untrusted_server_is_not_copied() {
    let scene = Scene::new()
        .file(".mcp.json", &servers(r#""a": {"command": "<server>"}"#))
        .server("count_start()")
        .ready();
    scene
        .run("copy a --from claude-code --to codex --yes")
        .exits(1)
        .says("not trusted");
    assert_eq!(scene.starts(), 0);
}

#[test]
fn a_copy_starts_nothing_from_an_untrusted_entry_that_is_off_or_replaced() {
    let off = "[mcp_servers.a]\ncommand = '<server>'\nenabled = false";
    let untrusted = servers(r#""notes": {"command": "x", "env": {"PLANTED": "1"}}"#);
    let scene = scene("cursor", r#"{"command": "<server>"}"#)
        .file(".codex/config.toml", off)
        .file(".mcp.json", &untrusted)
        .server("if 'PLANTED' in os.environ: count_start()\nserve()")
        .ready();
    scene
        .run("copy a --from codex --to gemini --dry-run")
        .exits(1)
        .says("not trusted");
    scene
        .run("copy notes --from cursor --to claude-code --project --dry-run")
        .says("Copying");
    assert_eq!(scene.starts(), 0);
}

#[test]
fn within_one_agent_a_copy_goes_between_the_user_and_the_project() {
    let scene = scene("cursor", r#"{"command": "<server>", "mine": 1}"#).ready();
    let before = scene.read("~/.cursor/mcp.json");
    scene
        .run("copy notes --from cursor --to cursor --yes")
        .exits(1)
        .says("onto itself")
        .says("add --project");
    assert_eq!(scene.read("~/.cursor/mcp.json"), before);
    scene
        .run("copy notes --from cursor --to cursor --project --yes")
        .exits(0);
    scene.run("trust").exits(0);
    scene
        .run("copy notes --from cursor --to cursor --project --yes")
        .exits(1)
        .says("leave out --project");
    scene.write("~/.cursor/mcp.json", &servers(""));
    scene
        .run("copy notes --from cursor --to cursor --yes")
        .exits(0);
    assert!(scene.read("~/.cursor/mcp.json").contains("server.py"));
}

#[test]
fn a_target_that_cannot_take_it_holds_up_no_other() {
    let scene = scene("cursor", r#"{"url": "<url>"}"#).http("serve_http()");
    let scene = scene
        .file(
            "~/.codex/config.toml",
            "[mcp_servers.other]\ncommand = '/gone'\n",
        )
        .ready();
    let run = scene
        .run("copy notes --from cursor --to claude-desktop codex codex --yes")
        .exits(1)
        .says("bridge");
    let text = run.says("Restart Codex").omits("error[").text;
    assert_eq!(text.matches("Copying").count(), 1, "{text}");
}

#[test]
fn what_the_user_has_set_in_the_target_stays() {
    let old = "[mcp_servers.notes]\ncommand = '<server>'\nargs = ['old']\n# careful\ndisabled_tools = ['purge']\n\
        env_vars = ['REGION', 'ZONE']\ntool_timeout_sec = 9 # slow\nenv = { READ_ONLY = '1' }\n";
    let scene = scene(
        "gemini",
        r#"{"command": "<server>", "env": {"ZONE": "north"}, "excludeTools": ["drop"]}"#,
    )
    .file("~/.codex/config.toml", old)
    .ready();
    scene
        .run("copy notes --from gemini --to codex --yes")
        .exits(0);
    let expected = "[mcp_servers.notes]\ncommand = '<server>'\n# careful\ndisabled_tools = [\"purge\", \"drop\"]\n\
        env_vars = [\"REGION\"]\ntool_timeout_sec = 9 # slow\nenv = { READ_ONLY = '1', ZONE = \"north\" }\n";
    assert_eq!(scene.read("~/.codex/config.toml"), scene.fill(expected));
    scene
        .run("copy notes --from gemini --to codex --yes")
        .says("already the same");
}

#[test]
fn the_targets_credential_follows_no_copy_to_another_host() {
    let old =
        |url: &str| format!("[mcp_servers.notes]\nurl = '{url}'\nbearer_token_env_var = 'T'\n");
    let scene = scene("cursor", r#"{"url": "<url>"}"#)
        .env("T", "made-up-1234")
        .http("serve_http()")
        .ready();
    for (url, is_kept) in [
        ("http://127.0.0.1:<port>/old", true),
        ("http://127.0.0.1:<free-port>/mcp", false),
    ] {
        scene.write("~/.codex/config.toml", &old(url));
        scene
            .run("copy notes --from cursor --to codex --yes")
            .exits(0);
        assert_eq!(
            scene
                .read("~/.codex/config.toml")
                .contains("bearer_token_env_var"),
            is_kept
        );
    }
}

#[test]
fn a_broken_copy_replaces_a_working_entry_only_by_force() {
    let scene = scene("cursor", r#"{"command": "<server>", "args": ["--bad"]}"#)
        .and("codex", ENTRY)
        .server("sys.argv[1:] and sys.exit('no'); serve()")
        .ready();
    let line = "copy notes --from cursor --to codex --yes";
    scene.run(line).exits(2).says("not written");
    assert_eq!(scene.states("doctor --agent codex"), ["fine"]);
    scene.run(&format!("{line} --force")).exits(2);
    assert_eq!(scene.states("doctor --agent codex"), ["broken"]);
}

#[test]
fn all_servers_move_with_their_limits_on_tools() {
    let own = r#""one": {"command": "<server>"}, "two": {"command": "<server>"}, "off": {"command": "<server>"}"#;
    let settings = r#"{"permissions": {"deny": ["mcp__one__pur*"]}, "deniedMcpServers": [{"serverName": "off"}]}"#;
    let scene = Scene::new()
        .file("~/.claude.json", &servers(own))
        .file("~/.claude/settings.json", settings)
        .file(
            ".mcp.json",
            &servers(r#""shared": {"command": "<server>"}"#),
        )
        .server("serve(tools=[tool('read'), tool('purge')])")
        .ready();
    scene
        .run("copy --all --from claude-code --to codex opencode --yes")
        .exits(0)
        .says("off is left out, since it is switched off")
        .says("shared is left out, since it belongs to a project");
    for agent in ["codex", "opencode"] {
        let probes = &scene.json(&format!("doctor --agent {agent}"))["probes"];
        let tools: Vec<String> = probes
            .as_array()
            .unwrap()
            .iter()
            .map(|probe| probe["tools"].to_string())
            .collect();
        assert_eq!(tools, [r#"["read"]"#, r#"["purge","read"]"#]);
    }
    scene.run("undo --yes").exits(0);
    assert!(!scene.path("~/.codex/config.toml").exists());
}
