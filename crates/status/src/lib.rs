//! The monitor's last results as plain data, and their renderings. All text in them is masked, and they hold the
//! names of variables and headers but never their values.

pub mod bars;
mod health;
mod log;
mod model;
mod prometheus;
pub mod prose;
mod snapshot;
mod terminal;
pub mod time;

pub use health::{Health, count_each};
pub use log::log_lines;
pub use model::*;
pub use prometheus::prometheus;
pub use snapshot::{Caveat, LOCK_FILE, Snapshot, is_monitored};
pub use terminal::terminal;

#[cfg(test)]
mod tests;
