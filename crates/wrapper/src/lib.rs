//! `mcptend run`: stands between an agent and a stdio server, and keeps the server alive.
//!
//! ```text
//! agent ◄─► streams ◄─► relay ◄─► server ◄─► its process
//!                         ▲
//!                       keeper: starts it, explains its death, starts it again
//! ```
//!
//! The `relay` decides what becomes of each message and does no I/O. The `keeper` runs everything else.

mod account;
mod backoff;
mod decoder;
mod incidents;
mod junk;
mod keeper;
mod message;
mod questions;
mod relay;
mod secrets;
mod server;
mod session;
mod stderr;
mod streams;

use mcptend_launch::{Process, RunOptions};
use mcptend_store::Store;

pub use crate::keeper::run;

/// The longest line in bytes, in either direction.
const LINE_LIMIT: usize = 256 << 20;

/// What the wrapper is to run.
pub struct Job {
    /// The server, before it has its secrets.
    pub process: Process,
    pub options: RunOptions,
    /// Where incidents go, if anywhere.
    pub store: Option<Store>,
    /// A probe has started it. The server is then started once, and its failure shows as it would unwrapped.
    pub is_trial: bool,
}
