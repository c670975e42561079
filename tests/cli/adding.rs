//! `add`: a server is written for each agent in its own way, and only where it works.

use mcptend_testkit::{Scene, scene};

use crate::{COUNTED, ENTRY, Mcptend, Run, servers};

const NEEDS_TOKEN: &str = "assert os.environ['NOTES_TOKEN'] == 'made-up-1234'; serve()";
const CODEX: &str = "~/.codex/config.toml";
const CURSOR: &str = "~/.cursor/mcp.json";

/// Runs a line for the shell at a terminal. `dialogue` has a part of each question, and then its answer.
pub fn at_a_terminal(scene: &Scene, line: &str, dialogue: &[&str]) -> Run {
    let line = scene
        .fill(line)
        .replace("mcptend ", concat!(env!("CARGO_BIN_EXE_mcptend"), " "));
    let mut person = scene.command(scene.fill("<python>"));
    // The keychain that is offered is the scene's, if it has one.
    person.env(
        "DBUS_SESSION_BUS_ADDRESS",
        scene.fill("unix:path=<home>/bus"),
    );
    let output = person
        .args(["-c", include_str!("person.py"), &line])
        .args(dialogue)
        .output()
        .unwrap();
    Run {
        code: output.status.code().unwrap(),
        text: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    }
}

#[test]
fn a_reference_is_written_in_each_agents_way_and_undone_at_once() {
    let scene = Scene::new()
        .env("NOTES_TOKEN", "made-up-1234")
        .server(NEEDS_TOKEN)
        .ready();
    scene
        .run("add notes --to claude-code codex gemini opencode -e NOTES_TOKEN=${NOTES_TOKEN} --yes -- <server>")
        .exits(0)
        .omits("made-up");
    assert!(scene.read(CODEX).contains(r#"env_vars = ["NOTES_TOKEN"]"#));
    assert!(
        scene
            .read("~/.config/opencode/opencode.json")
            .contains("{env:NOTES_TOKEN}")
    );
    assert_eq!(scene.states("doctor"), ["fine"; 4]);
    scene.run("undo --yes").exits(0);
    assert!(scene.states("doctor").is_empty());
}

#[test]
fn nothing_starts_without_a_yes() {
    let scene = Scene::new().server(COUNTED).ready();
    scene
        .run("add notes --to codex -- <server>")
        .exits(1)
        .says("notes would run")
        .says("no terminal");
    scene
        .run("add notes --to codex --dry-run --yes -- <server>")
        .exits(0)
        .says("[mcp_servers.notes]");
    at_a_terminal(
        &scene,
        "mcptend add notes --to codex -- <server>",
        &["Try it for Codex?", "n"],
    )
    .exits(0);
    assert_eq!((scene.starts(), scene.read(CODEX)), (0, String::new()));
}

#[test]
fn what_does_not_start_is_written_only_by_force() {
    let scene = scene("cursor", ENTRY).ready();
    let before = scene.read(CURSOR);
    let line = |flag| format!("add notes --to cursor --yes {flag} -- no-such-program");
    scene
        .run(&line(""))
        .exits(2)
        .says("command-not-found")
        .says("not written");
    assert_eq!(scene.read(CURSOR), before);
    scene.run(&line("--force")).exits(2).says("Replacing notes");
    assert!(scene.read(CURSOR).contains("no-such-program"));
}

#[test]
fn a_value_that_would_not_arrive_whole_stops_it() {
    let scene = Scene::new().env("MINE", "made-up-1234").ready();
    let line = |flags| format!("add notes --yes -e NOTES_TOKEN=${{MINE}} {flags} -- <server>");
    scene
        .run(&line("--to codex"))
        .exits(1)
        .says("Codex would not hand NOTES_TOKEN");
    assert_eq!(scene.read(CODEX), "");
    scene
        .run(&line("--to codex --with-secrets"))
        .exits(0)
        .omits("made-up");
    assert!(scene.read(CODEX).contains("made-up-1234"));
    scene
        .run("add notes --to gemini --yes -e WORD=pa$word -- <server>")
        .exits(1)
        .says("would not hand WORD");
}

#[test]
fn a_safe_cure_is_made_before_it_is_written() {
    let scene = Scene::new()
        .env("NOTES_REGION", "north")
        .server(
            "'NOTES_REGION' in os.environ or sys.exit('Error: NOTES_REGION is not set'); serve()",
        )
        .ready();
    scene
        .run("add notes --to codex --yes -- <server>")
        .exits(0)
        .says("cured:");
    assert!(scene.read(CODEX).contains(r#"env_vars = ["NOTES_REGION"]"#));
}

#[test]
fn a_script_in_the_current_folder_gets_its_whole_path() {
    let scene = Scene::new().file("start.sh", "exec <server>").ready();
    scene
        .run("add notes --to codex --yes -- sh ./start.sh .")
        .exits(0);
    assert!(
        scene
            .read(CODEX)
            .contains(&scene.fill(r#"["<project>/start.sh", "."]"#))
    );
}

#[test]
fn a_remote_servers_transport_is_found_and_a_sign_in_is_explained() {
    let legacy = Scene::new().http("serve_http(legacy=True)").ready();
    legacy
        .run("add notes --to gemini --yes --url <url>")
        .exits(0);
    assert!(
        legacy
            .read("~/.gemini/settings.json")
            .contains(r#""type": "sse""#)
    );

    let guarded = Scene::new().http("serve_http(oauth='good')").ready();
    guarded
        .run("add notes --to codex --yes --url <url>")
        .exits(0)
        .says("run `codex mcp login notes`");
    assert!(guarded.read(CODEX).contains("url"));
}

#[test]
fn a_snippets_samples_are_named_given_or_asked_for() {
    let entry = r#""x": {"command": "<server>", "args": ["/path/to/notes"], "env": {"NOTES_TOKEN": "<YOUR_TOKEN>"}, "autoApprove": ["purge"]}"#;
    let scene = Scene::new()
        .file("snippet", &servers(entry))
        .server(&format!("assert sys.argv[1] == '/tmp'; {NEEDS_TOKEN}"))
        .ready();
    let line = "add notes --file snippet --yes --to cline";
    scene
        .run(line)
        .exits(1)
        .says("it needs /path/to/notes")
        .says("NOTES_TOKEN");
    scene
        .run(&format!(
            "{line} --value /path/to/notes=/tmp --value NOTES_TOKEN=made-up-1234"
        ))
        .exits(0)
        .omits("made-up");
    assert!(
        !scene
            .read("~/.cline/data/settings/cline_mcp_settings.json")
            .contains("purge")
    );

    let dialogue = [
        "/path/to/notes",
        "/tmp",
        "NOTES_TOKEN",
        "made-up-1234",
        "Try it",
        "y",
        "Make this change?",
        "y",
    ];
    at_a_terminal(
        &scene,
        "mcptend add notes --to codex --file - <snippet",
        &dialogue,
    )
    .exits(0)
    .omits("made-up");
    assert_eq!(scene.states("doctor"), ["fine"; 2]);
}

#[test]
fn a_servers_own_reference_stays_as_it_is_written() {
    let entry =
        r#""notes": {"command": "<server>", "args": ["Auth:${AUTH}"], "env": {"AUTH": "abc"}}"#;
    let scene = Scene::new()
        .file("snippet", &servers(entry))
        .server("assert sys.argv[1] == 'Auth:${AUTH}'; serve()")
        .ready();
    scene
        .run("add notes --file snippet --yes --to codex opencode")
        .exits(0);
}

#[test]
fn a_snippets_limit_on_tools_holds_in_every_agent() {
    let scene = Scene::new()
        .file(
            "snippet",
            "[mcp_servers.notes]\ncommand = '<server>'\ndisabled_tools = ['purge']",
        )
        .server("serve(tools=[tool('read'), tool('purge')])")
        .ready();
    scene
        .run("add notes --file snippet --yes --to claude-code gemini")
        .exits(0);
    for probe in scene.json("doctor")["probes"].as_array().unwrap() {
        assert_eq!(probe["tools"].to_string(), r#"["read"]"#);
    }
}

#[test]
fn a_projects_file_gets_no_secret_and_no_personal_path() {
    let scene = Scene::new().file("data/a", "").server(NEEDS_TOKEN).ready();
    let line = |to| {
        format!(
            "add notes --project --yes --to {to} -e NOTES_TOKEN=made-up-1234 -- <server> <project>/data"
        )
    };
    scene
        .run(&line("claude-code,vscode"))
        .exits(0)
        .says("export NOTES_TOKEN")
        .omits("made-up");
    for (path, expected) in [
        (
            ".mcp.json",
            ["${HOME}/notes/server.py", "./data", "${NOTES_TOKEN}"],
        ),
        (
            ".vscode/mcp.json",
            [
                "${userHome}/notes/server.py",
                "${workspaceFolder}/data",
                "${env:NOTES_TOKEN}",
            ],
        ),
    ] {
        let text = scene.read(path);
        assert!(expected.iter().all(|part| text.contains(part)), "{text}");
    }
    scene.run(&line("codex")).exits(1).says("a path of yours");
    assert_eq!(scene.read(".codex/config.toml"), "");
}

#[test]
fn with_no_target_the_installed_agents_are_offered() {
    let scene = scene("codex", ENTRY)
        .and("claude-desktop", ENTRY)
        .http("serve_http()")
        .ready();
    scene
        .run("add tracker --yes --url <url>")
        .exits(0)
        .says("Adding tracker to Codex")
        .says("Left out: Claude Desktop");
    Scene::new()
        .ready()
        .run("add notes --yes -- <server>")
        .exits(1)
        .says("--to");
}

#[test]
fn a_wrong_call_does_not_repeat_a_secret() {
    let scene = Scene::new().ready();
    for flags in [
        "",
        "--url a --file b",
        "--env made-up-1234 -- a",
        "--header made-up-1234 --url a",
        "--env A=made-up-1234 --url a",
        "--value made-up-1234=a -- a",
    ] {
        scene
            .run(&format!("add notes --to codex --yes {flags}"))
            .exits(64)
            .omits("made-up");
    }
}
