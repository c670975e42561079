//! Runs one rule against a [`MemoryMachine`], for tests that write no file and start no process.

use std::path::Path;
use std::sync::Arc;

use mcptend_config::{Disk, Document, Format, Host, Inventory, Permits, Profile};
use mcptend_launch::{Platform, Variables};
use mcptend_probe::{Failure, Observation};
use mcptend_process::Exit;

use crate::attempt::Attempt;
use crate::evidence::Evidence;
use crate::machine::MemoryMachine;
use crate::rule::{Check, Note, Rule};
use crate::run::of_failure;

const HOME: &str = "/home/someone";
const PROJECT: &str = "/home/someone/project";

/// A machine that has nothing but the folder in which servers start, `/home/someone/project`.
pub(crate) fn machine() -> MemoryMachine {
    MemoryMachine::default().folder(PROJECT)
}

/// What `rule` says about an entry of Claude Code, given as JSON. The terminal's `PATH` is `/usr/bin`.
pub(crate) fn notes(rule: &Rule, machine: &MemoryMachine, entry: &str) -> Vec<Note> {
    let (Check::Entry(check) | Check::Written(check)) = rule.check else {
        panic!("{} is no rule about an entry", rule.code);
    };
    let inventory = inventory_with(entry);
    let entry = inventory.entries().next().expect("the entry is valid JSON");
    check(&Evidence { entry, machine })
}

/// As [`notes`], for a rule that must make exactly one.
#[track_caller]
pub(crate) fn only_note(rule: &Rule, machine: &MemoryMachine, entry: &str) -> Note {
    let mut found = notes(rule, machine, entry);
    assert_eq!(found.len(), 1, "the number of notes on {entry}");
    found.remove(0)
}

/// The code and the message of each explanation for a server that prints this and quits.
pub(crate) fn explanations(stderr: &str) -> Vec<(&'static str, String)> {
    let inventory = inventory_with(
        r#"{"command": "notes", "args": ["--zone", "north"], "env": {"NOTES_KEY": "x"}}"#,
    );
    let entry = inventory.entries().next().expect("the entry is valid JSON");
    let failure = Failure::Exited(Exit::Code(1));
    let mut seen = Observation {
        failure: Some(failure.clone()),
        ..Observation::default()
    };
    seen.stderr.text = stderr.into();
    let machine = machine();
    let notes = of_failure(&Attempt::new(&machine, entry, &seen, &[]), &failure);
    notes
        .into_iter()
        .map(|note| (note.rule.code, note.message))
        .collect()
}

fn inventory_with(entry: &str) -> Inventory {
    let host = Arc::new(Host {
        platform: Platform::Linux,
        home: HOME.into(),
        cwd: PROJECT.into(),
        projects: Vec::new(),
        env: Variables::on(Platform::Linux, [("HOME", HOME), ("PATH", "/usr/bin")]),
        login_path: None,
    });
    let path = Path::new(PROJECT).join(".mcp.json");
    let text = format!(r#"{{"mcpServers": {{"notes": {entry}}}}}"#);
    let document = Document::parse(&path, Format::of(&path), text);
    let disk = Disk::default().with(Arc::new(document));
    let permits = Permits {
        named: vec![path],
        ..Permits::default()
    };
    Inventory::discover(
        &host,
        permits,
        Profile::named("claude-code").as_slice(),
        &disk,
    )
}
