//! What git makes of a file. Git is not run, since `check` starts nothing, and a repository's own settings could
//! have git run other programs.

mod ignore;
mod index;

use std::path::{Path, PathBuf};

pub(crate) use self::ignore::is_ignored;
use crate::machine::Machine;

/// Whether the file is committed, or staged to be.
pub(crate) fn is_tracked(machine: &dyn Machine, file: &Path) -> bool {
    // Git tracks a link, and not what lies behind it.
    let Some(file) = machine.real_path(file) else {
        return false;
    };
    let Some(root) = work_tree(machine, &file) else {
        return false;
    };
    let index =
        git_folder(machine, root).and_then(|folder| machine.read_bytes(&folder.join("index")));
    index.is_some_and(|index| index::lists(&index, &slashed_inside(root, &file)))
}

/// The top folder of the repository that a path is in.
fn work_tree<'a>(machine: &dyn Machine, path: &'a Path) -> Option<&'a Path> {
    repository_of(machine, path.parent()?)
}

/// The same for a folder, which may be the top one itself.
pub(crate) fn repository_of<'a>(machine: &dyn Machine, folder: &'a Path) -> Option<&'a Path> {
    let mut folders = folder.ancestors();
    folders.find(|folder| machine.exists(&folder.join(".git")))
}

/// In a submodule or a linked work tree, `.git` is a file that names the folder.
fn git_folder(machine: &dyn Machine, root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    if machine.is_dir(&dot_git) {
        return Some(dot_git);
    }
    let text = machine.read_text(&dot_git)?;
    Some(root.join(text.strip_prefix("gitdir:")?.trim()))
}

/// A path from `folder`, as git writes it on every system.
fn slashed_inside(folder: &Path, path: &Path) -> String {
    let inside = path.strip_prefix(folder).unwrap_or(path);
    let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
    names.join("/")
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;
    use crate::LocalMachine;

    #[test]
    #[ignore = "needs git"]
    fn every_form_of_the_index_tells_what_is_tracked() {
        for (init, after) in [
            ("", "true"),
            ("", "git update-index --index-version 4"),
            ("", "git add --intent-to-add planned"),
            ("--object-format=sha256", "true"),
            (
                "--object-format=sha256",
                "git update-index --index-version 4",
            ),
            ("--separate-git-dir=../apart", "true"),
        ] {
            let long = "long-".repeat(40);
            let scene = Scene::new()
                .shell(&format!(
                    "git init -q {init} && mkdir -p a/{long} b && \
                     touch a/{long}/x a/mcp.json b/é.json b/mcp.json mcp.json planned && \
                     git add a b/é.json && {after}"
                ))
                .ready();
            let tracks = |path| is_tracked(&LocalMachine, &scene.path(path));
            let answers = ["a/mcp.json", "b/é.json", "b/mcp.json", "mcp.json"].map(tracks);
            assert_eq!(answers, [true, true, false, false], "{init} {after}");
        }
    }
}
