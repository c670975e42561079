use std::path::{Path, PathBuf};

use mcptend_config::Entry;

use crate::changes::rewrite;
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Machine, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "store-python-stub",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "On Windows the command leads to the placeholder that offers Python in the Microsoft Store.",
    why: "The placeholder is on every `PATH`, often ahead of a real Python. It prints a line and quits.",
    example: r"C:\Users\me\AppData\Local\Microsoft\WindowsApps\python3.exe",
    cure: "Name a real Python, or install one. The placeholder is switched off in Settings, under App execution aliases.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    Vec::from_iter(
        Invocation::of(entry)
            .filter(Invocation::is_python)
            .and_then(|invocation| inspect(machine, entry, &invocation)),
    )
}

fn inspect(machine: &dyn Machine, entry: &Entry, invocation: &Invocation<'_>) -> Option<Note> {
    let (process, inner) = (invocation.process, invocation.behind_cmd());
    let command = inner.map_or(&process.command, |_| &process.args[1]);
    let stub = machine
        .find_program(command, &process.env, &process.cwd)
        .found()
        .filter(|program| is_stub(machine, program))?;
    let folders = process
        .env
        .get("PATH")
        .unwrap_or_default()
        .split(';')
        .map(|folder| process.cwd.join(folder));
    let mut pythons =
        folders.flat_map(|folder| ["python.exe", "py.exe"].map(|name| folder.join(name)));
    let written = inner.or(entry.spec.command.as_ref())?;
    let message = format!(
        "{} is the Microsoft Store's placeholder, and no Python",
        stub.display()
    );
    let note = match pythons.find(|python| machine.is_file(python) && !is_stub(machine, python)) {
        Some(python) => RULE
            .note(message, format!("write {}", python.display()))
            .trying(vec![rewrite(written, python.to_string_lossy())])
            .safe(),
        None => RULE.note(message, "install Python"),
    };
    Some(note.at(written.place.span).local())
}

/// A Python from the Store has the same name there, and a folder of its own beside it.
fn is_stub(machine: &dyn Machine, program: &Path) -> bool {
    let is_of_python = |found: &PathBuf| {
        found
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .starts_with("PythonSoftwareFoundation.")
    };
    let folder = program
        .parent()
        .filter(|folder| folder.ends_with("Microsoft/WindowsApps"));
    folder
        .and_then(|folder| machine.list_folder(folder))
        .is_some_and(|beside| !beside.iter().any(is_of_python))
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::rules::platform::on_windows;

    #[test]
    fn the_placeholder_is_told_from_the_stores_real_python() {
        let scene = || {
            on_windows(
                "codex",
                r#"{"command": "python3"}"#,
                "Microsoft/WindowsApps",
                &["python3.exe", "python.exe"],
            )
        };
        scene().check().finds(RULE.code, "install Python");
        scene()
            .env("Path", "<home>/Microsoft/WindowsApps;<home>/Python")
            .file("~/Python/python.exe", "\0")
            .check()
            .finds(RULE.code, "/Python/python.exe");
        scene()
            .file(
                "~/Microsoft/WindowsApps/PythonSoftwareFoundation.Python.3.13_x/python.exe",
                "\0",
            )
            .check()
            .is_quiet();
    }
}
