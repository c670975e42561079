//! The plain data that every front end shows. Each fact exists here once, and nothing here does I/O.
//!
//! Text that came from a server or a config is [`Clean`]: masked, and safe to print.

mod diff;
mod finding;
mod grant;
mod history;
mod incident;
mod mark;
mod memory;
mod name;
mod own_server;
mod rating;
mod rule_id;
mod settings;
mod state;
mod status;
mod tool;

pub mod desktop;
pub mod time;
pub mod words;

pub use diff::DiffLine;
pub use finding::{Finding, Fix, Region, Replacement, Snippet, Stage};
pub use grant::{Activity, CallOutcome, Grant, Grants, Level, LoggedCall};
pub use history::{Failures, History, Seen, ToolCall};
pub use incident::{Incident, IncidentKind};
pub use mark::Mark;
pub use mcptend_redact::Clean;
pub use memory::{Memory, Placing, Widget};
pub use name::name_key;
pub use own_server::OwnServer;
pub use rating::{Confidence, Grade, Kind, Severity};
pub use rule_id::RuleId;
pub use settings::{Interval, Period, Settings, Theme, UpdateChecks};
pub use state::{Health, State, count_each, tally_parts};
pub use status::{Agent, Calls, Entry, FileFault, Outcome, Server, Status, Turn};
pub use tool::Tool;
