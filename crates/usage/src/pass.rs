//! The state of one reading of one source, which the readers of folders and of databases share.

use std::path::PathBuf;

use crate::bookmarks::Bookmarks;
use crate::source::Source;
use crate::tally::Counter;

pub struct Pass<'a> {
    pub source: &'a Source,
    pub counter: Counter<'a>,
    /// Where the last reading stopped.
    pub before: &'a Bookmarks,
    /// Where this one has got to. It stays empty if nothing is readable.
    pub after: Bookmarks,
    /// The first failure.
    pub unread: Option<Unread>,
}

/// A part of a history that could not be read.
#[derive(Debug)]
pub struct Unread {
    pub agent: String,
    pub path: PathBuf,
    pub reason: String,
}

impl Pass<'_> {
    /// Only the first failure is kept.
    pub fn note_failure(&mut self, path: impl Into<PathBuf>, reason: impl ToString) {
        if self.unread.is_none() {
            self.unread = Some(Unread {
                agent: self.source.agent.clone(),
                path: path.into(),
                reason: reason.to_string(),
            });
        }
    }
}
