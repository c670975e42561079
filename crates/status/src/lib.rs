//! Reads the monitor's last results, and renders them for a terminal, a status bar, Prometheus, a person or a model.

pub mod bars;
mod log;
mod prometheus;
pub mod prose;
mod snapshot;
mod terminal;

pub use log::log_lines;
pub use prometheus::prometheus;
pub use snapshot::{Caveat, LOCK_FILE, Snapshot, is_monitored};
pub use terminal::terminal;

#[cfg(test)]
mod tests;
