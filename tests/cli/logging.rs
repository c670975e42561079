//! `-v`: the log of each step.

use mcptend_testkit::{Scene, scene};

use crate::{ENTRY, Mcptend};

fn needing_a_variable() -> Scene {
    scene("codex", ENTRY)
        .server("os.environ.get('NOTES_REGION') or sys.exit('NOTES_REGION is not set'); serve()")
        .env("NOTES_REGION", "north")
        .ready()
}

#[test]
fn the_log_shows_files_launches_messages_and_experiments() {
    needing_a_variable()
        .run("doctor -v")
        .says(".codex/config.toml (")
        .says("server{name=notes agent=codex}")
        .says("tools/list")
        .says("experiment for variable-not-passed: the server works")
        .omits("north");
}

#[test]
fn the_log_leaves_stdout_alone_and_is_silent_unless_asked_for() {
    let scene = needing_a_variable();
    let output = |line: &str| scene.mcptend(line).output().unwrap();
    let quiet = output("list");
    assert!(quiet.stderr.is_empty());
    for line in ["list -v", "-v list", "--verbose list"] {
        let verbose = output(line);
        assert_eq!(verbose.stdout, quiet.stdout, "{line}");
        assert!(!verbose.stderr.is_empty(), "{line}");
    }
    assert_eq!(output("-v").stdout, output("check").stdout);
}

#[test]
fn a_secret_in_a_url_or_a_header_stays_out_of_the_log() {
    let entry =
        r#"{"url": "<url>?api_key=made-up-7c41e9", "headers": {"X-Key": "made-up-b2d803"}}"#;
    scene("cursor", entry)
        .http("serve_http()")
        .ready()
        .run("doctor -v")
        .says("POST")
        .omits("7c41e9")
        .omits("b2d803");
}
