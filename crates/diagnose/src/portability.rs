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

/// Something that only some systems have.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Habit {
    pub platforms: &'static [Platform],
    /// Follows the name of the thing.
    pub because: &'static str,
    pub instead: &'static str,
    /// Otherwise an optional install makes it work elsewhere too.
    pub is_sure: bool,
}

pub(crate) const TWIN_NAME: Habit = Habit {
    platforms: UNIX,
    because: "differs from another variable only in letter case, which Windows ignores",
    instead: "keep one of them",
    is_sure: false,
};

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

fn drive_and_rest(path: &str) -> Option<(char, &str)> {
    let drive = path.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((
        drive,
        path[1..].strip_prefix(':')?.strip_prefix(['/', '\\'])?,
    ))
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
    let (lower, runner) = (
        path.to_lowercase().replace('\\', "/"),
        "start it with `uv run`, which finds the environment",
    );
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

pub(crate) fn of_command(command: &str) -> Option<Habit> {
    let (ending, directly) = (
        command.rsplit('.').next()?.to_lowercase(),
        "start the server's own program directly",
    );
    of_path(command).or_else(|| match (program_name(command).as_str(), ending.as_str()) {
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
    })
}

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
    let slashed = path.replace('\\', "/");
    match platform {
        Windows => {
            let (drive, rest) = path
                .strip_prefix("/mnt/")?
                .split_once('/')
                .filter(|(drive, _)| drive.len() == 1)?;
            Some(format!(
                "{}:\\{}",
                drive.to_uppercase(),
                rest.replace('/', "\\")
            ))
        }
        Linux => match drive_and_rest(&slashed) {
            Some((drive, rest)) => Some(format!("/mnt/{}/{rest}", drive.to_ascii_lowercase())),
            None => {
                let inside = slashed
                    .strip_prefix("//wsl$/")
                    .or(slashed.strip_prefix("//wsl.localhost/"))?;
                Some(format!("/{}", inside.split_once('/')?.1))
            }
        },
        Macos => None,
    }
}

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
