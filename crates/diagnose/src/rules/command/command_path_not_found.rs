//! A command that is a path to nothing.

use std::path::{Path, PathBuf};

use mcptend_config::Written;
use mcptend_launch::Process;
use mcptend_model::{Kind, Severity};

use super::{
    build_advice, counting_from, foreign_path, is_missing_from_project, is_path,
    lies_under_ignored_cwd, meant_path, missing_command,
};
use crate::changes::rewrite;
use crate::invocation::{find_elsewhere, is_launcher, program_name};
use crate::rule::Check;
use crate::twins::{at_other_depth, twin_path};
use crate::{Evidence, Note, Rule};

pub static RULE: Rule = Rule {
    code: "command-path-not-found",
    title: "the command's path leads nowhere",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The command is a path that leads nowhere.",
    why: "The program was moved, upgraded or never built, or the path is relative to a folder that the agent does \
        not start in.",
    example: r#""command": "/home/me/.nvm/versions/node/v18.0.0/bin/npx""#,
    cure: "Correct the path.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    inspect(evidence).into_iter().collect()
}

fn inspect(evidence: &Evidence<'_>) -> Option<Note> {
    let (written, process) = missing_command(evidence)?;
    let command = &process.command;
    if !is_path(command) || lies_under_ignored_cwd(evidence, command) {
        return None;
    }
    let (_, folder) = process.searched();
    let path = folder.join(command);
    let mut note = explain(evidence, written, process, &path).at(written.place.span);
    note.is_local = !is_missing_from_project(evidence, &path) || command.contains('\\');
    Some(note)
}

fn explain(evidence: &Evidence<'_>, written: &Written, process: &Process, path: &Path) -> Note {
    let command = &process.command;
    if command.contains("://") {
        let hint = "give it as the entry's URL, or go through a bridge such as mcp-remote";
        return RULE.note("the command is a URL, and no program", hint);
    }
    if command.starts_with('@') {
        let message =
            format!("the command {command} is the name of an npm package, and no program");
        return RULE.note(
            message,
            "make the command npx, with -y and the package as its arguments",
        );
    }
    let from = counting_from(command, process.searched().1);
    let message = format!("the command {command} does not exist{from}");
    // The agent may look from its own folder, and not from the entry's.
    let in_cwd = evidence
        .machine
        .find_program(command, &process.env, &process.cwd);
    let found = in_cwd
        .found()
        .or_else(|| meant_path(evidence, command))
        .or_else(|| {
            // A launcher holds no server of its own, so any other of its name will do.
            namesake(evidence, command, is_launcher)
        });
    if let Some(found) = found {
        let hint = format!("make the command {}", found.display());
        let edit = rewrite(written, found.to_string_lossy());
        return RULE.note(message, hint).trying(edit).safe();
    }
    if let Some(note) = foreign_path(evidence, &RULE, "command", written) {
        return note;
    }
    if let Some(twin) =
        twin_path(evidence.machine, path).or_else(|| at_other_depth(evidence.machine, path))
    {
        let hint = format!("did you mean {}?", twin.display());
        return RULE
            .note(message, hint)
            .trying(rewrite(written, twin.to_string_lossy()));
    }
    if let Some(hint) = build_advice(evidence.machine, path) {
        return RULE.note(message, hint);
    }
    if let Some(namesake) = namesake(evidence, command, names_one_server) {
        let hint = format!("if it is the same server, use {}", namesake.display());
        return RULE
            .note(message, hint)
            .trying(rewrite(written, namesake.to_string_lossy()));
    }
    RULE.note(message, "correct the path, or install the server again")
}

/// An installed program of the command's name, if that name tells enough.
fn namesake(
    evidence: &Evidence<'_>,
    command: &str,
    is_telling: fn(&str) -> bool,
) -> Option<PathBuf> {
    let name = program_name(command);
    if !is_telling(&name) {
        return None;
    }
    find_elsewhere(evidence.machine, evidence.entry, &name)
}

/// Any program may be called `server`.
fn names_one_server(name: &str) -> bool {
    name != "mcp" && name.contains("mcp")
}

#[cfg(test)]
mod tests {
    use mcptend_launch::Platform;
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_relative_path_counts_from_the_agents_folder() {
        scene("claude-desktop", r#"{"command": "notes/server.py"}"#)
            .doctor()
            .finds(RULE.code, "counting from /")
            .is_cured_on_review(RULE.code);
        scene(
            "codex",
            r#"{"command": "./notes/server.py", "cwd": "<home>"}"#,
        )
        .check()
        .is_quiet();
    }

    #[test]
    fn another_systems_path_is_named_as_such() {
        scene("codex", r#"{"command": "C:\\tools\\notes.exe"}"#)
            .check()
            .finds(RULE.code, "is a path of Windows");
        scene("codex", r#"{"command": "/home/me/notes"}"#)
            .on(Platform::Windows)
            .check()
            .finds(RULE.code, "inside WSL");
        scene(
            "codex",
            r#"{"command": "notes\\server.py", "cwd": "<home>"}"#,
        )
        .doctor()
        .finds(RULE.code, "backslashes")
        .is_cured_by_fix();
    }

    #[test]
    fn a_server_that_is_installed_elsewhere_is_offered_for_review() {
        let moved = |name: &str| {
            scene("codex", &format!(r#"{{"command": "/gone/bin/{name}"}}"#))
                .file(
                    &format!("~/.local/bin/{name}"),
                    "#!/bin/sh\nexec <server>\n",
                )
                .doctor()
        };
        moved("notes-mcp")
            .finds(RULE.code, "if it is the same server")
            .is_cured_on_review(RULE.code);
        moved("server").finds(RULE.code, "correct the path");
    }

    #[test]
    fn a_url_or_a_package_is_no_path() {
        for (command, says) in [
            ("https://notes.example/mcp", "is a URL"),
            ("@acme/notes", "npx"),
        ] {
            scene("codex", &format!(r#"{{"command": "{command}"}}"#))
                .check()
                .finds(RULE.code, says);
        }
    }
}
