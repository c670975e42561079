//! What the system will do with a command: which file it names, what runs that file, and whether it may run.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::platform::Platform;
use crate::variables::Variables;

/// What `execvp` searches when there is no `PATH`.
const DEFAULT_PATH: &str = "/usr/bin:/bin";
/// What Windows tries when there is no `PATHEXT`.
const DEFAULT_EXTENSIONS: &str = ".COM;.EXE;.BAT;.CMD";

/// What the search for a command came to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    Found(PathBuf),
    /// A file has the name, but cannot be run.
    NotExecutable(PathBuf),
    /// The command is the path of a folder.
    Folder(PathBuf),
    Missing,
}

impl Lookup {
    pub fn found(self) -> Option<PathBuf> {
        match self {
            Self::Found(path) => Some(path),
            _ => None,
        }
    }
}

/// Finds the file that `command` names, by the rules of the platform that `env` belongs to.
pub fn find_program(command: &str, env: &Variables, cwd: &Path) -> Lookup {
    let is_windows = env.platform() == Platform::Windows;
    let is_path = command.contains('/') || (is_windows && command.contains('\\'));
    let candidates = if is_windows {
        windows_candidates(command, is_path, env)
    } else {
        unix_candidates(command, is_path, env)
    };

    let mut nearest_miss = Lookup::Missing;
    for candidate in candidates {
        let file = tidy(cwd.join(candidate));
        let Ok(metadata) = fs::metadata(&file) else {
            continue;
        };
        if metadata.is_file() && (is_windows || is_executable(&metadata)) {
            return Lookup::Found(file);
        }
        if !metadata.is_dir() {
            nearest_miss = Lookup::NotExecutable(file);
        } else if is_path {
            nearest_miss = Lookup::Folder(file);
        }
    }
    nearest_miss
}

/// The files that Unix tries, in order. They may be relative to the working folder.
fn unix_candidates(command: &str, is_path: bool, env: &Variables) -> Vec<PathBuf> {
    if is_path {
        return vec![command.into()];
    }
    let path = env.get("PATH").unwrap_or(DEFAULT_PATH);
    path.split(':')
        .map(|folder| Path::new(folder).join(command))
        .collect()
}

/// The files that Windows tries, in order. They may be relative to the working folder.
fn windows_candidates(command: &str, is_path: bool, env: &Variables) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    if !is_path && let Some(path) = env.get("PATH") {
        for folder in path.split(';').filter(|folder| !folder.is_empty()) {
            folders.push(Path::new(folder.trim_matches('"')));
        }
    }
    // Some agents look in the working folder first. Here it is last, so that a project cannot stand
    // in for a program.
    folders.push(Path::new(""));

    let names = runnable_names(command, env);
    let mut candidates = Vec::new();
    for folder in &folders {
        candidates.extend(names.iter().map(|name| folder.join(name)));
    }
    // Node.js puts a shell script `npx` beside `npx.cmd`, so a name with no extension comes after
    // all the others.
    candidates.extend(folders.iter().map(|folder| folder.join(command)));
    candidates
}

/// The command with each extension in `PATHEXT`. If it has one already, it comes first as it is.
fn runnable_names(command: &str, env: &Variables) -> Vec<String> {
    let list = env
        .get("PATHEXT")
        .unwrap_or(DEFAULT_EXTENSIONS)
        .to_lowercase();
    let extensions: Vec<&str> = list.split(';').filter(|part| !part.is_empty()).collect();

    let mut names = Vec::new();
    let lowercase = command.to_lowercase();
    if extensions.iter().any(|known| lowercase.ends_with(known)) {
        names.push(command.to_owned());
    }
    for extension in extensions {
        names.push(format!("{command}{extension}"));
    }
    names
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
    // Tests on Linux set the same mark, under its prefix for users' attributes.
    let name = if Platform::CURRENT == Platform::Macos {
        "com.apple.quarantine"
    } else {
        "user.com.apple.quarantine"
    };
    let mut mark = [0; 1024];
    let Ok(length) = rustix::fs::getxattr(file, name, &mut mark) else {
        return false;
    };
    // The mark opens with its flags, as four hexadecimal digits.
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
    use std::os::unix::fs::PermissionsExt;

    file.permissions().mode() & 0o111 != 0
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
    /// Machine code for this other system or processor.
    Foreign(&'static str),
    /// The rest of the `#!` line, with any carriage return.
    Shebang(String),
    /// Text with no `#!` line.
    BareScript,
}

impl Header {
    /// Reads the start of `program`.
    pub fn of(program: &Path) -> Self {
        // Opening a named pipe would block.
        if !program.is_file() {
            return Self::Binary;
        }
        let mut start = Vec::new();
        let read = File::open(program).and_then(|file| file.take(256).read_to_end(&mut start));
        if let Some(rest) = start.strip_prefix(b"#!") {
            let line = rest.split(|&byte| byte == b'\n').next().unwrap_or(rest);
            Self::Shebang(String::from_utf8_lossy(line).into_owned())
        } else if let Some(target) = foreign_target(&start) {
            Self::Foreign(target)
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

/// What a program that starts with these bytes is built for, unless that is this machine.
fn foreign_target(start: &[u8]) -> Option<&'static str> {
    use std::env::consts::{ARCH, OS};

    let (system, name) = match start {
        [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => ("macos", "macOS (Mach-O)"),
        [b'M', b'Z', 0x90 | 0x78, 0, ..] => ("windows", "Windows"),
        [0x7f, b'E', b'L', b'F', ..] => ("linux", "Linux"),
        _ => return None,
    };
    if system != OS {
        return Some(name);
    }
    // ELF names the processor here.
    match start.get(18..20).filter(|_| system == "linux")? {
        [0x3e, 0] if ARCH != "x86_64" => Some("another processor architecture, x86-64"),
        [0xb7, 0] if ARCH != "aarch64" => Some("another processor architecture, ARM64"),
        _ => None,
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
