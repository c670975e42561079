//! What the system will do with a command: which file it names, and what runs that file.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{Platform, Variables};

/// What `execvp` searches when there is no `PATH`.
const DEFAULT_PATH: &str = "/usr/bin:/bin";
const DEFAULT_EXTENSIONS: &str = ".COM;.EXE;.BAT;.CMD";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    Found(PathBuf),
    NotExecutable(PathBuf),
    Folder(PathBuf),
    Missing,
}

impl Lookup {
    pub fn found(self) -> Option<PathBuf> {
        if let Self::Found(path) = self { Some(path) } else { None }
    }
}

pub fn find_program(command: &str, env: &Variables, cwd: &Path) -> Lookup {
    let is_path = command.contains(std::path::is_separator);
    let path = if is_path { "" } else { env.get("PATH").unwrap_or(DEFAULT_PATH) };
    let extensions = match Platform::CURRENT {
        Platform::Windows => format!("{};", env.get("PATHEXT").unwrap_or(DEFAULT_EXTENSIONS)),
        _ => String::new(),
    };
    let mut nearest_miss = Lookup::Missing;
    for folder in std::env::split_paths(path) {
        for extension in extensions.split(';') {
            let file = cwd.join(&folder).join(format!("{command}{extension}"));
            match fs::metadata(&file) {
                Ok(found) if found.is_dir() && is_path => nearest_miss = Lookup::Folder(file),
                Ok(found) if found.is_file() && is_executable(&found) => return Lookup::Found(file),
                Ok(found) if !found.is_dir() => nearest_miss = Lookup::NotExecutable(file),
                _ => {}
            }
        }
    }
    nearest_miss
}

#[cfg(unix)]
pub fn is_executable(file: &fs::Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0
}

#[cfg(not(unix))]
pub fn is_executable(_: &fs::Metadata) -> bool {
    true
}

/// What the first bytes of a program say about how it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Header {
    /// Machine code, or a file that cannot be read.
    Binary,
    /// The rest of the `#!` line, with any carriage return.
    Shebang(String),
    BareScript,
}

impl Header {
    pub fn of(program: &Path) -> Self {
        let mut start = Vec::new();
        let read = File::open(program).and_then(|file| file.take(256).read_to_end(&mut start));
        if let Some(rest) = start.strip_prefix(b"#!") {
            let line = rest.split(|&byte| byte == b'\n').next().unwrap_or(rest);
            Self::Shebang(String::from_utf8_lossy(line).into_owned())
        } else if read.is_err() || start.contains(&0) || Platform::CURRENT == Platform::Windows {
            Self::Binary
        } else {
            Self::BareScript
        }
    }

    /// The program that a `#!` line asks for, looking through `env`.
    pub fn interpreter(&self) -> Option<&str> {
        let Self::Shebang(line) = self else { return None };
        let mut words = line.split_whitespace();
        let first = words.next()?;
        if first.ends_with("/env") {
            words.find(|word| !word.starts_with('-') && !word.contains('='))
        } else {
            Some(first)
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn the_first_executable_on_the_given_path_wins() {
        let root = tempfile::tempdir().unwrap();
        for (folder, mode) in [("a", 0o644), ("b", 0o755)] {
            let file = root.path().join(folder).join("tool");
            fs::create_dir(file.parent().unwrap()).unwrap();
            fs::write(&file, "#!/usr/bin/env -S node --x\n").unwrap();
            fs::set_permissions(file, fs::Permissions::from_mode(mode)).unwrap();
        }
        let find = |command, path| find_program(command, &[("PATH", path)].into_iter().collect(), root.path());
        assert_eq!(find("tool", "a:b"), Lookup::Found(root.path().join("b/tool")));
        assert_eq!(find("tool", "a"), Lookup::NotExecutable(root.path().join("a/tool")));
        assert_eq!(find("./b", "a"), Lookup::Folder(root.path().join("b")));
        assert_eq!(find("other", "a:b"), Lookup::Missing);
        assert_eq!(Header::of(&root.path().join("b/tool")).interpreter(), Some("node"));
    }
}
