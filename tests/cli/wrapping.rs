//! `wrap` and `unwrap`, and what the other commands make of a wrapped entry.

use mcptend_testkit::{Scene, scene};

use crate::{ENTRY, Mcptend, STORE, each, servers};

const MCPTEND: &str = env!("CARGO_BIN_EXE_mcptend");
const CODEX: &str = "~/.codex/config.toml";
const CURSOR: &str = "~/.cursor/mcp.json";

fn codes(scene: &Scene, command: &str) -> Vec<String> {
    let mut codes = each(&scene.json(command)["findings"], "code");
    codes.retain(|code| code != "awaits-approval");
    codes
}

#[test]
fn each_kind_of_entry_is_wrapped_and_gets_its_bytes_back() {
    let scene = scene("cursor", r#"{"command": "<server>", "args": ["--", "x"]}"#).ready();
    // Between them they have each format, a list of servers, and one list for a whole command line.
    scene
        .run("copy notes --from cursor --to claude-code codex continue goose opencode zed --yes")
        .exits(0);
    let texts = || {
        let paths = each(&scene.json("check")["configs"], "path");
        Vec::from_iter(paths.iter().map(|path| scene.read(path)))
    };
    let (before, findings) = (texts(), codes(&scene, "doctor"));
    assert_eq!(before.len(), 7);

    scene.run("wrap notes --yes").exits(0);
    assert!(
        texts()
            .iter()
            .all(|text| text.matches(MCPTEND).count() == 1)
    );
    assert_eq!(codes(&scene, "doctor"), findings);
    scene
        .run("wrap notes --yes")
        .exits(0)
        .says("already wrapped")
        .says("Nothing was changed");
    scene.run("unwrap notes --yes").exits(0);
    assert_eq!(texts(), before);
    assert!(!scene.path(STORE).join("incidents.jsonl").exists());
}

#[test]
fn an_entry_without_arguments_has_none_afterwards() {
    let scene = scene("codex", ENTRY).ready();
    let before = scene.read(CODEX);
    scene.run("wrap notes --yes").exits(0).says("fine, 1 tool");
    let args = scene.fill(r#"["run", "--name", "notes", "--agent", "codex", "--", "<server>"]"#);
    assert!(scene.read(CODEX).contains(&args));
    scene.run("unwrap notes --yes").exits(0);
    assert_eq!(scene.read(CODEX), before);
}

#[test]
fn the_entry_names_the_link_on_the_path_which_outlasts_an_upgrade() {
    let scene = scene("codex", ENTRY)
        .shell(&format!("mkdir ~/bin && ln -s '{MCPTEND}' ~/bin"))
        .env("PATH", "<home>/bin:/usr/bin:/bin")
        .ready();
    scene.run("wrap notes --yes").exits(0);
    assert!(
        scene
            .read(CODEX)
            .contains(&scene.fill("<home>/bin/mcptend"))
    );
}

#[test]
fn what_is_shared_remote_or_broken_is_not_wrapped() {
    let scene = scene("cursor", ENTRY)
        .server("sys.exit('no database')")
        .ready();
    scene
        .run("wrap notes --yes")
        .exits(2)
        .says("no database")
        .says("Nothing was changed");

    let scene = Scene::new()
        .file(".mcp.json", &servers(&format!(r#""notes": {ENTRY}, "far": {{"type": "http", "url": "http://127.0.0.1:<free-port>"}}"#)))
        .server("count_start(); serve()")
        .ready();
    scene
        .run("wrap far --yes")
        .exits(1)
        .says("only a server on stdio");
    scene.run("wrap notes --yes").exits(1).says("--project");
    assert!(!scene.read(".mcp.json").contains(MCPTEND));
    scene
        .run("wrap notes --project --yes")
        .exits(0)
        .says("not tried");
    assert_eq!(scene.starts(), 0);
    scene.run("trust").says("run --name notes");
}

#[test]
fn junk_and_unread_stderr_offer_the_wrapper_for_review() {
    for (code, server) in [
        (
            "stderr-not-read",
            "sys.stderr.write('indexing\\n' * 30000); serve()",
        ),
        ("probe-non-json-stdout", "print('ready', end=''); serve()"),
    ] {
        let scene = scene("gemini", ENTRY).server(server).ready();
        let report = scene.json("doctor");
        let mut findings = report["findings"].as_array().unwrap().iter();
        let finding = findings.find(|finding| finding["code"] == code).unwrap();
        assert_eq!(finding["fix"]["grade"], "review");
        scene.run("fix --yes").exits(2).says("Nothing was changed");
        scene.run(&format!("fix --yes --rule {code}")).exits(0);
        assert_eq!(codes(&scene, "doctor"), [""; 0]);
    }
}

#[test]
fn a_fault_is_diagnosed_and_cured_as_it_would_be_unwrapped() {
    let needs_region = "os.getenv('NOTES_REGION') or sys.exit('NOTES_REGION is not set'); serve()";
    for (command_line, server) in [
        (r#""notes-mcp""#, "serve()"),
        (r#""<python>", "<home>/gone.py""#, "serve()"),
        (r#""<python> <server>""#, "serve()"),
        (r#""~/notes/server.py""#, "serve()"),
        (r#""<server>""#, needs_region),
        (r#""<server>""#, "import left_pad"),
        (
            r#""<server>""#,
            "print('Error: NOTES_KEY is required'); sys.exit(1)",
        ),
        (r#""<server>""#, "serve(flush=False)"),
        (
            r#""<server>""#,
            "print('Password: ', end='', flush=True); time.sleep(60)",
        ),
    ] {
        let is_silent = server.contains("flush");
        let (command, args) = command_line.split_once(", ").unwrap_or((command_line, ""));
        let [bare, wrapped] = [
            format!(r#"{{"command": {command}, "args": [{args}]}}"#),
            format!(r#"{{"command": "{MCPTEND}", "args": ["run", "--", {command_line}]}}"#),
        ]
        .map(|entry| {
            let scene = scene("codex", &entry)
                .server(server)
                .env("NOTES_REGION", "eu")
                .ready();
            let found = codes(&scene, "doctor --timeout 2 --no-experiments");
            let is_cured = !is_silent && scene.run("fix --yes").code == 0;
            assert_eq!(scene.read(CODEX).contains(MCPTEND), entry.contains(MCPTEND));
            (found, is_cured)
        });
        assert!(!bare.0.is_empty());
        assert_eq!(wrapped, bare, "{command_line}: {server}");
    }
}

#[test]
fn a_wrapper_that_has_moved_is_found_again() {
    let scene = scene(
        "cursor",
        r#"{"command": "/gone/mcptend", "args": ["run", "--", "<server>"]}"#,
    )
    .ready();
    scene.run("fix --yes").exits(0).says("wrapper-not-found");
    assert!(scene.read(CURSOR).contains(MCPTEND));
}

#[test]
fn comparing_and_copying_see_the_server_behind_the_wrapper() {
    let scene = scene("cursor", ENTRY).and("gemini", ENTRY).ready();
    scene.run("wrap notes --agent cursor --yes").exits(0);
    assert_eq!(codes(&scene, "check"), [""; 0]);
    scene.run("show notes").says("≠ wrapper");

    scene
        .run("copy notes --from cursor --to codex --yes")
        .exits(0);
    assert!(scene.read(CODEX).contains(r#""--agent", "codex", "--""#));
    scene
        .run("copy notes --from cursor --to claude-code --project --yes")
        .says("the wrapper is left out");
    assert!(!scene.read(".mcp.json").contains(MCPTEND));
}

#[cfg(target_os = "linux")]
#[test]
fn a_secret_that_cannot_be_fetched_is_the_cause() {
    let args = r#"["run", "--secret", "NOTES_TOKEN", "--", "<server>"]"#;
    let scene = scene(
        "claude-code",
        &format!(r#"{{"command": "{MCPTEND}", "args": {args}}}"#),
    )
    .env("DBUS_SESSION_BUS_ADDRESS", "unix:path=<home>/no-bus")
    .ready();
    assert_eq!(codes(&scene, "doctor"), ["secret-unavailable"]);
}
