//! Whether an agent is installed, and in which release.

use mcptend_testkit::scene;
use serde_json::json;

use crate::{ENTRY, Mcptend, each};

#[test]
fn clines_command_line_is_checked_only_where_it_is_installed() {
    let scene = scene("cline", ENTRY)
        .env("PATH", "<home>/bin:/usr/bin:/bin")
        .ready();
    assert_eq!(each(&scene.json("doctor")["probes"], "agent"), ["cline"]);
    assert_eq!(scene.states("doctor --agent cline-cli"), ["fine"]);
    scene.write("~/bin/cline", "#!/bin/sh\n");
    assert_eq!(
        each(&scene.json("doctor")["probes"], "agent"),
        ["cline", "cline-cli"]
    );
}

#[test]
fn a_release_that_is_newer_than_the_tested_one_is_pointed_out() {
    let package = "~/lib/node_modules/@qwen-code/qwen-code";
    let scene = scene("qwen", ENTRY)
        .file(
            &format!("{package}/bin/cli.js"),
            "#!/bin/sh\ntouch ~/started\n",
        )
        .shell(&format!(
            "mkdir ~/bin && ln -s {package}/bin/cli.js ~/bin/qwen"
        ))
        .env("PATH", "<home>/bin:/usr/bin:/bin")
        .ready();
    let install = |version: &str| {
        let manifest = json!({"name": "@qwen-code/qwen-code", "version": version});
        scene.write(&format!("{package}/package.json"), &manifest.to_string());
    };
    install("0.9.0");
    scene.run("show notes").says("tested on").omits("newer");
    install("99.1.0");
    scene.run("show notes").says("your 99.1.0 is newer");
    scene.run("check -v").says("your 99.1.0 is newer");
    assert!(!scene.path("~/started").exists());
}
