//! Finding each agent's servers. A new profile is covered by the first test with no edit.

use std::sync::Arc;

use mcptend_config::{Host, Places, Profile, user_file};
use mcptend_launch::Platform;
use mcptend_testkit::{Scene, scene};
use serde_json::json;

use crate::{ENTRY, Json, Mcptend, each, servers};

fn listed(scene: &Scene, line: &str) -> Vec<String> {
    let report = scene.json(line);
    let entries = report["configs"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|config| config["servers"].as_array().unwrap());
    entries
        .map(|entry| {
            format!("{} {} {}", entry["agent"], entry["scope"], entry["name"]).replace('"', "")
        })
        .collect()
}

#[test]
fn every_agent_reads_and_starts_an_entry_in_its_own_format() {
    let scene = scene(
        "cursor",
        r#"{"command": "<server>", "args": ["a b"], "env": {"ZONE": "north"}}"#,
    );
    let scene = scene
        .server("assert sys.argv[1] + os.environ['ZONE'] == 'a bnorth'; serve()")
        .ready();
    let host = Arc::new(scene.request().host);
    let agents: Vec<&str> = Profile::all()
        .iter()
        .filter(|agent| user_file(&Places::new(&host, agent, &host.cwd)).is_some())
        .filter(|agent| agent.shares_files_of.is_none())
        .map(|agent| &*agent.id)
        .collect();
    assert!(agents.len() >= 30);
    let others: Vec<&str> = agents
        .iter()
        .copied()
        .filter(|agent| *agent != "cursor")
        .collect();
    scene
        .run(&format!(
            "copy notes --from cursor --to {} --yes",
            others.join(",")
        ))
        .exits(0);
    let report = scene.json("doctor --warnings-as-errors");
    let probes = report["probes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|probe| probe["state"] == "fine");
    assert_eq!(each(&probes.cloned().collect(), "agent"), agents);
    assert_eq!(report["ok"], true, "{}", report["findings"]);
}

#[test]
fn paths_follow_the_platform_and_the_variables_that_move_them() {
    let path = |platform, agent, variables: &[(&str, &str)]| {
        let host = Host {
            platform,
            home: "/h".into(),
            cwd: "/p".into(),
            env: variables.iter().copied().collect(),
            projects: Vec::new(),
            login_path: None,
        };
        user_file(&Places::new(
            &Arc::new(host),
            Profile::named(agent).unwrap(),
            "/p".as_ref(),
        ))
        .unwrap()
        .0
        .display()
        .to_string()
    };
    assert_eq!(
        path(Platform::Macos, "claude-desktop", &[]),
        "/h/Library/Application Support/Claude/claude_desktop_config.json"
    );
    assert_eq!(
        path(Platform::Windows, "zed", &[("APPDATA", "/r")]),
        "/r/Zed/settings.json"
    );
    assert_eq!(
        path(Platform::Macos, "zed", &[("XDG_CONFIG_HOME", "/x")]),
        "/h/.config/zed/settings.json"
    );
    assert_eq!(
        path(Platform::Linux, "vscode", &[("XDG_CONFIG_HOME", "/x")]),
        "/x/Code/User/mcp.json"
    );
    assert_eq!(
        path(
            Platform::Linux,
            "claude-code",
            &[("CLAUDE_CONFIG_DIR", "/c")]
        ),
        "/c/.claude.json"
    );
    assert_eq!(
        path(Platform::Linux, "codex", &[("CODEX_HOME", "")]),
        "/h/.codex/config.toml"
    );
}

#[test]
fn a_shared_file_is_checked_for_its_owner_and_its_installed_readers() {
    let scene = Scene::new()
        .file(".mcp.json", &servers(r#""a": {"command": "<server>"}"#))
        .ready();
    assert_eq!(
        each(&scene.json("doctor .")["probes"], "agent"),
        ["claude-code"]
    );
    scene.write("~/.config/Code/User/settings.json", "{}");
    assert_eq!(
        each(&scene.json("doctor .")["probes"], "agent"),
        ["claude-code", "vscode"]
    );
}

#[test]
fn a_named_file_is_read_as_the_agent_that_is_asked_for() {
    let scene = Scene::new()
        .file("draft.json", &servers(r#""a": {"command": "true"},"#))
        .ready();
    scene.run("check draft.json").exits(0);
    scene
        .run("check draft.json --agent gemini")
        .exits(1)
        .says("trailing comma");
}

#[test]
fn profiles_and_unknown_apps_are_told_apart_by_their_labels() {
    let running = |version: &str| {
        servers(&format!(
            r#""a": {{"command": "<server>", "args": ["{version}"]}}"#
        ))
    };
    let scene = Scene::new()
        .file("~/.one/mcp.json", &running("1"))
        .file("~/.config/two/settings/mcp.json", &running("2"))
        .ready();
    scene.run("trust ~/.one ~/.config/two").exits(0);
    scene
        .run("doctor")
        .says("set up differently in one · fine in two/settings")
        .says("differently in one than in two/settings");
    scene.run("mark a intended").exits(0);
    scene.run("check --warnings-as-errors").exits(0);

    scene.write(
        "~/.hermes/profiles/work/config.yaml",
        "mcp_servers: {a: {command: <server>}}",
    );
    scene.write("~/.cursor/old.json", &running("3"));
    let report = scene.json("doctor");
    let entries: Json = report["probes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|probe| probe["server"].clone())
        .collect();
    assert_eq!(
        each(&entries, "label"),
        ["Hermes · work", "two/settings", "cursor/old.json", "one"]
    );
    assert_eq!(
        each(&entries, "agent"),
        ["hermes", "generic", "generic", "generic"]
    );
    assert!(
        each(&report["findings"], "agent")
            .iter()
            .all(|agent| agent == "generic"),
        "{report}"
    );
}

#[test]
fn the_scan_leaves_out_a_file_that_only_looks_like_an_agents_config() {
    let config = servers(r#""a": {"command": "true"}"#);
    let scene = Scene::new()
        .file("~/.minimax/mcp.json", &config)
        .file("~/.minimax/mcp/mcp.json", &config)
        .ready();
    assert_eq!(listed(&scene, "list"), ["minimax user a"]);
}

#[test]
fn a_trusted_project_inherits_key_by_key() {
    let user = "[mcp_servers.a]\ncommand = '<server>'\nenv = { A = '1' }\n[projects.'<project>']\ntrust_level = 'trusted'\n";
    let scene = Scene::new()
        .file("~/.codex/config.toml", user)
        .file(".codex/config.toml", "[mcp_servers.a.env]\nB = '2'\n");
    assert_eq!(
        scene
            .server("os.environ['A'], os.environ['B']; serve()")
            .doctor()
            .is_quiet()
            .states(),
        ["not-checked", "fine"]
    );
}

#[test]
fn other_projects_local_servers_start_in_their_own_folder() {
    let config = r#"{"projects": {"<home>/notes": {"mcpServers": {"a": {"command": "./server.py"}}}, "<home>/gone": {"mcpServers": {"b": {}}}}}"#;
    assert_eq!(
        Scene::new()
            .file("~/.claude.json", config)
            .doctor()
            .is_quiet()
            .states(),
        ["fine"]
    );
}

#[test]
fn plugins_and_extensions_bring_servers() {
    let manifest = json!({
        "name": "bundle",
        "server": {"mcp_config": {"command": "${__dirname}/../../../../notes/server.py", "args": ["${user_config.folders}"]}},
        "user_config": {"folders": {"required": true}},
    });
    let scene = Scene::new()
        .file(
            "~/.claude/plugins/installed_plugins.json",
            r#"{"plugins": {"kit@shop": [{"installPath": "<home>/notes"}]}}"#,
        )
        .file(
            "~/.claude/settings.json",
            r#"{"enabledPlugins": {"kit@shop": true}}"#,
        )
        .file(
            "~/notes/.mcp.json",
            r#"{"a": {"command": "${CLAUDE_PLUGIN_ROOT}/server.py", "args": ["x", "y"]}}"#,
        )
        .file(
            "~/.config/Claude/Claude Extensions/b/manifest.json",
            &manifest.to_string(),
        )
        .file(
            "~/.config/Claude/Claude Extensions Settings/b.json",
            r#"{"isEnabled": true, "userConfig": {"folders": ["x", "y"]}}"#,
        )
        .file(
            "~/.codex/plugins/cache/shop/off/1/.mcp.json",
            &servers(r#""c": {"command": "gone"}"#),
        )
        .file(
            "~/.gemini/extensions/d/gemini-extension.json",
            &servers(
                r#""d": {"command": "<server>", "args": ["x", "y"], "cwd": "${extensionPath}"}"#,
            ),
        )
        .server("assert sys.argv[1:] == ['x', 'y']; serve()")
        .ready();
    assert_eq!(
        listed(&scene, "list"),
        [
            "claude-code plugin plugin:kit:a",
            "claude-desktop plugin bundle",
            "codex plugin c",
            "gemini plugin d"
        ]
    );
    assert_eq!(
        scene.doctor().is_quiet().states(),
        ["fine", "fine", "not-checked", "fine"]
    );
}

#[test]
fn an_editors_own_switch_is_read_from_its_database() {
    let make = "import sqlite3; db = sqlite3.connect('state.vscdb'); db.execute('create table ItemTable (key, value)'); \
        db.execute('insert into ItemTable values (?, ?)', ('cursor/disabledGlobalMcpServers', '[\\\"user-notes\\\"]')); db.commit()";
    let folder = "~/.config/Cursor/User/globalStorage";
    let scene = scene("cursor", ENTRY)
        .shell(&format!(
            "mkdir -p {folder} && cd {folder} && <python> -c \"{make}\""
        ))
        .ready();
    scene.run("doctor").says("it is disabled");
    scene
        .run("enable notes --yes")
        .exits(1)
        .says("its own settings");
}

/// The files are stand-ins, written from descriptions of these apps. Neither app has been run.
#[test]
fn stand_ins_for_tinycast_and_jetbrains_are_read() {
    let list = json!([
        {"name": "a", "transport": {"stdio": {"command": "<server>", "arguments": []}}},
        {"name": "b", "transport": {"stdio": {"command": "<server>", "environmentKeys": ["TOKEN"]}}},
    ]);
    let plist = format!(
        "<plist version=\"1.0\"><dict><key>mcpServers</key><string>{list}</string></dict></plist>"
    );
    let xml = r#"<application><McpServerCommand><option name="name" value="c"/><option name="programPath" value="<server>"/></McpServerCommand></application>"#;
    let scene = Scene::new()
        .file("~/Library/Preferences/com.tinycast.app.plist", &plist)
        .file("~/.config/JetBrains/Idea/options/llm.mcpServers.xml", xml);
    assert_eq!(
        scene.doctor().is_quiet().states(),
        ["fine", "fine", "not-checked"]
    );
}

/// The service is a stand-in, written from a description of aka. The app has not been run.
#[test]
#[cfg(target_os = "linux")]
fn a_stand_in_for_aka_is_believed_only_from_its_own_folder_and_needs_trust() {
    let list = "{'servers': [{'name': 'a', 'enabled': True, 'path': '/usr/bin/env ' + str(HOME / 'notes/server.py')}]}";
    let scene = Scene::new()
        .http(&format!(
            "serve_http(port=6464, answer=(200, 'application/json', json.dumps({list})))"
        ))
        .ready();
    scene.write("~/.config/pipali/settings", "");
    assert!(listed(&scene, "list").is_empty());
    scene.write("~/notes/package.json", r#"{"name": "pipali"}"#);
    assert_eq!(scene.states("doctor"), ["not-checked"]);
    scene.run("trust --agent aka").exits(0);
    assert_eq!(scene.states("doctor"), ["fine"]);
}
