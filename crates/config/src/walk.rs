//! Looks through folders for files that no profile's path leads to.

use std::collections::VecDeque;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use crate::disk::read_bytes;
use crate::{FILE_LIMIT, Host, Places, Profile, name_key};

/// The most files and folders that one walk or scan looks at.
pub const WALK_LIMIT: usize = 500_000;
/// For a file whose name does not say that it is a config. A larger one is a cache.
const SCAN_FILE_LIMIT: u64 = 1_000_000;
/// A root, and two levels of folders below it.
const SCAN_DEPTH: usize = 3;
const NOT_IN_PROJECTS: [&str; 9] = [
    ".git",
    ".hg",
    ".svn",
    ".tox",
    ".venv",
    "__pycache__",
    "dist",
    "build",
    "node_modules",
];
const NOT_SCANNED: &str = "node_modules cache caches git log logs vendor dist build state-snapshots history trash mcptend tmp";
const NOT_SCANNED_STARTS: [&str; 4] = ["_archive", "archive", "backup", "snapshot"];
const PRIVATE_FOLDERS: [&str; 3] = ["Documents", "Desktop", "Downloads"];
/// Apple's own, which hold no MCP config and make macOS ask the user when they are opened.
const GUARDED_STARTS: [&str; 4] = ["addressbook", "callhistory", "mobilesync", "com.apple."];

/// What a search through folders has found.
#[derive(Clone, Default)]
pub(crate) struct Listing {
    pub files: Vec<PathBuf>,
    /// It met [`WALK_LIMIT`] before it was through.
    pub is_cut_short: bool,
}

/// Looks at up to `limit` files and folders, down to `depth` levels. A link is not followed.
///
/// A folder is judged before it is opened, since opening a private one is enough for macOS to ask the user.
fn files_below(
    roots: &[PathBuf],
    depth: usize,
    limit: usize,
    is_entered: impl Fn(&Path, usize) -> bool,
    is_wanted: impl Fn(&Path, FileType) -> bool,
) -> Listing {
    let mut listing = Listing::default();
    let mut seen = 0;
    let mut folders = VecDeque::from_iter(roots.iter().map(|root| (root.clone(), 1)));
    'walk: while let Some((folder, level)) = folders.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            seen += 1;
            if seen > limit {
                listing.is_cut_short = true;
                break 'walk;
            }
            let Ok(kind) = entry.file_type() else {
                continue;
            };
            let path = entry.path();
            if !kind.is_dir() && is_wanted(&path, kind) {
                listing.files.push(path);
            } else if kind.is_dir() && level < depth && is_entered(&path, level) {
                folders.push_back((path, level + 1));
            }
        }
    }
    listing.files.sort();
    listing.files.dedup();
    listing
}

/// The files below `folder` whose names are wanted.
pub(crate) fn project_files(
    folder: &Path,
    depth: usize,
    is_wanted: impl Fn(&Path) -> bool,
) -> Listing {
    let is_entered = |folder: &Path, _| {
        let is_cache = || folder.ends_with("target") && folder.join("CACHEDIR.TAG").exists();
        !NOT_IN_PROJECTS.iter().any(|name| folder.ends_with(name)) && !is_cache()
    };
    files_below(
        &[folder.into()],
        depth,
        WALK_LIMIT,
        is_entered,
        |path, _| is_wanted(path),
    )
}

/// The folders that the scan starts from.
pub(crate) fn scan_roots(places: &Places) -> Vec<PathBuf> {
    let Host { home, .. } = &*places.host;
    let hidden = fs::read_dir(home)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with('.'));
    let mut roots: Vec<PathBuf> = hidden
        .map(|entry| entry.path())
        .chain(settings_folders(places))
        .collect();
    roots.retain(|root| {
        root != home
            && fs::symlink_metadata(root).is_ok_and(|found| found.is_dir())
            && !is_unscanned(root)
    });
    roots.retain(|root| {
        !PRIVATE_FOLDERS
            .iter()
            .any(|private| root.starts_with(home.join(private)))
    });
    roots.sort();
    roots.dedup();
    roots
}

/// Each holds a folder for every program.
fn settings_folders(places: &Places) -> impl Iterator<Item = PathBuf> {
    let places = places.for_agent(Profile::generic());
    ["{app}", "{xdg}", "~/Library/Application Support"]
        .into_iter()
        .filter_map(move |folder| places.path(folder))
}

/// Names the program behind a file that the scan found: `notes` for `~/.notes/mcp.json` or `~/.config/notes/mcp.json`.
pub(crate) fn scan_label(path: &Path, places: &Places) -> String {
    let mut roots = settings_folders(places).chain([places.host.home.clone()]);
    let inside = roots
        .find_map(|root| path.strip_prefix(root).ok())
        .unwrap_or(path);
    // A stray file in a known agent's folder must not pass for that agent's own.
    let is_telling = |folder: &&Path| {
        let key = name_key(&folder.to_string_lossy());
        !key.is_empty()
            && Profile::all()
                .iter()
                .all(|agent| name_key(&agent.name) != key)
    };
    inside
        .parent()
        .filter(is_telling)
        .unwrap_or(inside)
        .to_string_lossy()
        .trim_start_matches('.')
        .into()
}

/// Small config files that mention servers, in the folders where programs keep their settings.
pub(crate) fn scan(roots: &[PathBuf], is_known: impl Fn(&Path) -> bool) -> Listing {
    let is_entered = |folder: &Path, level: usize| {
        let is_hidden = folder
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !(level > 1 && is_hidden || is_unscanned(folder))
    };
    let is_config = |path: &Path| {
        path.extension().is_some_and(|extension| {
            ["json", "jsonc", "toml", "yaml", "yml"]
                .iter()
                .any(|known| extension == *known)
        })
    };
    let is_wanted = |path: &Path, kind: FileType| kind.is_file() && is_config(path);
    let mut listing = files_below(roots, SCAN_DEPTH, WALK_LIMIT, is_entered, is_wanted);
    listing
        .files
        .retain(|path| !is_known(path) && mentions_servers(path));
    listing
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
    let text = read_bytes(path, limit)
        .ok()
        .and_then(|bytes| String::from_utf8(bytes).ok());
    text.is_some_and(|text| {
        ["mcp", "context_servers", "extensions:"]
            .iter()
            .any(|word| text.contains(word))
    })
}

pub(crate) fn has_mcp_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    ["mcp", "mcpconfig", "mcpservers", "mcpsettings"].contains(&&*name_key(&stem))
}

fn is_unscanned(folder: &Path) -> bool {
    let name = folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let name = name.trim_start_matches('.');
    NOT_SCANNED.split(' ').any(|skipped| skipped == name)
        || NOT_SCANNED_STARTS
            .iter()
            .chain(&GUARDED_STARTS)
            .any(|start| name.starts_with(start))
}

#[test]
fn a_walk_stops_at_its_depth_and_at_folders_that_are_left_out() {
    let root = tempfile::tempdir().unwrap();
    for file in ["a", "open/b", "open/deep/c", "private/inner/d"] {
        fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
        fs::write(root.path().join(file), "").unwrap();
    }
    let is_entered = |folder: &Path, level| {
        assert_eq!(level, 1, "{folder:?} is below the last level");
        !folder.ends_with("private")
    };
    let walk = |limit| files_below(&[root.path().into()], 2, limit, is_entered, |_, _| true);
    assert_eq!(
        walk(5).files,
        ["a", "open/b"].map(|file| root.path().join(file))
    );
    assert_eq!((walk(5).is_cut_short, walk(4).is_cut_short), (false, true));
}
