//! The commands that change a user's files. Each goes through one [`Session`], which shows a diff, asks, keeps a
//! backup and writes atomically.

mod connect;
mod copy;
mod destination;
mod fix;
mod merge;
mod session;
mod switch;
mod switch_edits;
mod translate;
mod undo;

use std::path::PathBuf;

pub use connect::{OwnServer, Snippet, connecting_prompt, installed_agents, lasting_path, snippet};
pub use copy::Copy;
use mcptend_checkup::Observer;
use mcptend_config::Entry;
use mcptend_model::DiffLine;
use mcptend_redact::Clean;
use mcptend_report::text::diff;
pub use session::Session;

/// Why a command could not make its changes.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Checkup(#[from] mcptend_checkup::Error),
    #[error(transparent)]
    Store(#[from] mcptend_store::Error),
    /// A file that was left as it was, and the reason.
    #[error("{} was not changed: {}", Clean::plain(&.0.to_string_lossy()), .1)]
    NotWritten(PathBuf, String),
    /// Why what was asked for cannot be done.
    #[error("{}", Clean::plain(.0))]
    Impossible(String),
}

/// Shows changes to the user and asks for their consent, in a terminal or a window.
pub trait Console: Observer {
    /// `text` is whole lines, and safe to print.
    fn show(&self, text: &str);

    /// A sentence on how things stand.
    fn say(&self, line: Clean) {
        self.show(&format!("{line}\n"));
    }

    /// Why the edit at hand is for review, for a console that does not show its finding.
    fn warn_of(&self, _concern: Clean) {}

    fn show_diff(&self, path: Clean, lines: Vec<DiffLine>) {
        self.show(&diff(&path, lines));
    }

    fn confirm(&self, question: &str) -> bool;

    /// Whether every question gets a yes that nobody has read, as with `--yes`.
    fn agrees_unseen(&self) -> bool {
        false
    }
}

/// What to ask before an experiment that the gate lets run only with consent.
pub fn consent_question(entry: &Entry, action: &Clean) -> Clean {
    let server = &entry.name;
    let agent = &entry.label;
    Clean::plain(&format!(
        "A change that may cure {server} in {agent} {action}. Start the server that way, to see whether it helps?"
    ))
}
