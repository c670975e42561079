//! The command line.

mod arguments;
mod commands;
mod terminal;

use std::process::ExitCode;

use mcptend_redact::Clean;

use crate::arguments::Command;

/// As `EX_USAGE`, apart from the codes that report on servers.
const WRONG_CALL: u8 = 64;

/// A mistake in the call that only shows once the configs are read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongCall(String);

fn main() -> ExitCode {
    let command = match Command::from_env() {
        Ok(command) => command,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(if error.use_stderr() { WRONG_CALL } else { 0 });
        }
    };
    ExitCode::from(run(command).unwrap_or_else(|error| {
        anstream::eprintln!("mcptend: {}", Clean::plain(&format!("{error:#}")));
        let checkup = match error.downcast_ref() {
            Some(mcptend_repair::Error::Checkup(inner)) => Some(inner),
            _ => error.downcast_ref(),
        };
        if error.is::<WrongCall>()
            || matches!(checkup, Some(mcptend_checkup::Error::UnknownServer(_)))
        {
            WRONG_CALL
        } else {
            1
        }
    }))
}

fn run(command: Command) -> anyhow::Result<u8> {
    // These start nothing, so they are spared the time that a runtime and its signal handlers take.
    match &command {
        Command::Check(check) => return commands::check(check),
        Command::Usage(usage) => return commands::usage(usage),
        _ => {}
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let code = runtime.block_on(async {
        let mut work = std::pin::pin!(commands::run(command));
        let signal = tokio::select! {
            biased;
            signal = terminal::interruption() => signal?,
            code = &mut work => return code,
        };
        // Dropping the work then kills whatever has not stopped by itself.
        mcptend_probe::stop_all().await;
        Ok(128 + signal)
    });
    // A name look-up that hangs must not keep the program alive.
    runtime.shutdown_background();
    code
}
