//! An interpreter's script that does not exist.

use std::path::{Path, PathBuf};

use mcptend_config::profile::Scope;
use mcptend_model::{Kind, Severity};

use super::{
    build_advice, counting_from, foreign_path, is_missing_from_project, lies_under_ignored_cwd,
    meant_path,
};
use crate::changes::rewrite;
use crate::invocation::{BUILD_FOLDERS, Invocation};
use crate::pattern::pattern;
use crate::rule::Check;
use crate::twins::{at_other_depth, twin_path};
use crate::{Evidence, Machine, Note, Rule};

pub static RULE: Rule = Rule {
    code: "script-not-found",
    title: "the script does not exist",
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
    inspect(evidence).into_iter().collect()
}

fn inspect(evidence: &Evidence<'_>) -> Option<Note> {
    let Evidence { entry, machine } = *evidence;
    let invocation = Invocation::of(entry)?;
    let (index, script) = invocation.script()?;
    let cwd = &invocation.process.cwd;
    let path = cwd.join(script);
    if !machine.is_dir(cwd) || machine.exists(&path) || lies_under_ignored_cwd(evidence, script) {
        return None;
    }
    let written = invocation.written(index);
    if let Some(written) = written
        && let Some(note) = foreign_path(evidence, &RULE, "script", written)
    {
        return Some(note.local());
    }

    let from = counting_from(script, cwd);
    let message = format!("the script {script} does not exist{from}");
    let found = meant_path(evidence, script)
        .or_else(|| in_other_build_folder(machine, &path))
        .or_else(|| in_build_folder(machine, &path))
        .or_else(|| {
            twin_path(machine, &path)
                .filter(|twin| twin.extension().is_none_or(|ending| ending != "ts"))
        })
        .or_else(|| at_other_depth(machine, &path));
    let mut note = match found.zip(written) {
        Some((found, written)) => RULE
            .note(message, format!("write {}", found.display()))
            .trying(rewrite(written, found.to_string_lossy()))
            .safe(),
        None => note_without_edit(evidence, message, script, &path),
    };
    note.is_local = !is_missing_from_project(evidence, &path);
    Some(note.at(invocation.span(index)))
}

fn note_without_edit(
    evidence: &Evidence<'_>,
    message: String,
    script: &str,
    missing: &Path,
) -> Note {
    // A project's own file may well mean a path inside the project.
    let is_shared = evidence.entry.layer.scope == Scope::Project;
    let usual = if Path::new(script).is_relative() && !is_shared {
        "write its full path"
    } else {
        "correct the path"
    };
    let hint = match pattern!(r"\{\{\w+\}\}|%\w+%").find(&message) {
        Some(placeholder) => format!(
            "{} is not expanded: write the full path",
            placeholder.as_str()
        ),
        None => build_advice(evidence.machine, missing).unwrap_or(usual.into()),
    };
    let note = RULE.note(message, hint);
    // A project's build output is absent from a fresh clone, such as one in CI.
    if is_shared {
        return note.graded(Severity::Warning);
    }
    note
}

/// Finds `build/index.js` for a missing `dist/index.js`.
fn in_other_build_folder(machine: &dyn Machine, missing: &Path) -> Option<PathBuf> {
    let folder = missing.parent()?;
    let file = missing.file_name()?;
    if !BUILD_FOLDERS.iter().any(|name| folder.ends_with(name)) {
        return None;
    }
    BUILD_FOLDERS
        .iter()
        .map(|name| folder.with_file_name(name).join(file))
        .find(|path| machine.is_file(path))
}

/// Finds `dist/server/index.js` for a missing `server/index.js`, where only its source lies.
fn in_build_folder(machine: &dyn Machine, missing: &Path) -> Option<PathBuf> {
    missing.ancestors().skip(1).take(3).find_map(|project| {
        let rest = missing.strip_prefix(project).ok()?;
        let mut built = BUILD_FOLDERS
            .iter()
            .map(|name| project.join(name).join(rest));
        built.find(|path| machine.is_file(path))
    })
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;
    use crate::testing::{machine, notes, only_note};

    #[test]
    fn a_script_with_nearly_that_path_may_be_another_server() {
        let report = scene(
            "cursor",
            r#"{"command": "<python>", "args": ["<home>/nodes/server.py"]}"#,
        )
        .server("count_start(); serve()")
        .doctor()
        .finds(RULE.code, "notes/server.py");
        assert_eq!(report.starts(), 0);
        report.is_cured_on_review(RULE.code);
    }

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

    #[test]
    fn a_manifest_with_a_build_step_explains_a_missing_script() {
        let entry = r#"{"command": "node", "args": ["/srv/notes/dist/index.js"]}"#;
        assert_eq!(only_note(&RULE, &machine(), entry).hint, "correct the path");

        let machine = machine().file(
            "/srv/notes/package.json",
            r#"{"scripts": {"build": "tsc"}}"#,
        );
        let note = only_note(&RULE, &machine, entry);
        assert!(note.hint.ends_with("npm run build` in /srv/notes"));

        let machine = machine.file("/srv/notes/dist/index.js", "");
        assert!(notes(&RULE, &machine, entry).is_empty());
    }
}
