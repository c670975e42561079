//! Walks through folders, with limits on the depth and on the number of files.

use std::collections::VecDeque;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

use crate::disk::Listing;

/// The most files and folders that one walk or scan looks at.
pub const WALK_LIMIT: usize = 500_000;

/// The folders of a project that are not entered.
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

/// Looks at up to `limit` files and folders, down to `depth` levels. A link is not followed.
///
/// `is_entered` gets a folder and the level at which it was met, which is 1 directly inside a root. It is asked before
/// the folder is opened, since opening a private one is enough for macOS to ask the user.
pub(crate) fn files_below(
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
        let Ok(entries) = fs::read_dir(folder) else {
            continue;
        };
        for entry in entries.flatten() {
            seen += 1;
            if seen > limit {
                listing.is_cut_short = true;
                break 'walk;
            }
            let Ok(kind) = entry.file_type() else {
                continue;
            };
            let path = entry.path();
            if kind.is_dir() {
                if level < depth && is_entered(&path, level) {
                    folders.push_back((path, level + 1));
                }
            } else if is_wanted(&path, kind) {
                listing.files.push(path);
            }
        }
    }
    listing.files.sort();
    listing.files.dedup();
    listing
}

/// The wanted files below `folder`, outside version control, dependencies and build output.
pub(crate) fn project_files(
    folder: &Path,
    depth: usize,
    is_wanted: impl Fn(&Path) -> bool,
) -> Listing {
    files_below(
        &[folder.into()],
        depth,
        WALK_LIMIT,
        |folder, _| !is_left_out_of_project(folder),
        |path, _| is_wanted(path),
    )
}

fn is_left_out_of_project(folder: &Path) -> bool {
    if NOT_IN_PROJECTS.iter().any(|name| folder.ends_with(name)) {
        return true;
    }
    // The tag tells Cargo's build folder from any other of that name.
    folder.ends_with("target") && folder.join("CACHEDIR.TAG").exists()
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
    assert!(!walk(5).is_cut_short);
    assert!(walk(4).is_cut_short);
}
