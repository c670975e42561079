//! The resident program: a tray icon, the monitor and the desktop broker.
//!
//! A window costs over 100 MB, so each runs in a child process, which is this same program. The resident writes it a
//! line of JSON with the whole view whenever that changes, and reads a line for each action.

mod actions;
mod desk;
mod event;
mod granting;
mod icon;
mod login;
mod monitoring;
mod placement;
mod repairing;
mod resident;
mod single;
mod updating;
mod window;
mod windows;

use clap::Parser;
use mcptend_checkup::Request;
use mcptend_config::Host;
use mcptend_update::Start;

use crate::desk::{Current, Desktop};

/// mcptend's tray app. Starting it again opens its panel.
#[derive(Parser)]
#[command(name = "mcptend-app", version)]
struct Arguments {
    /// Open no window, even if there is no tray yet
    #[arg(long)]
    background: bool,
    /// Wait for the app that is ending, and take its place
    #[arg(long, hide = true)]
    successor: bool,
    /// Show the window that stdin describes
    #[arg(long, hide = true)]
    window: bool,
}

pub fn run() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    if arguments.window {
        return window::run();
    }
    let start = match arguments {
        Arguments {
            successor: true, ..
        } => Start::AsSuccessor,
        Arguments {
            background: true, ..
        } => Start::InBackground,
        _ => Start::InFront,
    };
    Current::host(move || reside(start))
}

fn reside(start: Start) -> anyhow::Result<()> {
    let host = Host::current()?;
    // The app is the user's and no project's, wherever it was started.
    let own = Request::new(Host {
        cwd: host.home.clone(),
        ..host
    });
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let ended = tokio::task::LocalSet::new().block_on(&runtime, resident::run(own, start));
    runtime.shutdown_background();
    ended
}
