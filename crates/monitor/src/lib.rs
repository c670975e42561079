//! Checks the servers on a schedule and when their configs change, and keeps the status file.
//!
//! A *round* looks for configs afresh and checks every server that is not backing off. Between rounds the monitor
//! sleeps until a file that it has read changes, and then checks only the entries that differ.

mod claim;
mod job;
mod jobs;
mod monitor;
mod outcome;
mod plan;
mod publish;
mod record;
mod requests;
mod set_up;
mod settings;
mod surveyor;
mod values;
mod watcher;

pub use monitor::{Monitor, Options};
pub use requests::ask;
pub use settings::{Interval, Period, Settings, Theme, UpdateChecks};
pub use surveyor::as_in_a_terminal;
pub use watcher::Watcher;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] mcptend_store::Error),
    #[error(
        "a monitor is already running for this user, as process {0}; `mcptend status` shows its results"
    )]
    AlreadyRunning(u32),
    #[error("{0}: {1}")]
    Settings(std::path::PathBuf, String),
}
