//! The scan: a search of the folders where programs keep their settings, for the configs of agents without a profile.

use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use mcptend_model::name_key;

use crate::disk::{FILE_LIMIT, Listing, read_bytes};
use crate::places::Places;
use crate::profile::Profile;
use crate::walk::{WALK_LIMIT, files_below};

/// For a file whose name does not say that it is a config. A larger one is a cache.
const SCAN_FILE_LIMIT: u64 = 1_000_000;
/// A root, and two levels of folders below it.
const SCAN_DEPTH: usize = 3;

const CONFIG_EXTENSIONS: [&str; 5] = ["json", "jsonc", "toml", "yaml", "yml"];
/// As [`name_key`] gives them.
const MCP_FILE_STEMS: [&str; 4] = ["mcp", "mcpconfig", "mcpservers", "mcpsettings"];
/// A file of any other name is parsed only if it holds one of these.
const SERVER_WORDS: [&str; 3] = ["mcp", "context_servers", "extensions:"];

/// Folder names, in lower case and without a leading dot.
const NOT_SCANNED: [&str; 14] = [
    "node_modules",
    "cache",
    "caches",
    "git",
    "log",
    "logs",
    "vendor",
    "dist",
    "build",
    "state-snapshots",
    "history",
    "trash",
    "mcptend",
    "tmp",
];
const NOT_SCANNED_PREFIXES: [&str; 4] = ["_archive", "archive", "backup", "snapshot"];
/// Apple's own, which hold no MCP config and make macOS ask the user when they are opened.
const GUARDED_PREFIXES: [&str; 4] = ["addressbook", "callhistory", "mobilesync", "com.apple."];
/// No root may lie inside one of these folders of the home.
const PRIVATE_FOLDERS: [&str; 3] = ["Documents", "Desktop", "Downloads"];

/// The folders that the scan starts from: the hidden ones in the home, and the platform's folders for settings.
pub(crate) fn scan_roots(places: &Places) -> Vec<PathBuf> {
    let home = &places.host.home;
    let mut roots = settings_folders(places);
    if let Ok(entries) = fs::read_dir(home) {
        let paths = entries.flatten().map(|entry| entry.path());
        roots.extend(paths.filter(|path| is_hidden(path)));
    }
    roots.retain(|root| is_fit_root(root, home));
    roots.sort();
    roots.dedup();
    roots
}

fn is_fit_root(root: &Path, home: &Path) -> bool {
    let is_private = PRIVATE_FOLDERS
        .iter()
        .any(|private| root.starts_with(home.join(private)));
    if root == home || is_private || is_unscanned(root) {
        return false;
    }
    fs::symlink_metadata(root).is_ok_and(|metadata| metadata.is_dir())
}

/// Each holds a folder for every program.
fn settings_folders(places: &Places) -> Vec<PathBuf> {
    let places = places.for_agent(Profile::generic());
    ["{app}", "{xdg}", "~/Library/Application Support"]
        .into_iter()
        .filter_map(|template| places.path(template))
        .collect()
}

/// Names the program behind a file that the scan found: `notes` for `~/.notes/mcp.json` or `~/.config/notes/mcp.json`.
pub(crate) fn scan_label(path: &Path, places: &Places) -> String {
    let mut roots = settings_folders(places);
    roots.push(places.host.home.clone());
    let inside_root = roots
        .iter()
        .find_map(|root| path.strip_prefix(root).ok())
        .unwrap_or(path);
    let label = match inside_root.parent() {
        Some(folder) if names_unknown_program(folder) => folder,
        _ => inside_root,
    };
    label.to_string_lossy().trim_start_matches('.').into()
}

/// A stray file in a known agent's folder must not pass for that agent's own.
fn names_unknown_program(folder: &Path) -> bool {
    let key = name_key(&folder.to_string_lossy());
    let is_known_agent = Profile::all()
        .iter()
        .any(|agent| name_key(&agent.name) == key);
    !key.is_empty() && !is_known_agent
}

/// The config files below `roots` that mention servers and are not known yet.
pub(crate) fn scan(roots: &[PathBuf], is_known: impl Fn(&Path) -> bool) -> Listing {
    let mut listing = files_below(roots, SCAN_DEPTH, WALK_LIMIT, is_entered, is_config_file);
    listing
        .files
        .retain(|path| !is_known(path) && mentions_servers(path));
    listing
}

/// A hidden folder is entered only directly inside a root.
fn is_entered(folder: &Path, level: usize) -> bool {
    if level > 1 && is_hidden(folder) {
        return false;
    }
    !is_unscanned(folder)
}

fn is_config_file(path: &Path, kind: FileType) -> bool {
    let extension = path.extension().unwrap_or_default();
    kind.is_file() && CONFIG_EXTENSIONS.iter().any(|known| extension == *known)
}

fn mentions_servers(path: &Path) -> bool {
    if has_mcp_name(path) {
        return true;
    }
    let stem = path.file_stem().unwrap_or_default();
    let is_named_as_config = stem == "config" || stem == "settings";
    let limit = if is_named_as_config {
        FILE_LIMIT
    } else {
        SCAN_FILE_LIMIT
    };
    let Ok(bytes) = read_bytes(path, limit) else {
        return false;
    };
    let Ok(text) = String::from_utf8(bytes) else {
        return false;
    };
    SERVER_WORDS.iter().any(|word| text.contains(word))
}

/// Whether the file's name alone says that it holds MCP servers.
pub fn has_mcp_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    MCP_FILE_STEMS.contains(&name_key(&stem).as_str())
}

fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_unscanned(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let name = name.trim_start_matches('.');
    let mut prefixes = NOT_SCANNED_PREFIXES.iter().chain(&GUARDED_PREFIXES);
    NOT_SCANNED.contains(&name) || prefixes.any(|prefix| name.starts_with(prefix))
}
