//! The counts and the bookmarks of every agent, as they are stored.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use mcptend_store::Stored;
use serde::{Deserialize, Serialize};

use crate::bookmarks::Bookmarks;
use crate::digest::Digest;
use crate::event::Event;
use crate::formats::layout::Layout;
use crate::formats::layout_of;
use crate::journal::KEPT;
use crate::pass::{Harvest, Pass, Unread};
use crate::source::Source;
use crate::tally::{Counter, Tally};
use crate::usage::{self, Usage};
use crate::{database, folder};

/// All that has been counted so far. A call stays in it when its history is deleted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// An agent is here from the first time that any of its history could be read.
    agents: BTreeMap<String, Account>,
    /// As an account's sources, for those that hold no calls to count.
    #[serde(default)]
    logs: BTreeMap<Digest, Bookmarks>,
}

impl Stored for Ledger {
    const FILE: &'static str = "usage.json";
}

/// One agent's part of the ledger.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Account {
    tally: Tally,
    /// By the digest of the source's path.
    sources: BTreeMap<Digest, Bookmarks>,
}

/// What came of one call of [`Ledger::read`].
#[derive(Debug, Default)]
pub struct Reading {
    /// Whether the ledger needs saving.
    pub changed: bool,
    /// The first trouble with each source. The rest of it was read, and the next reading tries again.
    pub unread: Vec<Unread>,
    /// By agent. Some may have been read before.
    pub(crate) events: BTreeMap<String, Vec<Event>>,
}

impl Ledger {
    /// Reads what is new, and counts each call on its day in `zone`. It blocks, for long only the first time.
    pub fn read(&mut self, sources: &[Source], zone: &TimeZone, now: Timestamp) -> Reading {
        let mut reading = Reading::default();
        for source in sources {
            self.read_source(source, zone, now, &mut reading);
        }
        reading.events.retain(|_, events| !events.is_empty());
        self.agents.retain(|_, account| !account.sources.is_empty());
        for account in self.agents.values_mut() {
            account.tally.close_old_days();
        }
        reading
    }

    /// The next reading goes through everything again, and still counts no call twice.
    pub(crate) fn forget_bookmarks(&mut self) {
        self.logs.clear();
        for account in self.agents.values_mut() {
            for bookmarks in account.sources.values_mut() {
                *bookmarks = Bookmarks::default();
            }
        }
    }

    /// The agents that have a record.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.agents.keys().map(String::as_str)
    }

    /// A row for each of the agent's `known` servers and for each other one that it called, the most called first.
    /// `None` if no history of the agent was ever readable, which is not the same as no calls.
    pub fn usage(&self, agent: &str, known: &[&str], today: Date) -> Option<Vec<Usage>> {
        let account = self.agents.get(agent)?;
        Some(usage::by_server(&account.tally, known, today))
    }

    fn read_source(
        &mut self,
        source: &Source,
        zone: &TimeZone,
        now: Timestamp,
        reading: &mut Reading,
    ) {
        let layout = layout_of(source.format);
        let account = self.agents.entry(source.agent.clone()).or_default();
        let bookmarks = if layout.holds_counts() {
            &mut account.sources
        } else {
            &mut self.logs
        };
        let key = Digest::of_path(&source.path);
        let stored = bookmarks.remove(&key);
        let was_known = stored.is_some();
        let before = stored.unwrap_or_default();

        let mut pass = Pass {
            source,
            zone,
            harvest: Harvest {
                counter: Counter::new(&mut account.tally, zone),
                events: reading.events.entry(source.agent.clone()).or_default(),
                oldest: now - KEPT,
            },
            before: &before,
            after: Bookmarks::default(),
            unread: None,
        };
        match layout {
            Layout::Transcripts(transcripts) => folder::read_transcripts(&mut pass, &transcripts),
            Layout::Logs(logs) => folder::read_logs(&mut pass, &logs),
            Layout::Fragments(parse) => folder::read_fragments(&mut pass, parse),
            Layout::Database(tables) | Layout::LogDatabase(tables) => {
                database::read(&mut pass, tables)
            }
        }

        let has_changed = pass.harvest.counter.has_counted || pass.after != before;
        reading.changed |= has_changed;
        reading.unread.extend(pass.unread);
        // A source of which nothing has ever been read leaves no trace.
        if was_known || has_changed {
            bookmarks.insert(key, pass.after);
        }
    }
}
