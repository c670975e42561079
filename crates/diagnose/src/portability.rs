//! On which systems a path, a command or a variable can exist, going by its text alone.

use mcptend_launch::Platform::{self, Linux, Macos, Windows};

use crate::invocation::program_name;

const UNIX: &[Platform] = &[Linux, Macos];
const FOLDERS_OF_MACOS: [&str; 6] = [
    "/Users/",
    "/Applications/",
    "/Library/",
    "/System/",
    "/Volumes/",
    "/opt/homebrew/",
];
const FOLDERS_OF_LINUX: [&str; 5] = ["/home/", "/mnt/", "/proc/", "/run/", "/snap/"];
/// `/usr/bin` is sealed on macOS, so no installer puts these there.
const INSTALLED_LATER: [&str; 9] = [
    "node", "npx", "npm", "uv", "uvx", "bun", "deno", "docker", "python",
];

/// Something in an entry that works only on some systems.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Habit {
    /// The systems on which it works.
    pub platforms: &'static [Platform],
    /// Why, in words that follow the name of the thing.
    pub because: &'static str,
    /// What to write instead.
    pub instead: &'static str,
    /// It cannot work elsewhere. If not set, an optional install would make it work.
    pub is_sure: bool,
}

pub(crate) const TWIN_NAME: Habit = Habit {
    platforms: UNIX,
    because: "differs from another variable only in letter case, which Windows ignores",
    instead: "keep one of them",
    is_sure: false,
};

/// A habit that fails on every other system.
fn sure(
    platforms: &'static [Platform],
    because: &'static str,
    instead: &'static str,
) -> Option<Habit> {
    Some(Habit {
        platforms,
        because,
        instead,
        is_sure: true,
    })
}

/// A habit that fails on other systems unless something optional is installed or set.
fn likely(
    platforms: &'static [Platform],
    because: &'static str,
    instead: &'static str,
) -> Option<Habit> {
    Some(Habit {
        platforms,
        because,
        instead,
        is_sure: false,
    })
}

/// Splits `C:\notes` into `C` and `notes`.
fn drive_and_rest(path: &str) -> Option<(char, &str)> {
    let drive = path.chars().next().filter(char::is_ascii_alphabetic)?;
    let rest = path[1..].strip_prefix(':')?.strip_prefix(['/', '\\'])?;
    Some((drive, rest))
}

/// For a text that may be anything, such as an argument.
pub(crate) fn of_text(text: &str) -> Option<Habit> {
    let relative = "use a path from the project's folder, or a variable";
    let starts_in = |folders: &[&str]| folders.iter().any(|folder| text.starts_with(folder));
    if drive_and_rest(text).is_some() {
        sure(&[Windows], "is a path of Windows", relative)
    } else if starts_in(&FOLDERS_OF_MACOS) {
        sure(&[Macos], "is a path of macOS", relative)
    } else if starts_in(&FOLDERS_OF_LINUX) {
        sure(&[Linux], "is a path of Linux", relative)
    } else {
        None
    }
}

/// For a text that is known to be a path.
pub(crate) fn of_path(path: &str) -> Option<Habit> {
    let lower = path.to_lowercase().replace('\\', "/");
    let runner = "start it with `uv run`, which finds the environment";
    let by_name = "name the program alone, or use a path from the project's folder";
    if let Some(habit) = of_text(path) {
        Some(habit)
    } else if lower.contains("venv/scripts/") {
        sure(
            &[Windows],
            "is in a virtual environment's Scripts folder, which is bin elsewhere",
            runner,
        )
    } else if lower.contains("venv/bin/") {
        sure(
            UNIX,
            "is in a virtual environment's bin folder, which is Scripts on Windows",
            runner,
        )
    } else if path.contains('\\') {
        sure(
            &[Windows],
            "has backslashes, which separate folders only on Windows",
            "write / for each",
        )
    } else if path
        .strip_prefix("/usr/bin/")
        .is_some_and(|name| INSTALLED_LATER.contains(&name))
    {
        sure(&[Linux], "is where only Linux installs it", by_name)
    } else if path.starts_with('/') && !path.starts_with("//") {
        sure(UNIX, "is a path of Unix", by_name)
    } else {
        None
    }
}

/// For an entry's command, which may be a path or a bare name.
pub(crate) fn of_command(command: &str) -> Option<Habit> {
    if let Some(habit) = of_path(command) {
        return Some(habit);
    }
    let ending = command.rsplit('.').next()?.to_lowercase();
    let directly = "start the server's own program directly";
    match (program_name(command).as_str(), ending.as_str()) {
        ("cmd" | "powershell" | "wsl", _) => sure(&[Windows], "is a program of Windows", directly),
        ("py", _) => sure(
            &[Windows],
            "is Python's launcher for Windows",
            "start it with `uv run`",
        ),
        (_, "exe" | "cmd" | "bat") => sure(
            &[Windows],
            "has an ending of Windows",
            "leave the ending out",
        ),
        ("sh" | "bash" | "zsh" | "env", _) | (_, "sh") => likely(
            UNIX,
            "needs the tools of Unix, which Windows has only if they were put on its PATH",
            directly,
        ),
        ("python3", _) => likely(
            UNIX,
            "is missing from python.org's installer for Windows",
            "start it with `uv run`",
        ),
        ("python", _) if command == "python" => likely(
            &[Linux, Windows],
            "is python3 on macOS",
            "start it with `uv run`",
        ),
        _ => None,
    }
}

/// For the name of a variable that an entry refers to.
pub(crate) fn of_variable(name: &str) -> Option<Habit> {
    let default = "give the reference a default, or use the agent's own placeholder";
    match name {
        "HOME" | "USER" | "PWD" | "TMPDIR" | "SHELL" => {
            likely(UNIX, "is not set on Windows", default)
        }
        "USERPROFILE" | "APPDATA" | "LOCALAPPDATA" | "PROGRAMFILES" => {
            sure(&[Windows], "is set only on Windows", default)
        }
        _ => None,
    }
}

/// For the value of `PATH` and its like.
pub(crate) fn of_folder_list(list: &str) -> Option<Habit> {
    let instead = "leave it to each machine's own variables";
    // The colon in `${env:PATH}` divides nothing.
    let without_references: String = list
        .split('{')
        .map(|part| part.rsplit('}').next().unwrap_or(part))
        .collect();
    if list.contains(';') {
        sure(
            &[Windows],
            "is divided by ;, which only Windows does",
            instead,
        )
    } else if without_references.contains(':') && drive_and_rest(list).is_none() {
        sure(UNIX, "is divided by :, where Windows has ;", instead)
    } else {
        None
    }
}

/// What this system calls a file that the path names from the other side of WSL.
pub(crate) fn across_wsl(path: &str, platform: Platform) -> Option<String> {
    match platform {
        Windows => wsl_path_on_windows(path),
        Linux => windows_path_in_wsl(path),
        Macos => None,
    }
}

/// Turns `/mnt/c/notes` into `C:\notes`.
fn wsl_path_on_windows(path: &str) -> Option<String> {
    let (drive, rest) = path.strip_prefix("/mnt/")?.split_once('/')?;
    if drive.len() != 1 {
        return None;
    }
    Some(format!(
        "{}:\\{}",
        drive.to_uppercase(),
        rest.replace('/', "\\")
    ))
}

/// Turns `C:\notes` into `/mnt/c/notes`, and `\\wsl$\Debian\home` into `/home`.
fn windows_path_in_wsl(path: &str) -> Option<String> {
    let slashed = path.replace('\\', "/");
    if let Some((drive, rest)) = drive_and_rest(&slashed) {
        return Some(format!("/mnt/{}/{rest}", drive.to_ascii_lowercase()));
    }
    let share = slashed
        .strip_prefix("//wsl$/")
        .or(slashed.strip_prefix("//wsl.localhost/"))?;
    let (_distribution, rest) = share.split_once('/')?;
    Some(format!("/{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_has_its_systems() {
        let all = &Platform::ALL[..];
        for (command, platforms) in [
            ("npx", all),
            ("./bin/notes", all),
            ("${workspaceFolder}/notes", all),
            ("pwsh", all),
            ("npx.cmd", &[Windows]),
            ("CMD.EXE", &[Windows]),
            ("c:/tools/notes", &[Windows]),
            (r".\notes", &[Windows]),
            (".venv/Scripts/python", &[Windows]),
            ("${workspaceFolder}/.venv/bin/python", UNIX),
            ("/bin/sh", UNIX),
            ("./start.sh", UNIX),
            ("/usr/bin/node", &[Linux]),
            ("/opt/homebrew/bin/uvx", &[Macos]),
            ("python", &[Linux, Windows]),
            ("é", all),
        ] {
            assert_eq!(
                of_command(command).map_or(all, |habit| habit.platforms),
                platforms,
                "{command}"
            );
        }
        assert_eq!(of_folder_list("${env:PATH}"), None);
        assert_eq!(of_folder_list("./bin:${env:PATH}").unwrap().platforms, UNIX);
    }

    #[test]
    fn a_path_crosses_wsl_in_both_directions() {
        assert_eq!(
            across_wsl("/mnt/c/my notes/a.js", Windows).unwrap(),
            r"C:\my notes\a.js"
        );
        assert_eq!(
            across_wsl(r"D:\notes\a.js", Linux).unwrap(),
            "/mnt/d/notes/a.js"
        );
        assert_eq!(
            across_wsl(r"\\wsl.localhost\Debian\home\me", Linux).unwrap(),
            "/home/me"
        );
        assert_eq!(
            [
                across_wsl("/mnt/data/a", Windows),
                across_wsl("/home/me", Linux)
            ],
            [None, None]
        );
    }
}
