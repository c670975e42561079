//! `add --registry`, against a stand-in on loopback.

use mcptend_testkit::Scene;

use crate::Mcptend;

const SETTINGS: &str = "~/.config/mcptend/settings.toml";
const CODEX: &str = "~/.codex/config.toml";

/// Its `npx` is the scripted server.
fn with_registry() -> Scene {
    Scene::new()
        .http(include_str!("registry.py"))
        .file(SETTINGS, "registry = 'http://127.0.0.1:<port>/'")
        .file("~/bin/npx", "#!/bin/sh\nexec <server>")
        .env("PATH", "<home>/bin:/usr/bin:/bin")
        .server("assert os.environ['NOTES_TOKEN'] == 'made-up-1234'; serve()")
}

fn add(name: &str) -> String {
    format!("add notes --to codex --yes --registry {name}")
}

#[test]
fn the_newest_version_or_the_named_one_is_pinned() {
    let scene = with_registry().env("NOTES_TOKEN", "made-up-1234").ready();
    scene
        .run(&add("example.d/notes"))
        .exits(0)
        .says("optional, with --value NAME=VALUE: NOTES_LOG");
    let expected = "[mcp_servers.notes]\ncommand = \"npx\"\nargs = [\"-y\", \"notes-mcp@2.0.0\"]\nenv_vars = [\"NOTES_TOKEN\"]\n";
    assert_eq!(scene.read(CODEX), expected);
    scene.run(&add("example.d/notes@1.0.0")).exits(0);
    assert_eq!(scene.read(CODEX), expected.replace("2.0.0", "1.0.0"));
    scene
        .run(&add("example.a/notes-old"))
        .exits(0)
        .says("which is deprecated");
}

#[test]
fn what_cannot_be_added_is_told_why() {
    let scene = with_registry().ready();
    for (name, complaint) in [
        (
            "example.d/notes",
            "it needs NOTES_TOKEN (From your account)",
        ),
        ("example.b/notes --force", "has deleted example.b/notes"),
        ("example.d/notes@3.0.0", "no version 3.0.0"),
        // The search goes through every page, and passes over what is deleted.
        (
            "notes",
            "it has example.d/notes, example.a/notes-old, example.c/more-notes\n",
        ),
        ("example.x/more-notes", "it has example.c/more-notes\n"),
        ("example.d/notes --via pypi", "offered only as npm"),
    ] {
        scene.run(&add(name)).exits(1).says(complaint);
    }
    assert_eq!(scene.read(CODEX), "");
}

#[test]
fn a_registry_that_fails_is_named_as_the_cause() {
    let scene = with_registry().ready();
    for (address, complaint) in [
        (
            "",
            "no registry is set; put its address into ~/.config/mcptend/settings.toml",
        ),
        ("ftp://127.0.0.1:<port>", "has to start with https://"),
        ("http://127.0.0.1:<free-port>", "cannot be reached"),
        ("http://127.0.0.1:<port>/down", "answers 500"),
        ("http://127.0.0.1:<port>/portal", "not JSON"),
        ("http://127.0.0.1:<port>/moved", "answers 302"),
        (
            "http://127.0.0.1:<port>/other",
            "no registry of MCP servers at that address",
        ),
    ] {
        scene.write(SETTINGS, &format!("registry = '{address}'"));
        scene.run(&add("example.d/notes")).exits(1).says(complaint);
    }
}
