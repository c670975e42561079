//! Tells whether a `.gitignore` keeps a path out of its repository.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;

use super::{slashed_inside, work_tree};
use crate::machine::Machine;

thread_local! {
    /// By folder, for the repository that was last asked about. Each of its entries asks, and a file can be long.
    static FILES: RefCell<HashMap<PathBuf, IgnoreFile>> = RefCell::default();
}

#[derive(Default)]
struct IgnoreFile {
    text: String,
    patterns: Vec<Pattern>,
}

/// The path need not exist, and counts as a folder as well as a file. What is in an ignored folder is ignored.
pub(crate) fn is_ignored(machine: &dyn Machine, path: &Path) -> bool {
    let Some(root) = work_tree(machine, path) else {
        return false;
    };
    FILES.with_borrow_mut(|files| {
        files.retain(|folder, _| folder.starts_with(root));
        for folder in folders_above(path, root) {
            let text = machine.read_text(&folder.join(".gitignore"));
            let file = files.entry(folder.into()).or_default();
            file.update(text.unwrap_or_default());
        }
        let mut steps = path.ancestors().take_while(|step| *step != root);
        steps.any(|step| {
            // The nearest file that speaks of a path decides.
            let mut folders = folders_above(step, root);
            let answer =
                folders.find_map(|folder| files[folder].ignores(&slashed_inside(folder, step)));
            answer == Some(true)
        })
    })
}

/// The nearest first, up to the repository's `root`.
fn folders_above<'a>(path: &'a Path, root: &'a Path) -> impl Iterator<Item = &'a Path> {
    let folders = path.ancestors().skip(1);
    folders.take_while(move |folder| folder.starts_with(root))
}

impl IgnoreFile {
    /// Parses the text only if it is new. The monitor outlives many changes to a file.
    fn update(&mut self, text: String) {
        if text == self.text {
            return;
        }
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        self.patterns = Vec::from_iter(lines.filter_map(|line| gix_glob::parse(line.trim_end())));
        self.text = text;
    }

    /// The last line that matches decides. `None` if no line does.
    fn ignores(&self, relative: &str) -> Option<bool> {
        let name_start = relative.rfind('/').map(|slash| slash + 1);
        let deciding = self.patterns.iter().rfind(|pattern| {
            let mode = Mode::NO_MATCH_SLASH_LITERAL;
            pattern.matches_repo_relative_path(
                relative.into(),
                name_start,
                Some(true),
                Case::Sensitive,
                mode,
            )
        })?;
        Some(!deciding.is_negative())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::MemoryMachine;

    #[test]
    fn patterns_count_as_git_counts_them() {
        let machine = MemoryMachine::default()
            .folder("/shop/.git")
            .file(
                "/shop/.gitignore",
                "# tools\r\n/server\r\ndist/\r\n*.js\r\n!keep.js\r\n",
            )
            .file("/shop/web/.gitignore", "!app.js\nbin/*");
        let ignores = |path: &str| is_ignored(&machine, &Path::new("/shop").join(path));
        for path in ["server", "a/dist/keep.js", "a/b.js", "web/bin/start"] {
            assert!(ignores(path), "{path}");
        }
        for path in ["a/server", "keep.js", "web/app.js", "bin/start", "tools"] {
            assert!(!ignores(path), "{path}");
        }
    }

    #[test]
    fn a_file_that_has_changed_counts_as_it_is_now() {
        for (text, is_named) in [("dist", true), ("lib", false), ("d*", true), ("", false)] {
            let machine = MemoryMachine::default()
                .folder("/shop/.git")
                .file("/shop/.gitignore", text);
            assert_eq!(
                is_ignored(&machine, "/shop/dist/a.js".as_ref()),
                is_named,
                "{text}"
            );
        }
    }
}
