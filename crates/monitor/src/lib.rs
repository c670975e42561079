//! Checks the servers on a schedule and when their configs change, and keeps the status file.
//!
//! A *round* looks for configs afresh and checks every server that is not backing off. Between rounds the monitor
//! sleeps until a file that it has read changes, and then checks only the entries that differ.

mod changes;
mod claim;
mod error;
mod job;
mod jobs;
mod monitor;
mod outcomes;
mod plan;
mod publish;
mod record;
mod records;
mod requests;
mod set_up;
pub mod settings;
mod share;
mod surveyor;
mod values;
mod watcher;

pub use changes::sharing_changes;
pub use error::Error;
pub use monitor::{Monitor, Options};
pub use records::{RecordWatcher, every_entry, with_records};
pub use requests::{ask, refresh};
pub use share::share_results;
pub use surveyor::as_in_a_terminal;
pub use watcher::Watcher;
