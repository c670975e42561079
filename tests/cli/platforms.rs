//! Other systems, as far as their paths and rules can be followed on this one.

use mcptend_launch::Platform::{Macos, Windows};
use mcptend_testkit::Scene;

use crate::Mcptend;

const SERVERS: &str = r#"{"mcpServers": {"notes": {"command": "notez"}}}"#;

#[test]
fn each_system_has_its_own_folders() {
    for (platform, agent, path) in [
        (
            Macos,
            "claude-desktop",
            "~/Library/Application Support/Claude/claude_desktop_config.json",
        ),
        (
            Macos,
            "vscode",
            "~/Library/Application Support/Code/User/mcp.json",
        ),
        (Macos, "zed", "~/.config/zed/settings.json"),
        (
            Windows,
            "claude-desktop",
            "~/Roaming/Claude/claude_desktop_config.json",
        ),
        (
            Windows,
            "claude-desktop",
            "~/Local/Packages/Claude_x/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ),
        (Windows, "vscode", "~/Roaming/Code/User/mcp.json"),
        (Windows, "zed", "~/Roaming/Zed/settings.json"),
        (Windows, "cursor", "~/.cursor/mcp.json"),
    ] {
        let key = match agent {
            "vscode" => "servers",
            "zed" => "context_servers",
            _ => "mcpServers",
        };
        let scene = Scene::new()
            .on(platform)
            .env("APPDATA", "<home>/Roaming")
            .env("LOCALAPPDATA", "<home>/Local");
        let report = scene
            .file(path, &SERVERS.replace("mcpServers", key))
            .check();
        assert_eq!(
            report.finds("command-not-found", "notez").complaints()[0]["agent"],
            agent,
            "{path}"
        );
    }
}

#[test]
fn an_app_from_the_dock_lacks_a_version_managers_folder_unless_the_login_shell_adds_it() {
    let scene = || {
        mcptend_testkit::scene("claude-desktop", r#"{"command": "launch"}"#)
            .on(Macos)
            .file(
                "~/Library/Application Support/fnm/aliases/default/bin/launch",
                "#!/bin/sh\nexec <server>\n",
            )
    };
    scene()
        .doctor()
        .finds("command-not-on-path", "fnm/aliases/default/bin")
        .is_proven()
        .is_cured_by_fix();
    let profile = r#"PATH="$HOME/Library/Application Support/fnm/aliases/default/bin:$PATH""#;
    scene()
        .file("~/.profile", profile)
        .doctor()
        .is_quiet()
        .has_state("fine");
}

#[test]
fn a_team_learns_where_a_shared_file_fails() {
    let scene = Scene::new()
        .file(".mcp.json", &SERVERS.replace("notez", ".venv/bin/notes"))
        .ready();
    scene
        .run("check --platform macos,windows")
        .exits(1)
        .says("it will fail on Windows")
        .omits("does not exist");
    scene.run("check --platform macos").exits(0);
    scene
        .run("check --platform linux")
        .exits(1)
        .says("does not exist");
    scene
        .run("check --platform linux --assume-installed --warnings-as-errors")
        .exits(0);
    scene.run("check --platform dos").exits(64);
}
