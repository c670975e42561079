//! Each command returns its exit code.

mod completions;
mod connect;
mod decide;
mod grants;
mod look;
mod monitor;
mod update;
mod usage;
mod write;

use std::path::{Component, Path, PathBuf};

use mcptend_checkup::{Request, store_of};
use mcptend_config::Host;
use mcptend_launch::Platform;
use mcptend_store::Store;

pub use self::look::check;
pub use self::usage::usage;
use crate::arguments::{Command, Scope};

pub async fn run(command: Command) -> anyhow::Result<u8> {
    match command {
        Command::Check(check) => look::check(&check),
        Command::Doctor(doctor) => look::doctor(doctor).await,
        Command::List(list) => look::list(&list).await,
        Command::Show(show) => look::show(&show).await,
        Command::Explain { rule } => look::explain(rule),
        Command::Fix(fix) => write::fix(fix).await,
        Command::Undo(undo) => write::undo(undo).await,
        Command::Enable(switch) => write::switch(switch, true).await,
        Command::Disable(switch) => write::switch(switch, false).await,
        Command::Copy(copy) => write::copy(copy).await,
        Command::Trust(trust) => decide::trust(trust).await,
        Command::Mark(mark) => decide::mark(&mark).await,
        Command::Watch(watch) => monitor::watch(&watch).await,
        Command::Status(status) => monitor::status(&status).await,
        Command::Usage(usage) => usage::usage(&usage),
        Command::Serve { server } => connect::serve(server).await,
        Command::App => monitor::app(),
        Command::Completions { shell } => completions::completions(shell),
        Command::Manpages { folder } => completions::manpages(&folder),
        Command::Update(update) => update::update(&update).await,
        Command::Connect(connect) => connect::connect(&connect).await,
        Command::Grants(command) => grants::grants(command).await,
    }
}

/// For the commands that read no config, and so work in any folder, even one that is gone.
fn store() -> anyhow::Result<Store> {
    Ok(store_of(&Host::home()?, Platform::CURRENT))
}

fn request(scope: &Scope) -> anyhow::Result<Request> {
    let host = Host::current()?;
    let paths = scope
        .paths
        .iter()
        .map(|path| absolute(&host, path))
        .collect();
    Ok(Request {
        paths,
        agent: scope.agent,
        ..Request::new(host)
    })
}

/// Links are not resolved, since a file's agent is known by the path that the agent uses.
fn absolute(host: &Host, path: &Path) -> PathBuf {
    let path = path
        .strip_prefix("~")
        .map_or_else(|_| host.cwd.join(path), |rest| host.home.join(rest));
    path.components().fold(PathBuf::new(), |mut tidy, part| {
        if part != Component::ParentDir || tidy.is_symlink() || !tidy.pop() {
            tidy.push(part);
        }
        tidy
    })
}
