//! Each command returns its exit code.

mod add;
mod call;
mod completions;
mod connect;
mod context;
mod decide;
mod grants;
mod log;
mod look;
mod monitor;
mod secret;
mod tool_usage;
mod update;
mod usage;
mod wrapper;
mod write;

use mcptend_monitor::sharing_changes;
use mcptend_repair::Wrap;

pub use self::look::check;
pub use self::secret::secret;
pub use self::usage::usage;
pub use self::wrapper::keep_alive;
use crate::arguments::{Command, Scope};

pub async fn run(command: Command) -> anyhow::Result<u8> {
    if changes_the_status(&command) {
        let request = context::request(&Scope::default())?;
        sharing_changes(request, dispatch(command)).await
    } else {
        dispatch(command).await
    }
}

/// `doctor` and `fix` are not among these, since they have results of their own to share.
fn changes_the_status(command: &Command) -> bool {
    match command {
        Command::Undo(_)
        | Command::Add(_)
        | Command::Remove(_)
        | Command::Enable(_)
        | Command::Disable(_)
        | Command::Copy(_)
        | Command::Wrap(_)
        | Command::Unwrap(_)
        | Command::Trust(_)
        | Command::Mark(_) => true,
        Command::Connect(connect) => connect.write,
        _ => false,
    }
}

async fn dispatch(command: Command) -> anyhow::Result<u8> {
    match command {
        Command::Check(check) => look::check(&check),
        Command::Doctor(doctor) => look::doctor(doctor).await,
        Command::List(list) => look::list(&list).await,
        Command::Show(show) => look::show(&show).await,
        Command::Explain { rule } => look::explain(rule),
        Command::Fix(fix) => write::fix(fix).await,
        Command::Undo(undo) => write::undo(undo).await,
        Command::Add(add) => add::add(add).await,
        Command::Remove(remove) => add::remove(remove).await,
        Command::Enable(switch) => write::switch(switch, true).await,
        Command::Disable(switch) => write::switch(switch, false).await,
        Command::Copy(copy) => write::copy(copy).await,
        Command::Wrap(call) => {
            let shared_too = call.project;
            wrapper::wrap(call.entries, Wrap::On { shared_too }).await
        }
        Command::Unwrap(call) => wrapper::wrap(call, Wrap::Off).await,
        Command::Run(_) | Command::Secret(_) => {
            unreachable!("`main` runs these before any thread starts")
        }
        Command::Trust(trust) => decide::trust(trust).await,
        Command::Mark(mark) => decide::mark(&mark).await,
        Command::Watch(watch) => monitor::watch(&watch).await,
        Command::Status(status) => monitor::status(&status).await,
        Command::Usage(usage) => usage::usage(&usage),
        Command::Log(log) => log::log(&log).await,
        Command::Call(call) => call::call(call).await,
        Command::Serve { server } => connect::serve(server).await,
        Command::App(app) => monitor::app(&app),
        Command::Completions { shell } => completions::completions(shell),
        Command::Manpages { folder } => completions::manpages(&folder),
        Command::Update(update) => update::update(&update).await,
        Command::Connect(connect) => connect::connect(&connect).await,
        Command::Grants(command) => grants::grants(command).await,
    }
}
