//! Whether the command can run as it is written.

use std::path::{Path, PathBuf};

use mcptend_launch::{Header, Lookup, Process, find_program};

use super::*;
use crate::invocation::find_elsewhere;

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
fn missing_command(entry: &Entry) -> Option<(&Written, &Process)> {
    let process = entry.process().filter(|process| entry.lookup() == Some(Lookup::Missing) && process.cwd.is_dir())?;
    Some((entry.spec.command.as_ref()?, process))
}

/// Where a relative path does lead, among the folders that its writer may have had in mind.
fn meant_path(entry: &Entry, relative: &str) -> Option<PathBuf> {
    let folders = [&*entry.places.start, &entry.places.project, entry.file.path.parent()?, &entry.host().home];
    folders
        .iter()
        .map(|folder| folder.join(relative.trim_start_matches("./")))
        .find(|path| Path::new(relative).is_relative() && path.is_file())
}

/// An ignored `cwd` is the cause of any path that is missing without it, and has its own finding.
fn lies_under_ignored_cwd(entry: &Entry, relative: &str) -> bool {
    let ignored = entry.node.get("cwd").filter(|_| entry.spec.cwd.is_none()).and_then(|cwd| cwd.text());
    ignored.is_some_and(|cwd| entry.places.start.join(entry.host().expand_home(cwd)).join(relative).exists())
}

/// What to do about a file that is missing from a project which has a build step.
fn build_advice(missing: &Path) -> Option<String> {
    let is_built = |folder: &&Path| {
        mcptend_config::read_text(&folder.join("package.json")).is_some_and(|manifest| manifest.contains("\"build\""))
    };
    let folder = missing.ancestors().skip(2).take(3).find(is_built)?;
    Some(format!("the project has not been built: run `npm install && npm run build` in {}", folder.display()))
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
