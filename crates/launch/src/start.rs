//! What an agent hands to the system for a command, which is not always the command itself.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Header, Platform, Process};

/// When an agent puts a shell in front of the command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Wrapping {
    /// Never on Unix. On Windows a `.cmd` or `.bat` file gets its arguments escaped, so that they arrive whole.
    #[default]
    Exact,
    /// A script with no `#!` line is handed to `sh` rather than refused.
    ShForScripts,
    /// A `.cmd` or `.bat` file goes by its full path to `cmd /c`, which reads the arguments anew.
    CmdForScripts,
    /// Every command goes to `cmd /c`, as it is written.
    CmdForAll,
    /// The arguments are already a line for `cmd`, and must not be quoted.
    Verbatim,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Start {
    pub program: PathBuf,
    pub args: Vec<String>,
}

impl Process {
    pub fn start(&self) -> io::Result<Start> {
        let found = self.lookup().found();
        if self.env.platform() == Platform::Windows {
            return Ok(self.start_on_windows(found.unwrap_or_else(|| (&self.command).into())));
        }
        match found.filter(|found| Header::of(found) == Header::BareScript) {
            Some(script) if self.wrapping == Wrapping::ShForScripts => {
                Ok(self.behind("/bin/sh".into(), &[&script.to_string_lossy()]))
            }
            Some(_) => Err(io::Error::other("exec format error")),
            None => Ok(self.behind((&self.command).into(), &[])),
        }
    }

    fn start_on_windows(&self, program: PathBuf) -> Start {
        let locate = |name: &str| {
            crate::find_program(name, &self.env, &self.cwd)
                .found()
                .unwrap_or_else(|| name.into())
        };
        let (path, header) = (program.to_string_lossy().into_owned(), Header::of(&program));
        match (self.wrapping, header.interpreter()) {
            (Wrapping::CmdForAll, _) if !is_cmd(&program) => {
                self.behind(locate("cmd.exe"), &["/c", &self.command])
            }
            (Wrapping::CmdForScripts, _) if is_batch(&program) => {
                self.behind(locate("cmd.exe"), &["/C", &path])
            }
            // Windows knows no `#!`, but the launcher of the TypeScript SDK does.
            (_, Some(interpreter)) => self.behind(
                locate(interpreter.rsplit('/').next().unwrap_or_default()),
                &[&path],
            ),
            _ => self.behind(program, &[]),
        }
    }

    fn behind(&self, program: PathBuf, first: &[&str]) -> Start {
        Start {
            program,
            args: first
                .iter()
                .map(|&word| word.into())
                .chain(self.args.iter().cloned())
                .collect(),
        }
    }
}

impl Start {
    /// The words that `cmd /c` will read as a command line, if that is what starts.
    pub fn line_for_cmd(&self) -> Option<&[String]> {
        let flag = self
            .args
            .iter()
            .position(|arg| arg.eq_ignore_ascii_case("/c"))?;
        is_cmd(&self.program).then(|| &self.args[flag + 1..])
    }
}

fn is_cmd(program: &Path) -> bool {
    program
        .file_stem()
        .is_some_and(|name| name.eq_ignore_ascii_case("cmd"))
}

fn is_batch(program: &Path) -> bool {
    program.extension().is_some_and(|ending| {
        ending.eq_ignore_ascii_case("cmd") || ending.eq_ignore_ascii_case("bat")
    })
}

#[test]
fn each_way_of_starting_on_windows_gives_its_own_line() {
    let root = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("cmd.exe", "\0"),
        ("node.exe", "\0"),
        ("npx.cmd", "@node"),
        ("a.js", "#!/usr/bin/env node\n"),
    ] {
        std::fs::write(root.path().join(file), text).unwrap();
    }
    let line = |command: &str, wrapping| {
        let env = crate::Variables::on(Platform::Windows, [("PATHEXT", ".EXE;.CMD")]);
        let process = Process {
            command: command.into(),
            args: vec!["-y".into()],
            env,
            cwd: root.path().into(),
            wrapping,
        };
        let Start { program, args } = process.start().unwrap();
        let folder = root.path().join("").display().to_string();
        format!("{} {}", program.display(), args.join(" ")).replace(&folder, "")
    };
    assert_eq!(line("npx", Wrapping::Exact), "npx.cmd -y");
    assert_eq!(
        line("npx", Wrapping::CmdForScripts),
        "cmd.exe /C npx.cmd -y"
    );
    assert_eq!(line("node", Wrapping::CmdForScripts), "node.exe -y");
    assert_eq!(line("node", Wrapping::CmdForAll), "cmd.exe /c node -y");
    assert_eq!(line("cmd", Wrapping::CmdForAll), "cmd.exe -y");
    assert_eq!(
        line("./a.js", Wrapping::Exact).replace("./", ""),
        "node.exe a.js -y"
    );
}
