//! Looks through folders for files that no profile's path leads to.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::disk::read_bytes;
use crate::{Host, Places, Profile};

/// The most files and folders that one walk or scan looks at.
pub const WALK_LIMIT: usize = 500_000;
const SCAN_FILE_LIMIT: u64 = 1_000_000;
/// A root, and two levels of folders below it.
const SCAN_DEPTH: usize = 3;
const NOT_IN_PROJECTS: [&str; 9] =
    [".git", ".hg", ".svn", ".tox", ".venv", "__pycache__", "dist", "build", "node_modules"];
const NOT_SCANNED: &str =
    "node_modules cache caches git log logs vendor dist build state-snapshots history trash mcptend tmp";
const NOT_SCANNED_STARTS: [&str; 4] = ["_archive", "archive", "backup", "snapshot"];
const PRIVATE_FOLDERS: [&str; 3] = ["Documents", "Desktop", "Downloads"];

/// The files below `folder` whose names are wanted, without following a link to a folder.
pub(crate) fn project_files(folder: &Path, depth: usize, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let is_skipped = |entry: &DirEntry| {
        let is_cache = || entry.file_name() == "target" && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() > 0
            && entry.file_type().is_dir()
            && (NOT_IN_PROJECTS.iter().any(|name| entry.file_name() == *name) || is_cache())
    };
    let entries = WalkDir::new(folder)
        .max_depth(depth)
        .into_iter()
        .filter_entry(|entry| !is_skipped(entry))
        .take(WALK_LIMIT)
        .flatten();
    let mut files: Vec<PathBuf> = entries
        .filter(|entry| !entry.file_type().is_dir() && is_wanted(entry.path()))
        .map(DirEntry::into_path)
        .collect();
    files.sort();
    files
}

/// The folders that the scan starts from.
pub(crate) fn scan_roots(places: &Places) -> Vec<PathBuf> {
    let Host { home, .. } = &*places.host;
    let hidden = fs::read_dir(home)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with('.'));
    let usual = ["{app}", "{xdg}", "~/Library/Application Support"]
        .iter()
        .filter_map(|folder| places.for_agent(Profile::generic()).path(folder));
    let mut roots: Vec<PathBuf> = hidden.map(|entry| entry.path()).chain(usual).collect();
    roots.retain(|root| {
        root != home && fs::symlink_metadata(root).is_ok_and(|found| found.is_dir()) && !is_unscanned(root)
    });
    roots.retain(|root| !PRIVATE_FOLDERS.iter().any(|private| root.starts_with(home.join(private))));
    roots.sort();
    roots.dedup();
    roots
}

/// Small config files that mention servers, in the folders where programs keep their settings.
pub(crate) fn scan(roots: &[PathBuf], is_known: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let is_entered = |entry: &DirEntry| {
        let is_deep_and_hidden = entry.depth() > 1 && entry.file_name().to_string_lossy().starts_with('.');
        entry.depth() == 0 || !entry.file_type().is_dir() || !(is_deep_and_hidden || is_unscanned(entry.path()))
    };
    let is_config = |path: &Path| {
        path.extension()
            .is_some_and(|extension| ["json", "jsonc", "toml", "yaml", "yml"].iter().any(|known| extension == *known))
    };
    let mentions_servers = |path: &Path| {
        let text = read_bytes(path, SCAN_FILE_LIMIT).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        text.is_some_and(|text| {
            has_mcp_name(path) || ["mcp", "context_servers", "extensions:"].iter().any(|word| text.contains(word))
        })
    };
    let entries = roots
        .iter()
        .flat_map(|root| WalkDir::new(root).max_depth(SCAN_DEPTH).into_iter().filter_entry(is_entered))
        .take(WALK_LIMIT)
        .flatten();
    let mut files: Vec<PathBuf> = entries
        .filter(|entry| entry.file_type().is_file() && is_config(entry.path()))
        .map(DirEntry::into_path)
        .collect();
    files.sort();
    files.dedup();
    files.retain(|path| !is_known(path) && mentions_servers(path));
    files
}

pub(crate) fn has_mcp_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    ["mcp", "mcpconfig", "mcpservers", "mcpsettings"].contains(&&*crate::name_key(&stem))
}

fn is_unscanned(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_start_matches('.');
    NOT_SCANNED.split(' ').any(|skipped| skipped == name)
        || NOT_SCANNED_STARTS.iter().any(|start| name.starts_with(start))
}
