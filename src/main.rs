//! The command line.

mod arguments;
mod commands;
mod exit;
mod terminal;

use std::process::ExitCode;

use mcptend_model::Clean;

use crate::arguments::{Arguments, Command};

fn main() -> ExitCode {
    let arguments = match Arguments::from_env() {
        Ok(arguments) => arguments,
        Err(error) => {
            let _ = error.print();
            // clap also hands back `--help` and `--version` as errors.
            let code = if error.use_stderr() {
                exit::WRONG_CALL
            } else {
                exit::SUCCESS
            };
            return code.into();
        }
    };
    if arguments.verbose {
        mcptend_log::start(true);
    }
    match run(arguments.command) {
        Ok(code) => code.into(),
        Err(error) => {
            anstream::eprintln!("mcptend: {}", Clean::plain(&format!("{error:#}")));
            exit::of_error(&error).into()
        }
    }
}

fn run(command: Command) -> anyhow::Result<u8> {
    // These start nothing, so they are spared the time that a runtime and its signal handlers take.
    match &command {
        Command::Check(check) => return commands::check(check),
        Command::Usage(usage) => return commands::usage(usage),
        // These need to be the only thread.
        Command::Run(run) => return commands::keep_alive(run),
        Command::Secret(secret) => return commands::secret(secret),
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
        mcptend_process::stop_all().await;
        Ok(exit::of_signal(signal))
    });
    // A name look-up that hangs must not keep the program alive.
    runtime.shutdown_background();
    code
}
