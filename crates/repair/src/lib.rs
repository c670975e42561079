//! The commands that change a user's files. Each goes through one [`Session`], which shows a diff, asks, keeps a
//! backup and writes atomically.

mod connect;
mod copy;
mod fix;
mod merge;
mod session;
mod switch;
mod translate;
mod undo;

use std::path::PathBuf;

pub use connect::{OwnServer, Snippet, connecting_prompt, installed_agents, lasting_path, snippet};
pub use copy::Copy;
use mcptend_checkup::Observer;
use mcptend_config::Entry;
use mcptend_redact::Clean;
use mcptend_report::text::{DiffLine, diff};
pub use session::Session;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Checkup(#[from] mcptend_checkup::Error),
    #[error(transparent)]
    Store(#[from] mcptend_store::Error),
    #[error("{} was not changed: {}", Clean::plain(&.0.to_string_lossy()), .1)]
    NotWritten(PathBuf, String),
    #[error("{}", Clean::plain(.0))]
    Impossible(String),
}

/// The person at the other end.
pub trait Console: Observer {
    /// `text` is whole lines, and safe to print.
    fn show(&self, text: &str);

    /// A sentence on how things stand.
    fn say(&self, line: Clean) {
        self.show(&format!("{line}\n"));
    }

    fn show_diff(&self, path: Clean, lines: Vec<DiffLine>) {
        self.show(&diff(&path, lines));
    }

    fn confirm(&self, question: &str) -> bool;
}

/// What to ask before an experiment hands a server secrets that its agent withholds.
pub fn consent_question(entry: &Entry, variables: &[String]) -> Clean {
    let (agent, variables, server) = (&entry.agent.name, variables.join(" and "), &entry.name);
    Clean::plain(&format!(
        "{agent} withholds {variables} from {server}. Start the server with that, to see whether it helps?"
    ))
}
