//! Whether the command can run as it is written.

use std::path::{Path, PathBuf};

use mcptend_config::{Entry, Written};
use mcptend_launch::{Lookup, Platform, Process};

use crate::changes::{self, rewrite};
use crate::{Machine, Note, Rule, portability};

pub(super) mod bad_interpreter;
pub(super) mod command_has_arguments;
pub(super) mod command_not_executable;
pub(super) mod command_not_found;
pub(super) mod command_not_on_path;
pub(super) mod command_path_not_found;
pub(super) mod cwd_not_directory;
pub(super) mod cwd_not_found;
pub(super) mod docker_localhost;
pub(super) mod docker_not_attached;
pub(super) mod docker_variable_not_passed;
pub(super) mod joined_argument;
pub(super) mod script_not_found;
pub(super) mod stray_quotes;
pub(super) mod tilde_not_expanded;

/// The command as written and as started, if the server's folder exists and the command leads nowhere.
fn missing_command<'a>(
    machine: &dyn Machine,
    entry: &'a Entry,
) -> Option<(&'a Written, &'a Process)> {
    let process = entry.process().filter(|process| {
        machine.lookup_entry(entry) == Some(Lookup::Missing) && machine.is_dir(&process.cwd)
    })?;
    Some((entry.spec.command.as_ref()?, process))
}

/// Where a relative path does lead, among the folders that its writer may have had in mind.
fn meant_path(machine: &dyn Machine, entry: &Entry, relative: &str) -> Option<PathBuf> {
    let folders = [
        &*entry.places.start,
        &entry.places.project,
        entry.file.path.parent()?,
        &entry.host().home,
    ];
    folders
        .iter()
        .map(|folder| folder.join(relative.trim_start_matches("./")))
        .find(|path| Path::new(relative).is_relative() && machine.is_file(path))
}

/// Names the cause if a missing path is another system's, with the same file's path on this one where WSL has both.
fn foreign_path(
    machine: &dyn Machine,
    entry: &Entry,
    rule: &'static Rule,
    subject: &str,
    written: &Written,
) -> Option<Note> {
    let (platform, path) = (entry.host().platform, &written.text);
    let habit = portability::of_path(path).filter(|habit| !habit.platforms.contains(&platform))?;
    let note = |hint: &str| {
        rule.note(
            format!("the {subject} {path} does not exist: it {}", habit.because),
            hint,
        )
        .at(written.place.span)
    };
    let is_there = |path: &String| {
        entry
            .process()
            .is_some_and(|process| machine.is_file(&process.cwd.join(path)))
    };
    let slashed = Some(path.replace('\\', "/"));
    Some(
        match portability::across_wsl(path, platform)
            .into_iter()
            .chain(slashed)
            .find(is_there)
        {
            Some(here) => note(&format!("write {here}"))
                .trying(vec![rewrite(written, here)])
                .safe(),
            None if platform == Platform::Windows && path.starts_with('/') => note(
                "if the server is inside WSL, make wsl the command and put the whole line after it; else correct the path",
            ),
            None => note(habit.instead),
        },
    )
}

/// A missing file that no install or build would bring: its folder is there, and is the project's.
fn is_missing_from_project(machine: &dyn Machine, entry: &Entry, path: &Path) -> bool {
    path.starts_with(&entry.places.project)
        && path.parent().is_some_and(|folder| machine.is_dir(folder))
}

/// An ignored `cwd` is the cause of any path that is missing without it, and has its own finding.
fn lies_under_ignored_cwd(machine: &dyn Machine, entry: &Entry, relative: &str) -> bool {
    changes::ignored_cwd(entry).is_some_and(|cwd| {
        let folder = entry.places.start.join(entry.host().expand_home(cwd));
        machine.exists(&folder.join(relative))
    })
}

/// What to do about a file that is missing from a project which has a build step.
fn build_advice(machine: &dyn Machine, missing: &Path) -> Option<String> {
    let is_built = |folder: &&Path| {
        machine
            .read_text(&folder.join("package.json"))
            .is_some_and(|manifest| manifest.contains("\"build\""))
    };
    let folder = missing.ancestors().skip(2).take(3).find(is_built)?;
    Some(format!(
        "the project has not been built: run `npm install && npm run build` in {}",
        folder.display()
    ))
}

fn how_to_install(program: &str) -> String {
    let product = match program {
        "npx" | "node" | "npm" => "Node.js",
        "uvx" | "uv" => "uv",
        "bunx" | "bun" => "Bun",
        "docker" => "Docker",
        "python" | "python3" | "pip" => "Python",
        _ => return format!("check the spelling of {program}, install it, or give its full path"),
    };
    format!("install {product}, which provides {program}")
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    #[test]
    fn a_runner_may_lack_what_developers_install_but_not_what_the_project_holds() {
        let on_a_runner = |entry: &str| {
            let scene = Scene::new().file(
                ".mcp.json",
                &format!(r#"{{"mcpServers": {{"notes": {entry}}}}}"#),
            );
            scene
                .file("tools/serve", "#!/bin/sh\n")
                .check_with(|request| request.assumes_installed = true)
        };
        for installed_later in [
            r#"{"command": "notes-mcp", "env": {"NOTES_TOKEN": "${NOTES_TOKEN}"}}"#,
            r#"{"command": ".venv/bin/notes"}"#,
            r#"{"command": "${NOTES_HOME}/notes"}"#,
            r#"{"command": "/opt/notes/notes"}"#,
            r#"{"command": "sh", "args": ["dist/start.sh"]}"#,
        ] {
            on_a_runner(installed_later).is_quiet();
        }
        on_a_runner(r#"{"command": "tools/server"}"#)
            .finds("command-path-not-found", "tools/server");
        on_a_runner(r#"{"command": "tools/serve --port 1"}"#)
            .finds("command-has-arguments", "args");
    }
}
