//! Adding mcptend's own servers to agents.

use mcptend_config::Profile;
use mcptend_testkit::{Scene, scene};

use crate::{ENTRY, Mcptend, each};

#[test]
fn snippets_are_in_each_installed_agents_own_format_and_nothing_is_written() {
    let scene = scene("codex", ENTRY)
        .and("opencode", r#"{"type": "local", "command": ["<server>"]}"#)
        .ready();
    let before = scene.read("~/.codex/config.toml");
    scene
        .run("connect")
        .says("[mcp_servers.mcptend]")
        .says("mcptend-desktop")
        .says(r#""type": "local""#)
        .omits("Cursor")
        .exits(0);
    scene.run("connect --write").says("no terminal");
    assert_eq!(scene.read("~/.codex/config.toml"), before);
}

#[test]
fn an_agents_own_command_gets_the_programs_path_whole() {
    let scene = Scene::new().file("~/codex", "#!/bin/sh\nprintf '[%s]' \"$@\"\n");
    let scene = scene.env("PATH", "<home>/Jo's $tools:<home>").ready();
    let link = scene.path("~/Jo's $tools/mcptend");
    std::fs::create_dir(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_mcptend"), &link).unwrap();
    let printed = scene
        .run("connect status --agent codex,cursor")
        .omits("have Cursor add")
        .text;
    let line = printed
        .lines()
        .find(|line| line.starts_with("codex "))
        .expect(&printed);
    let words = scene
        .command("/bin/sh")
        .args(["-c", line])
        .output()
        .unwrap()
        .stdout;
    assert_eq!(
        String::from_utf8(words).unwrap(),
        format!("[mcp][add][mcptend][--][{}][serve][status]", link.display())
    );
}

#[test]
fn writing_adds_the_status_server_once_and_undo_takes_it_back() {
    let scene = scene("codex", ENTRY).and("claude-code", ENTRY).ready();
    let before = scene.read("~/.claude.json");
    scene
        .run("connect --write --yes")
        .says("fine, 5 tools")
        .omits("mcptend-desktop")
        .exits(0);
    scene
        .run("connect --write --yes")
        .says("Codex already has mcptend")
        .says("Nothing was changed");
    assert_eq!(scene.states("doctor --server mcptend"), ["fine", "fine"]);
    scene.run("undo --yes").exits(0);
    assert_eq!(scene.read("~/.claude.json"), before);
}

#[test]
fn an_entry_that_cannot_work_is_replaced_and_the_name_on_the_path_is_preferred() {
    for entry in [
        r#"{"command": "/old/mcptend", "args": ["serve", "status"]}"#,
        r#"{"command": "sh", "args": ["serve"]}"#,
    ] {
        let scene = Scene::new().file(
            "~/.cursor/mcp.json",
            &crate::servers(&format!(r#""mcptend": {entry}"#)),
        );
        let scene = scene
            .shell(&format!("ln -s '{}' ~", env!("CARGO_BIN_EXE_mcptend")))
            .env("PATH", "<home>:/usr/bin:/bin")
            .ready();
        scene
            .run("connect --write --yes")
            .says(&scene.fill("<home>/mcptend"))
            .exits(0);
        assert_eq!(scene.states("doctor"), ["fine"]);
    }
}

#[test]
fn doctor_has_nothing_to_say_about_our_own_servers_in_any_agent() {
    for agent in Profile::all().iter().filter(|agent| !agent.is_generic()) {
        let scene = Scene::new().ready();
        if scene
            .run(&format!("connect --agent {}", agent.id))
            .text
            .contains("mcptend-desktop")
        {
            scene
                .run(&format!(
                    "connect status desktop --write --yes --agent {}",
                    agent.id
                ))
                .exits(0);
            let report = scene.json(&format!("doctor --agent {}", agent.id));
            // An agent's own trust in the folder is not about the server.
            let said = Vec::from_iter(
                each(&report["findings"], "code")
                    .into_iter()
                    .filter(|code| code != "awaits-approval"),
            );
            assert_eq!(
                (said, each(&report["probes"], "state")),
                (vec![], vec!["fine".into(); 2]),
                "{}",
                agent.id
            );
        }
    }
}
