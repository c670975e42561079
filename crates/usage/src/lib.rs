//! Counts MCP calls by agent and server, from the histories that the agents keep.
//!
//! A [`Ledger`] remembers a digest of each call that it has counted, so reading anything twice is harmless. Its
//! bookmarks only save time, and whenever one is in doubt the history is read again.
//!
//! Each [`Source`] is read by `folder` or `database`, in the way that its module under `formats` describes. The calls go
//! into a `tally` by day, which `usage` sums by server and `table` joins with the configs.

mod bookmarks;
mod database;
mod digest;
mod folder;
mod formats;
mod ledger;
mod lines;
mod name;
mod pass;
mod source;
mod table;
mod tally;
mod usage;

pub use ledger::{Ledger, Reading};
pub use mcptend_config::profile::HistoryFormat as Format;
pub use pass::Unread;
pub use source::Source;
pub use table::{Row, configured, count, table};
pub use usage::Usage;
