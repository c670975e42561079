//! The rules. Entries and observations go in; notes come out, each of which may carry a change to try.
//!
//! A rule starts nothing and writes nothing, though it may look at files. Its text is unmasked, and it puts what it
//! quotes at the end, since a report shortens a message only after masking it.

mod attempt;
mod changes;
mod evidence;
mod gate;
mod invocation;
mod note;
mod placeholders;
mod portability;
mod rule;
mod rules;
mod set_up;
mod tools;

pub use attempt::{Attempt, Subject};
pub use changes::assignment;
pub use evidence::{repeat_command, telling_line};
pub use gate::{Clearance, Concern, Gate, Risk};
pub use mcptend_model::{Grade, Kind, Severity};
pub use note::{Change, Note, Proposal, Search, Weight};
pub use rule::{Rule, across_agents, of_entry, of_failure, of_file, of_session};
pub use rules::raised;
pub use set_up::{set_up, set_up_mark};
pub use tools::{estimate_tokens, offered_tools, tool_fingerprint, tool_name};
