//! Every output for one home, whole. `INSTA_UPDATE=always` accepts a change.

use mcptend_testkit::{Scene, scene};
use serde_json::Value as Json;

use crate::Mcptend;

// No line that a finding or a fix points into holds a path, whose length would move the column.
const CODEX: &str = r#"{"command": "<server>", "startup_timeout_sec": 20}"#;
const CURSOR: &str = r#"{
  "mcpServers": {
    "notes": {"command": "<server>"},
    "git": {
      "command": "<home>/notes/git.py",
      "env": {"GIT_API_KEY": "made-up-4f9a77"}
    },
    "tracker": {"url": "<url>"},
    "crashing": {
      "command": "<home>/notes/crash.py"
    },
    "missing": {"command": "no-such-program", "args": ["--verbose"]},
    "resting": {"command": "<server>", "disabled": true}
  }
}
"#;
const SERVER: &str = "#!<python> -B\nfrom scripted import *\n";

/// Each state, a proven cause, a cause in the config, a fault of a file, and advice.
fn home() -> Scene {
    scene("codex", CODEX)
        .server("os.environ.get('NOTES_REGION') or sys.exit('NOTES_REGION is not set'); serve()")
        .env("NOTES_REGION", "north")
        .http("serve_http(oauth='whole')")
        .file("~/notes/git.py", &format!("{SERVER}serve()"))
        .file(
            "~/notes/crash.py",
            &format!("{SERVER}sys.exit('Error: the index is damaged')"),
        )
        .file("~/.cursor/mcp.json", CURSOR)
        .file(
            "~/.gemini/settings.json",
            "{\n  \"mcpServers\": {}\n  \"theme\": \"dark\"\n}\n",
        )
        .ready()
}

/// Leaves out what differs from run to run.
fn assert_snapshot(scene: &Scene, name: &str, text: &str) {
    let root = scene.home().parent().unwrap().display().to_string();
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (pattern, replacement) in [
        (r"127\.0\.0\.1:\d+", "127.0.0.1:[port]"),
        (r"\d+\.\d s", "[time] s"),
        (
            r#""(seconds|pid|byte_offset|byteOffset)": [\d.]+"#,
            r#""$1": "[number]""#,
        ),
        (r#""mcptend/v1": "\w+"#, r#""mcptend/v1": "[digest]"#),
        (r"\d{4}-\d\d-\d\d[T ][\d:.]+Z?", "[moment]"),
        (r"since (\w+ )?\d\d:\d\d", "since [moment]"),
        (
            r"(?m)^(mcptend_\w*(start|timestamp)_seconds\S*) .*",
            "$1 [number]",
        ),
    ] {
        settings.add_filter(pattern, replacement);
    }
    settings.bind(|| insta::assert_snapshot!(name, text.replace(&root, "[root]")));
}

/// The order of an object's keys is no part of a format.
fn sorted(text: &str) -> String {
    let mut json: Json = serde_json::from_str(text).unwrap();
    json.sort_all_objects();
    serde_json::to_string_pretty(&json).unwrap()
}

#[test]
fn the_reports() {
    let scene = home();
    for (name, line) in [
        ("check", "check"),
        ("doctor", "doctor"),
        ("list", "list"),
        ("fix", "fix --dry-run"),
    ] {
        assert_snapshot(&scene, name, &scene.run(line).text);
    }
    for format in ["json", "sarif"] {
        let report = scene.run(&format!("doctor --format {format}")).text;
        assert_snapshot(&scene, &format!("doctor-{format}"), &sorted(&report));
    }
}

#[test]
fn the_status() {
    let scene = home();
    scene.run("watch --once");
    for format in ["text", "line", "waybar", "swiftbar", "prometheus"] {
        let status = scene.run(&format!("status --format {format}")).text;
        assert_snapshot(&scene, &format!("status-{format}"), &status);
    }
    assert_snapshot(
        &scene,
        "status-json",
        &sorted(&scene.run("status --format json").text),
    );
    assert_snapshot(
        &scene,
        "status-file",
        &scene.read("~/.local/state/mcptend/status.md"),
    );
}
