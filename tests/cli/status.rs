//! The status file and its renderings.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use mcptend_testkit::{Scene, scene};

use crate::{ENTRY, Mcptend, STORE, servers};

const FORMATS: [&str; 7] = [
    "text",
    "json",
    "markdown",
    "line",
    "waybar",
    "swiftbar",
    "prometheus",
];

#[test]
fn no_value_of_a_variable_or_header_is_stored_or_printed() {
    let entries = r#""local": {"command": "<server>", "args": ["-e", "mode=quince", "--env=A=medlar", "-eB=sloe", "-HX-Lot: rowan", "--header", "X-Org: damson", "${env:SITE}", "north-7"], "env": {"REGION": "north-7", "ROOT": "/srv/plums", "N": "42"}},
        "remote": {"url": "<url>", "headers": {"X-Team": "apricot"}}"#;
    let scene = Scene::new()
        .file("~/.cursor/mcp.json", &servers(entries))
        .server("sys.exit('no luck in {REGION} under {ROOT} with N={N}'.format(**os.environ))")
        .env("SITE", "greengage")
        .http("serve_http(needs={'X-Team': 'other'})")
        .ready();
    let mut texts = vec![scene.run("watch --once").text];
    texts.extend(FORMATS.map(|format| {
        scene
            .run(&format!("status --format {format}"))
            .exits(0)
            .text
    }));
    for file in std::fs::read_dir(scene.path(STORE))
        .unwrap()
        .map(|file| file.unwrap().path())
    {
        assert_eq!(
            file.metadata().unwrap().permissions().mode() & 0o777,
            0o600,
            "{file:?}"
        );
        texts.push(std::fs::read_to_string(file).unwrap());
    }
    let all = texts.concat();
    assert!(
        ["no luck in", "REGION", "X-Team"]
            .iter()
            .all(|name| all.contains(name)),
        "{all}"
    );
    for value in [
        "north-7",
        "plums",
        "N=42",
        "apricot",
        "quince",
        "medlar",
        "sloe",
        "rowan",
        "damson",
        "greengage",
    ] {
        assert_eq!(all.lines().find(|line| line.contains(value)), None);
    }
}

#[test]
fn a_command_that_waits_for_trust_is_shown_whole() {
    let scene = Scene::new()
        .file(
            ".mcp.json",
            &servers(r#""a": {"command": "sh", "args": ["-c", "X=$(touch) ran"]}"#),
        )
        .ready();
    scene.run("watch --once");
    assert_eq!(
        scene.json("status")["servers"][0]["entries"][0]["target"],
        "sh -c X=$(touch) ran"
    );
}

#[test]
fn missing_and_damaged_results_are_labelled_in_every_format() {
    let scene = Scene::new().ready();
    let labels = [
        "not running",
        "no-results",
        "not running",
        "no results",
        "no results",
        "no results",
        "results_stale 1",
    ];
    for (format, label) in FORMATS.iter().zip(labels) {
        scene
            .run(&format!("status --format {format}"))
            .says(label)
            .exits(0);
    }
    scene.write(&format!("{STORE}/status.json"), "\0\0\0");
    scene.run("status").says("status.json is damaged").exits(1);
    scene
        .run("status --format waybar")
        .says("status.json is damaged")
        .exits(0);
}

#[test]
#[ignore = "needs promtool"]
fn promtool_accepts_the_metrics_and_the_alerts_fire_on_them() {
    let odd = servers(r#""a\"b\\c\n": {"command": "/gone"}"#);
    let scene = scene("codex", ENTRY)
        .file("~/.cursor/mcp.json", &odd)
        .file("~/.claude.json", "{")
        .ready();
    scene.run("watch --once").exits(2);
    let metrics = scene
        .run("status --format prometheus")
        .says(r#"server="notes",agent="codex",file="~/.codex/config.toml",state="fine"} 1"#)
        .text;
    scene.write("metrics", &metrics);
    let rules = Path::new(env!("CARGO_MANIFEST_DIR")).join("contrib/prometheus");
    for arguments in [
        &["check", "metrics"][..],
        &["test", "rules", "alerts.test.yml"],
    ] {
        let input = std::fs::File::open(scene.path("metrics")).unwrap();
        let output = Command::new("promtool")
            .args(arguments)
            .current_dir(&rules)
            .stdin(input)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
        );
    }
    let alerts = std::fs::read_to_string(rules.join("alerts.yml")).unwrap();
    for name in alerts
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| word.starts_with("mcptend_"))
    {
        assert!(
            metrics.contains(&format!("\n{name}")),
            "{name} is not among the metrics"
        );
    }
}
