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
        if let Self::Found(path) = self {
            Some(path)
        } else {
            None
        }
    }
}

/// Follows the rules of the platform that `env` belongs to.
pub fn find_program(command: &str, env: &Variables, cwd: &Path) -> Lookup {
    let is_windows = env.platform() == Platform::Windows;
    let is_path = command.contains('/') || (is_windows && command.contains('\\'));
    let mut nearest_miss = Lookup::Missing;
    for file in candidates(command, is_path, env) {
        let file = tidy(cwd.join(file));
        match fs::metadata(&file) {
            Ok(found) if found.is_dir() && is_path => nearest_miss = Lookup::Folder(file),
            Ok(found) if found.is_file() && (is_windows || is_executable(&found)) => {
                return Lookup::Found(file);
            }
            Ok(found) if !found.is_dir() => nearest_miss = Lookup::NotExecutable(file),
            _ => {}
        }
    }
    nearest_miss
}

fn candidates(command: &str, is_path: bool, env: &Variables) -> Vec<PathBuf> {
    if env.platform() != Platform::Windows {
        let path = if is_path {
            ""
        } else {
            env.get("PATH").unwrap_or(DEFAULT_PATH)
        };
        return path
            .split(':')
            .map(|folder| Path::new(folder).join(command))
            .collect();
    }
    // Some agents look in the working folder first. Here it is last, so that a project cannot stand in for a program.
    let on_path = env
        .get("PATH")
        .filter(|_| !is_path)
        .unwrap_or("")
        .split(';')
        .filter(|folder| !folder.is_empty());
    let folders = on_path
        .map(|folder| folder.trim_matches('"'))
        .chain([""])
        .map(Path::new);
    let endings = env
        .get("PATHEXT")
        .unwrap_or(DEFAULT_EXTENSIONS)
        .to_lowercase();
    let endings = endings.split(';').filter(|ending| !ending.is_empty());
    let has_ending = endings
        .clone()
        .any(|ending| command.to_lowercase().ends_with(ending));
    let names = Vec::from_iter(
        has_ending
            .then_some("")
            .into_iter()
            .chain(endings)
            .map(|ending| [command, ending].concat()),
    );
    // Node.js puts a shell script `npx` beside `npx.cmd`, so a name with no ending comes after all the others.
    let runnable = folders
        .clone()
        .flat_map(|folder| names.iter().map(|name| folder.join(name)));
    runnable
        .chain(folders.map(|folder| folder.join(command)))
        .collect()
}

/// Gives a path the separators of this system, where a profile or a config has mixed them.
pub fn tidy(path: PathBuf) -> PathBuf {
    if Platform::CURRENT == Platform::Windows {
        path.components().collect()
    } else {
        path
    }
}

/// Whether macOS has marked a file as downloaded, and the user has not yet allowed it to run.
#[cfg(unix)]
pub fn is_quarantined(file: &Path) -> bool {
    const IS_APPROVED: u16 = 0x40;
    // Linux keeps the same mark under its prefix for users' attributes.
    let name = if Platform::CURRENT == Platform::Macos {
        "com.apple.quarantine"
    } else {
        "user.com.apple.quarantine"
    };
    let mut mark = [0; 1024];
    let Ok(length) = rustix::fs::getxattr(file, name, &mut mark) else {
        return false;
    };
    let flags = str::from_utf8(&mark[..length.min(4)])
        .ok()
        .and_then(|flags| u16::from_str_radix(flags, 16).ok());
    flags.is_some_and(|flags| flags & IS_APPROVED == 0)
}

#[cfg(not(unix))]
pub fn is_quarantined(_: &Path) -> bool {
    false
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
        // To open a named pipe would block.
        if !program.is_file() {
            return Self::Binary;
        }
        let mut start = Vec::new();
        let read = File::open(program).and_then(|file| file.take(256).read_to_end(&mut start));
        if let Some(rest) = start.strip_prefix(b"#!") {
            let line = rest.split(|&byte| byte == b'\n').next().unwrap_or(rest);
            Self::Shebang(String::from_utf8_lossy(line).into_owned())
        } else if read.is_err() || start.contains(&0) {
            Self::Binary
        } else {
            Self::BareScript
        }
    }

    /// The program that a `#!` line asks for, looking through `env`.
    pub fn interpreter(&self) -> Option<&str> {
        let Self::Shebang(line) = self else {
            return None;
        };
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
        let find = |command, path| {
            find_program(
                command,
                &[("PATH", path)].into_iter().collect(),
                root.path(),
            )
        };
        assert_eq!(
            find("tool", "a:b"),
            Lookup::Found(root.path().join("b/tool"))
        );
        assert_eq!(
            find("tool", "a"),
            Lookup::NotExecutable(root.path().join("a/tool"))
        );
        assert_eq!(find("./b", "a"), Lookup::Folder(root.path().join("b")));
        assert_eq!(find("other", "a:b"), Lookup::Missing);
        assert_eq!(
            Header::of(&root.path().join("b/tool")).interpreter(),
            Some("node")
        );
    }

    #[test]
    fn windows_tries_each_ending_in_each_folder_before_a_bare_name() {
        let root = tempfile::tempdir().unwrap();
        for file in [
            "a/npx",
            "a/only",
            "b/npx.cmd",
            "b/uv.cmd",
            "b/uv.exe",
            "c/npx.exe",
            "npx.com",
            "here.bat",
        ] {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), "").unwrap();
        }
        let mut env = Variables::on(Platform::Windows, [("Path", "a;;\"b\";c")]);
        let find = |command, env: &Variables| find_program(command, env, root.path()).found();
        for (command, file) in [
            ("npx", "b/npx.cmd"),
            ("uv", "b/uv.exe"),
            ("uv.cmd", "b/uv.cmd"),
            ("c/npx", "c/npx.exe"),
            ("only", "a/only"),
            ("here", "here.bat"),
        ] {
            assert_eq!(find(command, &env), Some(root.path().join(file)));
        }
        env.set("PATHEXT", ".EXE");
        assert_eq!(find("npx", &env), Some(root.path().join("c/npx.exe")));
    }
}
