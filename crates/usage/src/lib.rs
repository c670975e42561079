//! Counts MCP calls by agent and server, from the histories that the agents keep.
//!
//! A [`Ledger`] remembers a digest of each call that it has counted, so reading anything twice is harmless. Its
//! bookmarks only save time, and whenever one is in doubt the history is read again.

mod database;
mod digest;
mod folder;
mod formats;
mod ledger;
mod lines;
mod name;
mod table;
mod tally;
mod usage;

use std::path::PathBuf;

pub use ledger::{Ledger, Reading, Unread};
pub use mcptend_config::profile::HistoryFormat as Format;
pub use table::{Row, configured, count, table};
pub use usage::Usage;

/// A longer line, document or row is passed over.
const MAX_RECORD: usize = 16 << 20;

/// A place where an agent may keep a history. It need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub agent: String,
    pub format: Format,
    /// A folder to walk, or a database.
    pub path: PathBuf,
}
