//! What a person reads in the terminal, and how `doctor` and `fix` keep the status in step.

use mcptend_testkit::{Scene, scene};

use crate::{ENTRY, Mcptend, servers};

const CURSOR: &str = "~/.cursor/mcp.json";
/// A server that fails until `~/mended` exists.
const LOCKED: &str = "if not os.path.exists(os.environ['HOME'] + '/mended'): sys.exit('Error: the database is locked')\nserve()";

#[test]
fn advice_is_given_once_unless_a_path_or_all_asks_for_each_place() {
    let entry = |name| {
        format!(
            r#""{name}": {{"command": "<server>", "env": {{"{name}_API_KEY": "made-up-{name}-4f9a"}}}}"#
        )
    };
    let scene = Scene::new()
        .file(CURSOR, &servers(&["a", "b", "c"].map(entry).join(",\n")))
        .ready();
    let places = |line| scene.run(line).exits(0).text.matches("mcp.json:").count();
    scene
        .run("check")
        .says("advice[literal-secret-env]")
        .says("· a, b, c");
    assert_eq!(
        ["check", "check --all", "check ~/.cursor"].map(places),
        [0, 3, 3]
    );
}

#[test]
fn one_token_is_one_finding_in_the_text_and_keeps_both_ids_in_json() {
    let token = concat!("ghp", "_madeUp0123456789madeUp0123456789");
    let scene = scene(
        "cursor",
        &format!(r#"{{"command": "<server>", "env": {{"GITHUB_TOKEN": "{token}"}}}}"#),
    )
    .ready();
    scene
        .run("check")
        .says("[secret-value]")
        .omits("[literal-secret-env]");
    assert_eq!(
        crate::each(&scene.json("check")["findings"], "code"),
        ["secret-value", "literal-secret-env"]
    );
}

#[test]
fn a_named_server_is_all_that_is_judged() {
    let entries = r#""good": {"command": "<server>"}, "other": {"command": "no-such-program"}"#;
    let scene = Scene::new()
        .file(CURSOR, &servers(entries))
        .file("~/.gemini/settings.json", "{")
        .ready();
    for line in [
        "doctor good",
        "check good",
        "fix good --yes",
        "fix --server good --yes",
    ] {
        scene
            .run(line)
            .exits(0)
            .says("good")
            .omits("no-such-program")
            .omits("gemini");
    }
    scene.run("doctor other").exits(1).says("no-such-program");
    // As in mcp-server-doctor.
    scene.run("doctor --server good").exits(1);
    scene.run("doctor god").exits(1).says("config-not-found");
}

#[test]
fn a_server_that_is_off_or_elsewhere_says_where() {
    let state =
        r#"{"projects": {"<home>/billing": {"mcpServers": {"ledger": {"command": "<server>"}}}}}"#;
    let scene = Scene::new()
        .file("~/.claude.json", state)
        .file("~/billing/README", "")
        .file(".mcp.json", &servers(r#""notes": {"command": "<server>"}"#))
        .file(
            ".claude/settings.local.json",
            "{\n\"disabledMcpjsonServers\": [\"notes\"]}",
        )
        .file(
            "~/.codex/config.toml",
            "[mcp_servers.wiki]\ncommand = 'wiki'\nenabled = false\n",
        )
        .ready();
    for line in ["check", "doctor"] {
        let run = scene.run(line).says(".claude/settings.local.json:2");
        run.says("~/.codex/config.toml:3")
            .says("(only in ~/billing)");
    }
}

#[test]
fn doctor_and_fix_update_the_status_of_a_monitor_that_has_stopped() {
    let scene = scene("cursor", ENTRY)
        .and("codex", r#"{"command": "<server> --verbose"}"#)
        .server(LOCKED)
        .ready();
    let states = || crate::each(&scene.json("status")["servers"][0]["entries"], "state");
    scene.run("watch --once").exits(2);
    scene.write("~/mended", "");
    scene.run("fix --dry-run");
    assert_eq!(states(), ["broken", "broken"]);
    scene.run("doctor");
    assert_eq!(states(), ["broken", "fine"]);
    scene.run("fix --yes");
    assert_eq!(states(), ["fine", "fine"]);
    scene.run("status").omits("locked");
}

#[test]
fn doctor_takes_what_is_gone_or_off_out_of_the_problems_and_trusts_nothing() {
    let project = |more: &str| servers(&format!(r#""old": {{"command": "<server>"}}{more}"#));
    let scene = Scene::new()
        .file(CURSOR, &servers(r#""gone": {"command": "/gone"}"#))
        .file(
            "~/.codex/config.toml",
            "[mcp_servers.off]\ncommand = '/gone'\n",
        )
        .file("~/.mcptend.toml", "ignore = 1")
        .file(".mcp.json", &project(""))
        .ready();
    scene.run("watch --once").exits(2);
    scene.write(CURSOR, &servers(""));
    scene.write(
        "~/.codex/config.toml",
        "[mcp_servers.off]\ncommand = '/gone'\nenabled = false\n",
    );
    scene.write("~/.mcptend.toml", "");
    scene.write(".mcp.json", &project(r#", "new": {"command": "<server>"}"#));
    scene.run("doctor");
    scene.run("doctor .").says("2 fine");
    let status = scene.json("status");
    assert_eq!(
        status["counts"],
        serde_json::json!({"not-checked": 3}),
        "{status:#}"
    );
}

#[test]
fn each_change_shows_in_the_status_of_a_monitor_that_has_stopped() {
    let scene = scene("codex", r#"{"command": "<server> --verbose"}"#)
        .file(CURSOR, &servers(r#""wiki": {"command": "<server>"}"#))
        .ready();
    scene.run("watch --once").exits(2);
    for (command, expected) in [
        ("fix --yes", "2 fine"),
        ("undo --yes", "1 broken, 1 fine"),
        (
            "mark notes hidden",
            "1 fine; checked just now. Hidden: notes",
        ),
        ("mark notes hidden --clear", "1 broken, 1 fine"),
        ("mark notes paused", "it is paused"),
        ("remove notes --yes", "\n1 fine;"),
        (
            "copy wiki --from cursor --to gemini --yes",
            "fine in Cursor · not checked in Gemini CLI",
        ),
        ("disable wiki --agent gemini --yes", "fine in Cursor"),
    ] {
        scene.run(command).exits(0);
        scene.run("status").says(expected);
    }
    let starts = scene.starts();
    scene.run("mark wiki pinned");
    scene.run("undo --yes");
    assert_eq!(scene.json("status")["servers"][0]["pinned"], true);
    assert_eq!(scene.starts(), starts);
}

#[test]
fn accepted_tools_and_intended_differences_leave_a_stopped_monitors_problems() {
    let scene = scene("cursor", ENTRY)
        .and("codex", r#"{"command": "<server>", "args": ["old"]}"#)
        .ready();
    scene.run("watch --once");
    let scene = scene.server("serve(tools=[tool('wipe')])").ready();
    scene.run("watch --once");
    scene.run("status").says("tools-changed");
    scene.run("mark notes accepted").exits(0);
    scene
        .run("status")
        .omits("tools-changed")
        .says("1 set up differently");
    scene.run("mark notes intended").exits(0);
    scene.run("status").says("1 fine");
    scene.run("mark notes intended --clear").exits(0);
    scene.run("status").says("1 set up differently");
}

#[test]
fn a_command_in_another_folder_leaves_a_projects_results_alone() {
    let scene = scene("cursor", ENTRY)
        .file(".mcp.json", &servers(r#""own": {"command": "<server>"}"#))
        .ready();
    scene.run("trust");
    scene.run("watch --once").exits(0);
    let mut mark = scene.command(env!("CARGO_BIN_EXE_mcptend"));
    mark.args(["mark", "notes", "paused"])
        .current_dir(scene.home());
    assert!(mark.output().unwrap().status.success());
    scene.run("status").says("1 fine, 1 not checked");
}

#[test]
fn doctor_and_the_status_give_a_server_one_health_and_the_same_notes() {
    let with_comma = r#"{"mcpServers": {"files": {"command": "<server>",}}}"#;
    let split = r#""memory": {"command": "<server> a", "env": {"FILE": "/srv/plums"}}"#;
    let scene = scene("gemini", ENTRY)
        .file("~/.config/Claude/claude_desktop_config.json", with_comma)
        .file(CURSOR, &servers(split))
        .ready();
    scene.run("watch --once");
    for command in ["status", "doctor", "status"] {
        scene
            .run(command)
            .says("may not load in Claude Desktop")
            .says("with a warning in Cursor")
            .says("1 may not load, 1 with a warning, 1 fine");
    }
    // The panel shows the same note as `doctor`, but the status holds no variable's value.
    let stored = scene.json("status").to_string();
    assert!(
        stored.contains("awaits-approval") && !stored.contains("/srv/plums"),
        "{stored}"
    );

    scene.run("fix --yes");
    scene.run("status").omits("may not load");
    scene.run("undo --yes");
    scene.run("status").says("may not load in Claude Desktop");
}

#[test]
fn doctor_has_a_running_monitor_look_again() {
    let scene = scene("cursor", ENTRY).server(LOCKED).ready();
    let _monitor = scene.watch("");
    scene.write("~/mended", "");
    scene.run("doctor").exits(0);
    scene.status_when(|status| status["servers"][0]["state"] == "fine");
}

#[test]
fn help_has_every_command_in_a_group() {
    let help = Scene::new().ready().run("--help").exits(0);
    help.says("Find out why a server fails:\n  doctor")
        .omits("Other:")
        .says("--verbose");
}
