//! A made-up machine for tests.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use mcptend_config::Places;
use mcptend_launch::{Header, Lookup, Process, Start, Variables};
use mcptend_process::Listener;

use super::{FileInfo, FileKind, Machine};

/// A Unix machine that has only the files and folders that a test gives it.
///
/// It has no links, no quarantine and no agent's config, and it expands no wildcard.
#[derive(Default)]
pub(crate) struct MemoryMachine {
    nodes: BTreeMap<PathBuf, Node>,
}

struct Node {
    kind: FileKind,
    has_execute_bit: bool,
    text: String,
}

impl MemoryMachine {
    /// Adds a folder, and the folders above it.
    pub fn folder(mut self, path: impl AsRef<Path>) -> Self {
        for folder in path.as_ref().ancestors() {
            let node = Node {
                kind: FileKind::Folder,
                has_execute_bit: true,
                text: String::new(),
            };
            self.nodes.insert(folder.into(), node);
        }
        self
    }

    /// Adds a file that is not executable.
    pub fn file(self, path: impl AsRef<Path>, text: &str) -> Self {
        self.add_file(path.as_ref(), text, false)
    }

    /// Adds an executable file. A text with a NUL in it counts as machine code.
    pub fn program(self, path: impl AsRef<Path>, text: &str) -> Self {
        self.add_file(path.as_ref(), text, true)
    }

    fn add_file(self, path: &Path, text: &str, has_execute_bit: bool) -> Self {
        let mut machine = self.folder(path.parent().expect("a file is in a folder"));
        let node = Node {
            kind: FileKind::File,
            has_execute_bit,
            text: text.into(),
        };
        machine.nodes.insert(path.into(), node);
        machine
    }
}

impl Machine for MemoryMachine {
    fn file_info(&self, path: &Path) -> Option<FileInfo> {
        let node = self.nodes.get(path)?;
        Some(FileInfo {
            kind: node.kind,
            has_execute_bit: node.has_execute_bit,
            modified: None,
        })
    }

    fn list_folder(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        if !self.is_dir(folder) {
            return None;
        }
        let paths = self.nodes.keys();
        let children = paths.filter(|path| path.parent() == Some(folder));
        Some(children.cloned().collect())
    }

    fn read_text(&self, file: &Path) -> Option<String> {
        let node = self.nodes.get(file)?;
        (node.kind == FileKind::File).then(|| node.text.clone())
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.exists(path).then(|| path.into())
    }

    fn header(&self, program: &Path) -> Header {
        let Some(text) = self.read_text(program) else {
            return Header::Binary;
        };
        match text.strip_prefix("#!") {
            Some(rest) => Header::Shebang(rest.split('\n').next().unwrap_or(rest).into()),
            None if text.contains('\0') => Header::Binary,
            None => Header::BareScript,
        }
    }

    fn is_quarantined(&self, _: &Path) -> bool {
        false
    }

    fn find_program(&self, command: &str, env: &Variables, cwd: &Path) -> Lookup {
        let is_path = command.contains('/');
        let search_path = match env.get("PATH") {
            Some(folders) if !is_path => folders,
            _ => "",
        };
        let mut nearest_miss = Lookup::Missing;
        for folder in search_path.split(':') {
            let file = cwd.join(folder).join(command);
            let Some(node) = self.nodes.get(&file) else {
                continue;
            };
            match node.kind {
                FileKind::Folder if is_path => nearest_miss = Lookup::Folder(file),
                FileKind::Folder => {}
                FileKind::File if node.has_execute_bit => return Lookup::Found(file),
                _ => nearest_miss = Lookup::NotExecutable(file),
            }
        }
        nearest_miss
    }

    fn start_plan(&self, _: &Process) -> Option<Start> {
        None
    }

    fn glob(&self, places: &Places, template: &str) -> Vec<PathBuf> {
        places.path(template).into_iter().collect()
    }

    fn may_write(&self, path: &Path) -> bool {
        self.exists(path)
    }

    fn listening_addresses(&self) -> Vec<SocketAddr> {
        Vec::new()
    }

    fn listener(&self, _: u16) -> Option<Listener> {
        None
    }

    fn user_config(&self, _: &Places) -> Option<PathBuf> {
        None
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use mcptend_launch::Header;

    use crate::machine::{Machine, MemoryMachine};

    #[test]
    fn it_has_only_what_it_was_given() {
        let machine = MemoryMachine::default()
            .file("/srv/notes/data", "text")
            .program("/srv/notes/start", "#!/bin/sh\n");
        assert!(machine.is_dir(Path::new("/srv")));
        assert!(machine.is_file(Path::new("/srv/notes/data")));
        assert!(!machine.exists(Path::new("/bin/sh")));
        assert_eq!(
            machine.header(Path::new("/srv/notes/start")),
            Header::Shebang("/bin/sh".into())
        );
    }
}
