//! Reads a command line: which program it runs, and which argument is the script, the package or the image.

use std::ops::Range;
use std::path::{Path, PathBuf};

use mcptend_config::{Entry, Span, Written};
use mcptend_launch::Process;

use crate::machine::Machine;

const SHELLS: [&str; 8] = [
    "bash",
    "sh",
    "zsh",
    "dash",
    "fish",
    "cmd",
    "powershell",
    "pwsh",
];
const SCRIPT_ENDINGS: [&str; 10] = [
    "js", "mjs", "cjs", "ts", "mts", "py", "sh", "rb", "jar", "dll",
];
const RUNNER_OPTIONS: &str = "--python -p --with --with-editable --with-requirements --index --index-url -i --default-index \
    --extra-index-url --registry --cache --cache-dir --prefix --directory --project --env-file --constraints -c --call \
    --node-options --exclude-newer --loglevel";
const DOCKER_SWITCHES: &str = "--rm --interactive --tty --detach --init --privileged --read-only --quiet --publish-all \
    --no-healthcheck --oom-kill-disable --sig-proxy";
/// Where installers put programs, often without telling every shell.
const USUAL_FOLDERS: [&str; 26] = [
    "~/.local/bin",
    "~/.cargo/bin",
    "~/.bun/bin",
    "~/.deno/bin",
    "~/.volta/bin",
    "~/go/bin",
    "~/.local/share/mise/shims",
    "~/.asdf/shims",
    "~/.pyenv/shims",
    "~/.nvm/versions/node/*/bin",
    "~/.local/share/fnm/aliases/default/bin",
    "macos:~/Library/Application Support/fnm/aliases/default/bin",
    "macos:/opt/homebrew/bin",
    "macos:/opt/homebrew/opt/node@*/bin",
    "macos:/opt/local/bin",
    "macos:/Applications/Docker.app/Contents/Resources/bin",
    "linux:/home/linuxbrew/.linuxbrew/bin",
    "unix:/usr/local/bin",
    "windows:$APPDATA/npm",
    "windows:$APPDATA/fnm/aliases/default",
    "windows:$NVM_SYMLINK",
    "windows:$PROGRAMFILES/nodejs",
    "windows:$PROGRAMFILES/Docker/Docker/resources/bin",
    "windows:$LOCALAPPDATA/Microsoft/WinGet/Links",
    "windows:$LOCALAPPDATA/Programs/Python/Python3*",
    "windows:~/scoop/shims",
];

pub(crate) struct Invocation<'a> {
    entry: &'a Entry,
    pub process: &'a Process,
    /// In lower case, with no folder or Windows extension. A `cmd /c` in front is looked through.
    pub program: String,
    /// The index of the program's first argument.
    first: usize,
}

/// The arguments of `docker run`.
pub(crate) struct Container {
    pub options: Range<usize>,
    pub image: usize,
}

impl<'a> Invocation<'a> {
    pub fn of(entry: &'a Entry) -> Option<Self> {
        let process = entry.process()?;
        let (program, first) = match (program_name(&process.command), &process.args[..]) {
            (outer, [flag, inner, ..])
                if outer == "cmd" && flag.eq_ignore_ascii_case("/c") && !inner.contains(' ') =>
            {
                (program_name(inner), 2)
            }
            (program, _) => (program, 0),
        };
        Some(Self {
            entry,
            process,
            program,
            first,
        })
    }

    pub fn args(&self) -> impl Iterator<Item = (usize, &'a str)> + Clone + use<'a> {
        self.process
            .args
            .iter()
            .map(String::as_str)
            .enumerate()
            .skip(self.first)
    }

    /// `None` for an argument that the agent split off `command`.
    pub fn written(&self, index: usize) -> Option<&'a Written> {
        self.entry
            .spec
            .args
            .get((index + self.entry.spec.args.len()).checked_sub(self.process.args.len())?)
    }

    pub fn span(&self, index: usize) -> Span {
        self.written(index)
            .or(self.entry.spec.command.as_ref())
            .map_or(self.entry.place.span, |written| written.place.span)
    }

    /// The program's own argument, if `cmd /c` is written in front of it.
    pub fn behind_cmd(&self) -> Option<&'a Written> {
        self.written(self.first.checked_sub(1)?)
    }

    pub fn is_shell(&self) -> bool {
        SHELLS.contains(&self.program.as_str())
    }

    pub fn is_python(&self) -> bool {
        self.program.starts_with("python")
    }

    /// The file that an interpreter is told to run.
    pub fn script(&self) -> Option<(usize, &'a str)> {
        let is_interpreter = self.is_python()
            || self.is_shell()
            || ["node", "bun", "deno", "tsx", "ruby", "java", "dotnet"]
                .contains(&self.program.as_str());
        let changes_the_rules = |arg: &str| {
            [
                "-m",
                "-c",
                "-lc",
                "-e",
                "-p",
                "x",
                "--eval",
                "-r",
                "--require",
                "--import",
                "--cwd",
                "-cp",
            ]
            .contains(&arg)
        };
        let (index, script) = self
            .args()
            .take_while(|(_, arg)| !changes_the_rules(arg))
            .find(|(_, arg)| !arg.starts_with('-') && *arg != "run")?;
        (is_interpreter
            && is_script(script)
            && !script.contains("://")
            && !script.starts_with("npm:")
            && !script.starts_with("jsr:"))
        .then_some((index, script))
    }

    /// The shell script that stands between the agent and the server.
    pub fn wrapper(&self, machine: &dyn Machine) -> Option<PathBuf> {
        if self.is_shell() {
            return self
                .script()
                .map(|(_, script)| self.process.cwd.join(script));
        }
        let is_shell = |interpreter: &str| SHELLS.contains(&program_name(interpreter).as_str());
        machine
            .lookup_entry(self.entry)?
            .found()
            .filter(|program| machine.header(program).interpreter().is_some_and(is_shell))
    }

    /// The package that a runner fetches, with any version.
    pub fn package(&self) -> Option<(usize, &'a str)> {
        let words: Vec<&str> = self.args().map(|(_, arg)| arg).take(2).collect();
        let (skipped, naming): (usize, &[&str]) = match (self.program.as_str(), &words[..]) {
            ("npx" | "bunx" | "pnpx", _) => (0, &["-p", "--package"]),
            ("pnpm" | "yarn", ["dlx", ..]) | ("bun", ["x", ..]) | ("npm", ["exec", ..]) => {
                (1, &["-p", "--package"])
            }
            ("uvx", _) => (0, &["--from"]),
            ("uv", ["tool", "run"]) => (2, &["--from"]),
            ("pipx", ["run", ..]) => (1, &["--spec"]),
            _ => return None,
        };
        let mut args = self.args().skip(skipped);
        loop {
            match args.next()? {
                (_, flag) if naming.contains(&flag) => return args.next(),
                (_, flag) if RUNNER_OPTIONS.split(' ').any(|option| option == flag) => {
                    args.next();
                }
                (index, word) if !word.starts_with('-') => return Some((index, word)),
                (index, flag) => {
                    if let Some((_, package)) = flag
                        .split_once('=')
                        .filter(|(flag, _)| naming.contains(flag))
                    {
                        return Some((index, package));
                    }
                }
            }
        }
    }

    pub fn container(&self) -> Option<Container> {
        let (run, _) = self
            .args()
            .take(3)
            .find(|(_, arg)| *arg == "run")
            .filter(|_| matches!(self.program.as_str(), "docker" | "podman"))?;
        let mut args = self
            .args()
            .filter(|(index, _)| *index > run && self.process.args[run - 1.min(run)] != "compose");
        loop {
            let (index, arg) = args.next()?;
            let is_switch = arg.contains('=')
                || DOCKER_SWITCHES.split(' ').any(|switch| switch == arg)
                || (!arg.starts_with("--")
                    && (arg.len() > 2 || arg.ends_with(['i', 't', 'd', 'q', 'P'])));
            if !arg.starts_with('-') {
                return Some(Container {
                    options: run + 1..index,
                    image: index,
                });
            } else if !is_switch {
                args.next();
            }
        }
    }

    /// The values given to any of a container's `flags`, as `-e X`, `--env=X` or `-eX`.
    pub fn values(&self, container: &Container, flags: &[&str]) -> Vec<(usize, &'a str)> {
        let value = |(index, arg): (usize, &'a str)| {
            flags.iter().find_map(|flag| match arg.strip_prefix(flag)? {
                "" => Some((index + 1, self.process.args.get(index + 1)?.as_str())),
                joined => Some((
                    index,
                    joined
                        .strip_prefix('=')
                        .or((flag.len() == 2).then_some(joined))?,
                )),
            })
        };
        self.args()
            .filter(|(index, _)| container.options.contains(index))
            .filter_map(value)
            .collect()
    }
}

pub(crate) fn program_name(command: &str) -> String {
    let name = command
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(command)
        .to_lowercase();
    [".exe", ".cmd", ".bat"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(&name)
        .into()
}

pub(crate) fn is_script(path: &str) -> bool {
    let ending = Path::new(path).extension();
    ending.is_some_and(|ending| SCRIPT_ENDINGS.iter().any(|known| ending == *known))
}

/// A program that starts what its arguments name, and holds no server of its own.
pub(crate) fn is_launcher(program: &str) -> bool {
    ["npx", "node", "uv", "uvx", "bun", "bunx", "docker"].contains(&program)
}

/// Of several versions, the one that sorts last comes first, since it is most often the newest.
pub(crate) fn usual_folders(machine: &dyn Machine, entry: &Entry) -> impl Iterator<Item = PathBuf> {
    USUAL_FOLDERS
        .iter()
        .flat_map(|template| machine.glob(&entry.places, template).into_iter().rev())
}

/// Where a program is that the server's `PATH` does not lead to.
pub(crate) fn find_elsewhere(machine: &dyn Machine, entry: &Entry, name: &str) -> Option<PathBuf> {
    let host = entry.host();
    // A relative folder of a `PATH` must not lead into the terminal's folder.
    let nowhere = Path::new("/");
    let in_folder = |folder: PathBuf| {
        machine
            .find_program(folder.join(name).to_str()?, &host.env, nowhere)
            .found()
    };
    [&entry.environment.agent, &host.env]
        .iter()
        .find_map(|env| machine.find_program(name, env, nowhere).found())
        .or_else(|| usual_folders(machine, entry).find_map(in_folder))
}
