//! The resident program: a tray icon, the monitor and the desktop broker.
//!
//! A window costs over 100 MB, so each runs in a child process, which is this same program. The resident writes it a
//! line of JSON with the whole view whenever that changes, and reads a line for each action.

mod actions;
mod desk;
mod granting;
mod icon;
mod repairing;
mod resident;
mod window;
mod windows;

use std::path::PathBuf;
use std::sync::LazyLock;

use clap::Parser;
use mcptend_checkup::Request;
use mcptend_config::Host;

/// Taken at the start, since an upgrade deletes the file that is running.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_exe().unwrap_or_default());

/// mcptend's tray app. Starting it again opens its panel.
#[derive(Parser)]
#[command(name = "mcptend-app", version)]
struct Arguments {
    /// Open no window, even if there is no tray yet
    #[arg(long)]
    background: bool,
    /// Show the window that stdin describes
    #[arg(long, hide = true)]
    window: bool,
}

pub fn run() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    if arguments.window {
        return window::run();
    }
    LazyLock::force(&PROGRAM);
    let host = Host::current()?;
    // The app is the user's and no project's, wherever it was started.
    let own = Request::new(Host { cwd: host.home.clone(), ..host });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = tokio::task::LocalSet::new().block_on(&runtime, resident::run(own, arguments.background));
    runtime.shutdown_background();
    ended
}
