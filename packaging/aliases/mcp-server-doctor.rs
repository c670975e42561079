// Answers to mcp-server-doctor's name, by starting the mcptend beside it. maturin cannot put Python's entry points
// into a wheel of programs, and a plain script would not run on Windows. The Windows part is type-checked, not run.

use std::process::{Command, ExitCode};
use std::{env, io};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("mcptend cannot be started; install it again: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> io::Result<ExitCode> {
    // pipx and uv put a link on PATH, which macOS does not resolve by itself.
    let own = if cfg!(unix) {
        env::current_exe()?.canonicalize()?
    } else {
        env::current_exe()?
    };
    let mut command =
        Command::new(own.with_file_name(format!("mcptend{}", env::consts::EXE_SUFFIX)));
    command.args(env::args_os().skip(1));
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(not(unix))]
    Ok(ExitCode::from(
        command
            .status()?
            .code()
            .and_then(|code| u8::try_from(code).ok())
            .unwrap_or(1),
    ))
}
