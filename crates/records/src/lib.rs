//! Reads the histories and logs that the agents keep, for what they tell of MCP servers in real use.
//!
//! ```text
//! source ─► folder · database ─► formats ─┬─► call ──► tally ─► usage ─► table
//!                                         └─► event ─► journal ─► history ─► rules · log · tools
//! ```
//!
//! Every call and event has an id, so reading anything twice is harmless. The bookmarks in the [`Ledger`] only save
//! time, and whenever one is in doubt the history is read again. No argument and no result is kept.
//!
//! Start reading at `records.rs`.

mod arguments;
mod bookmarks;
mod database;
mod digest;
mod event;
mod folder;
mod formats;
mod history;
mod journal;
mod ledger;
mod lines;
mod name;
mod outcome;
mod pass;
mod records;
mod source;
mod table;
mod tally;
mod tools;
mod usage;
mod wrapped;

pub use ledger::{Ledger, Reading};
pub use mcptend_config::profile::HistoryFormat as Format;
pub use pass::Unread;
pub use records::{Logged, News, Records};
pub use source::{Source, all_sources};
pub use table::{Row, configured, local_zone, table};
pub use tools::{ToolRow, tool_rows};
pub use usage::Usage;
pub use wrapped::FILES as WRAPPER_FILES;
