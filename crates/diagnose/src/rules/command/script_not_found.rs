use std::path::{Path, PathBuf};

use mcptend_config::Entry;

use super::{
    build_advice, foreign_path, is_missing_from_project, lies_under_ignored_cwd, meant_path,
};
use crate::changes::rewrite;
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Machine, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "script-not-found",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The script that an interpreter is told to run does not exist.",
    why: "The project was moved or never built, or the path is relative to a folder that the agent does not start \
        in.",
    example: r#""command": "node", "args": ["/home/me/notes/dist/index.js"]"#,
    cure: "Build the project, or correct the path.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    Vec::from_iter(
        Invocation::of(entry).and_then(|invocation| inspect(machine, entry, &invocation)),
    )
}

fn inspect(machine: &dyn Machine, entry: &Entry, invocation: &Invocation<'_>) -> Option<Note> {
    let (cwd, (index, script)) = (&invocation.process.cwd, invocation.script()?);
    let path = Some(cwd.join(script)).filter(|path| {
        machine.is_dir(cwd)
            && !machine.exists(path)
            && !lies_under_ignored_cwd(machine, entry, script)
    })?;
    let from = if Path::new(script).is_relative() {
        format!(", counting from {}", cwd.display())
    } else {
        String::new()
    };
    let note = |hint| {
        RULE.note(format!("the script {script} does not exist{from}"), hint)
            .at(invocation.span(index))
    };
    if let Some(note) = invocation
        .written(index)
        .and_then(|written| foreign_path(machine, entry, &RULE, "script", written))
    {
        return Some(note.local());
    }
    let note = match meant_path(machine, entry, script)
        .or_else(|| in_other_build_folder(machine, &path))
        .zip(invocation.written(index))
    {
        Some((found, written)) => note(format!("write {}", found.display()))
            .trying(vec![rewrite(written, found.to_string_lossy())])
            .safe(),
        // A project's build output is absent from a fresh clone, such as one in CI.
        None if entry.layer.scope == mcptend_config::profile::Scope::Project => {
            note(build_advice(machine, &path).unwrap_or("correct the path".into()))
                .graded(Severity::Warning)
        }
        None => note(build_advice(machine, &path).unwrap_or("correct the path".into())),
    };
    Some(Note {
        is_local: !is_missing_from_project(machine, entry, &path),
        ..note
    })
}

/// Projects differ in what they call the folder of their built files.
fn in_other_build_folder(machine: &dyn Machine, missing: &Path) -> Option<PathBuf> {
    let names = ["dist", "build", "out", "lib"];
    let folder = missing
        .parent()
        .filter(|folder| names.iter().any(|name| folder.ends_with(name)))?;
    let file = missing.file_name()?;
    names
        .iter()
        .map(|name| folder.with_file_name(name).join(file))
        .find(|path| machine.is_file(path))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_built_script_is_found_in_another_folder() {
        scene(
            "cursor",
            r#"{"command": "sh", "args": ["<home>/app/build/start.sh"]}"#,
        )
        .file("~/app/dist/start.sh", "exec <server>")
        .doctor()
        .finds(RULE.code, "dist/start.sh")
        .is_cured_by_fix();
    }

    #[test]
    fn an_unbuilt_project_is_told_from_a_wrong_folder() {
        scene(
            "cursor",
            r#"{"command": "<python>", "args": ["<home>/app/dist/index.js"]}"#,
        )
        .file("~/app/package.json", r#"{"scripts": {"build": "tsc"}}"#)
        .check()
        .finds(RULE.code, "npm run build");
        scene(
            "codex",
            r#"{"command": "<python>", "args": ["-u", "notes/server.py"]}"#,
        )
        .doctor()
        .finds(RULE.code, "counting from")
        .is_cured_on_review(RULE.code);
        scene(
            "codex",
            r#"{"command": "<python>", "args": ["-m", "notes.py"]}"#,
        )
        .check()
        .is_quiet();
    }
}
