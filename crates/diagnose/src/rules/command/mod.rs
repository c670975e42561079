//! Whether the command can run as it is written.

use std::path::{Path, PathBuf};

use mcptend_config::Written;
use mcptend_launch::{Lookup, Platform, Process};

use crate::changes::{self, rewrite};
use crate::{Evidence, Machine, Note, Rule, git, portability};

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
pub(super) mod input_not_passed;
pub(super) mod joined_argument;
pub(super) mod misread_argument;
pub(super) mod not_a_server;
pub(super) mod relies_on_unverified;
pub(super) mod script_never_serves;
pub(super) mod script_not_found;
pub(super) mod stray_quotes;
pub(super) mod tilde_not_expanded;
pub(super) mod wrapper_cuts_input;

/// The command as written and as started, if the server's folder exists and the command leads nowhere.
fn missing_command<'a>(evidence: &Evidence<'a>) -> Option<(&'a Written, &'a Process)> {
    let Evidence { entry, machine } = *evidence;
    let process = entry.process()?;
    if machine.lookup_entry(entry) != Some(Lookup::Missing) || !machine.is_dir(&process.cwd) {
        return None;
    }
    Some((entry.spec.command.as_ref()?, process))
}

/// Whether a command is a path, rather than a name to look up on the `PATH`.
fn is_path(command: &str) -> bool {
    command.contains(['/', '\\'])
}

/// Whether `process` would find a program by this name or path.
fn can_run(machine: &dyn Machine, process: &Process, command: &str) -> bool {
    let lookup = machine.find_program(command, &process.env, &process.cwd);
    lookup.found().is_some()
}

/// The end of a message about a missing path, which says where a relative one starts.
fn counting_from(path: &str, cwd: &Path) -> String {
    if Path::new(path).is_relative() {
        format!(", counting from {}, its working directory", cwd.display())
    } else {
        String::new()
    }
}

/// Where a relative path does lead, among the folders that its writer may have had in mind.
fn meant_path(evidence: &Evidence<'_>, relative: &str) -> Option<PathBuf> {
    let Evidence { entry, machine } = *evidence;
    if !Path::new(relative).is_relative() {
        return None;
    }
    let folders = [
        &*entry.places.start,
        &entry.places.project,
        entry.file.path.parent()?,
        &entry.host().home,
    ];
    folders
        .iter()
        .map(|folder| folder.join(relative.trim_start_matches("./")))
        .find(|path| machine.is_file(path))
}

/// Names the cause if a missing path is another system's, with the same file's path on this one where WSL has both.
fn foreign_path(
    evidence: &Evidence<'_>,
    rule: &'static Rule,
    subject: &str,
    written: &Written,
) -> Option<Note> {
    let platform = evidence.entry.host().platform;
    let path = &written.text;
    let habit = portability::of_path(path)?;
    if habit.platforms.contains(&platform) {
        return None;
    }
    let message = format!("the {subject} {path} does not exist: it {}", habit.because);
    let note = if let Some(here) = native_path(evidence, path) {
        rule.note(message, format!("write {here}"))
            .trying(rewrite(written, here))
            .safe()
    } else if platform == Platform::Windows && path.starts_with('/') {
        let hint = "if the server is inside WSL, make wsl the command and put the whole line after it; \
            else correct the path";
        rule.note(message, hint)
    } else {
        rule.note(message, habit.instead)
    };
    Some(note.at(written.place.span))
}

/// This system's spelling of another's path, if a file is there.
fn native_path(evidence: &Evidence<'_>, path: &str) -> Option<String> {
    let Evidence { entry, machine } = *evidence;
    let cwd = &entry.process()?.cwd;
    let across_wsl = portability::across_wsl(path, entry.host().platform);
    let slashed = path.replace('\\', "/");
    across_wsl
        .into_iter()
        .chain([slashed])
        .find(|candidate| machine.is_file(&cwd.join(candidate)))
}

/// A missing file that no install or build would bring: its folder is the project's and holds other files, and git
/// does not ignore it. A submodule that was not fetched is an empty folder.
fn is_missing_from_project(evidence: &Evidence<'_>, path: &Path) -> bool {
    let Evidence { entry, machine } = *evidence;
    let neighbours = path.parent().and_then(|folder| machine.list_folder(folder));
    path.starts_with(&entry.places.project)
        && neighbours.is_some_and(|neighbours| !neighbours.is_empty())
        && !git::is_ignored(machine, path)
        && !git::is_ignored(machine, &path.with_added_extension("exe"))
}

/// An ignored `cwd` is the cause of any path that is missing without it, and has its own finding.
fn lies_under_ignored_cwd(evidence: &Evidence<'_>, relative: &str) -> bool {
    let Evidence { entry, machine } = *evidence;
    let Some(cwd) = changes::ignored_cwd(entry) else {
        return false;
    };
    let folder = entry.places.start.join(entry.host().expand_home(cwd));
    machine.exists(&folder.join(relative))
}

/// What to do about a file that is missing from a project which has a build step.
fn build_advice(machine: &dyn Machine, missing: &Path) -> Option<String> {
    let has_build_step = |folder: &&Path| {
        let manifest = machine.read_text(&folder.join("package.json"));
        manifest.is_some_and(|manifest| manifest.contains("\"build\""))
    };
    // The file's own folder would be the build's output, so the project is above it.
    let project = missing.ancestors().skip(2).take(3).find(has_build_step)?;
    Some(format!(
        "the project has not been built: run `npm install && npm run build` in {}",
        project.display()
    ))
}

/// What to do about a name that leads to no program, if one of the shell's start-up files defines it.
fn alias_advice(evidence: &Evidence<'_>, name: &str) -> Option<String> {
    let Evidence { entry, machine } = *evidence;
    let definitions = [
        format!("alias {name}="),
        format!("{name}()"),
        format!("function {name} "),
    ];
    let defines = |line: &str| {
        definitions
            .iter()
            .any(|start| line.trim_start().starts_with(start))
    };
    let file = [".bashrc", ".bash_aliases", ".bash_profile", ".zshrc"]
        .into_iter()
        .find(|file| {
            let text = machine.read_text(&entry.host().home.join(file));
            text.is_some_and(|text| text.lines().any(defines))
        })?;
    Some(format!(
        "{name} is only an alias or function of your shell, in ~/{file}: write the full path of what it runs"
    ))
}

fn how_to_install(program: &str) -> String {
    let product = match program {
        "npx" | "node" | "npm" => "Node.js",
        "uvx" | "uv" => "uv",
        "bunx" | "bun" => "Bun",
        "source" | "cd" | "export" | "nvm" => {
            return format!(
                "only a shell knows {program}: make bash the command, with -c and the whole line as one argument"
            );
        }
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
