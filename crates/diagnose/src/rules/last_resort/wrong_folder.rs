use std::path::{Path, PathBuf};

use mcptend_probe::Failure;

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight, changes};

pub static RULE: Rule = Rule {
    code: "wrong-folder",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server works only when it starts in a particular folder.",
    why: "It reads a file by a relative path. Claude Desktop starts servers in `/`, Cursor in your home, and \
        terminal agents wherever you are.",
    example: r#"open("config.json")"#,
    cure: "Set `cwd`, or where the agent has none, start the server through a shell that changes folder.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let machine = attempt.machine;
    let entry = attempt.entry;
    let Some(invocation) = Invocation::of(entry)
        .filter(|_| matches!(failure, Failure::Exited(_) | Failure::Refused(_)))
    else {
        return Vec::new();
    };
    let process = invocation.process;
    let is_own_code = |path: &PathBuf| {
        machine.is_file(path) && path.parent().is_some_and(|folder| !folder.ends_with("bin"))
    };
    let script = process
        .args
        .iter()
        .chain([&process.command])
        .map(|word| process.cwd.join(word))
        .find(is_own_code);
    let is_project = |folder: &&Path| {
        ["package.json", "pyproject.toml", ".env"]
            .iter()
            .any(|name| machine.exists(&folder.join(name)))
    };
    let beside = script.as_deref().and_then(Path::parent);
    let project = beside.and_then(|folder| folder.ancestors().take(3).find(is_project));
    let mut folders: Vec<&Path> = [project, beside]
        .into_iter()
        .flatten()
        .filter(|folder| *folder != process.cwd)
        .collect();
    folders.dedup();
    let note = |folder: &Path| {
        let (hint, edits) = changes::start_in(entry, folder);
        let message = format!(
            "it works only in its working directory {}, and {} starts it in {}{}",
            folder.display(),
            attempt.agent(),
            process.cwd.display(),
            attempt.quote()
        );
        RULE.note(message, hint)
            .trying(edits)
            .safe()
            .weighing(Weight::Guess)
    };
    folders.into_iter().map(note).collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_scripts_own_folder_is_tried_with_or_without_a_cwd_field() {
        for agent in ["codex", "claude-desktop"] {
            scene(agent, r#"{"command": "<server>"}"#)
                .file("~/notes/notes.db", "")
                .server("open('notes.db'); serve()")
                .doctor()
                .finds(RULE.code, "/notes, and")
                .is_proven()
                .is_cured_by_fix();
        }
    }
}
