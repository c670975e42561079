//! The rules. Entries and observations go in; notes come out, each of which may carry a change to try.
//!
//! A rule does no I/O: it reads its [`Evidence`] and asks a [`Machine`]. Its text is unmasked, and it puts what it
//! quotes at the end, since a report shortens a message only after masking it.

mod attempt;
mod changes;
mod evidence;
mod gate;
mod invocation;
mod machine;
mod note;
mod output;
mod placeholders;
mod portability;
mod rule;
mod rules;
mod set_up;
mod tools;

pub use attempt::Attempt;
pub use changes::assignment;
pub use evidence::{AcrossEvidence, Evidence, FileEvidence, Subject};
pub use gate::{Clearance, Concern, Gate, Risk};
pub use machine::{FileInfo, FileKind, LocalMachine, Machine};
pub use mcptend_model::{Grade, Kind, Severity};
pub use note::{Change, Note, Proposal, Search, Weight};
pub use output::{repeat_command, telling_line};
pub use rule::{Rule, across_agents, of_entry, of_failure, of_file, of_session};
pub use rules::raised;
pub use set_up::{set_up, set_up_mark};
pub use tools::{estimate_tokens, offered_tools, tool_fingerprint, tool_name};
