//! The state of one reading of one source, which the readers of folders and of databases share.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::bookmarks::Bookmarks;
use crate::event::Event;
use crate::journal::{EVENT_LIMIT, keep_newest};
use crate::source::Source;
use crate::tally::Counter;

pub struct Pass<'a> {
    pub source: &'a Source,
    pub zone: &'a TimeZone,
    pub harvest: Harvest<'a>,
    /// Where the last reading stopped.
    pub before: &'a Bookmarks,
    /// Where this one has got to. It stays empty if nothing is readable.
    pub after: Bookmarks,
    /// The first failure.
    pub unread: Option<Unread>,
}

/// Where the calls and the events of the records go.
pub struct Harvest<'a> {
    pub counter: Counter<'a>,
    /// Their texts are not masked yet.
    pub events: &'a mut Vec<Event>,
    /// Events before this time are of no interest.
    pub oldest: Timestamp,
}

impl Harvest<'_> {
    pub fn keep(&mut self, events: Vec<Event>) {
        let recent = events.into_iter().filter(|event| event.time >= self.oldest);
        self.events.extend(recent);
        if self.events.len() > 2 * EVENT_LIMIT {
            keep_newest(self.events);
        }
    }
}

/// A part of a history that could not be read.
#[derive(Debug)]
pub struct Unread {
    pub path: PathBuf,
    pub reason: String,
}

impl Pass<'_> {
    /// Only the first failure is kept.
    pub fn note_failure(&mut self, path: impl Into<PathBuf>, reason: impl ToString) {
        if self.unread.is_none() {
            self.unread = Some(Unread {
                path: path.into(),
                reason: reason.to_string(),
            });
        }
    }
}
