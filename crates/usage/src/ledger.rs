//! The counts and the bookmarks of every agent, as they are stored.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use mcptend_store::Stored;
use serde::{Deserialize, Serialize};

use crate::bookmarks::Bookmarks;
use crate::digest::Digest;
use crate::formats::layout::Layout;
use crate::formats::layout_of;
use crate::pass::{Pass, Unread};
use crate::source::Source;
use crate::tally::{Counter, Tally};
use crate::usage::{self, Usage};
use crate::{database, folder};

/// All that has been counted so far. A call stays in it when its history is deleted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// An agent is here from the first time that any of its history could be read.
    agents: BTreeMap<String, Account>,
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
}

impl Ledger {
    /// Counts the calls that are new, each on its day in `zone`. It blocks, for long only the first time.
    pub fn read(&mut self, sources: &[Source], zone: &TimeZone) -> Reading {
        let mut reading = Reading::default();
        for source in sources {
            let account = self.agents.entry(source.agent.clone()).or_default();
            account.read(source, zone, &mut reading);
        }
        self.agents.retain(|_, account| !account.sources.is_empty());
        for account in self.agents.values_mut() {
            account.tally.close_old_days();
        }
        reading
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
}

impl Account {
    fn read(&mut self, source: &Source, zone: &TimeZone, reading: &mut Reading) {
        let key = Digest::of_path(&source.path);
        let stored = self.sources.remove(&key);
        let was_known = stored.is_some();
        let before = stored.unwrap_or_default();

        let mut pass = Pass {
            source,
            counter: Counter::new(&mut self.tally, zone),
            before: &before,
            after: Bookmarks::default(),
            unread: None,
        };
        match layout_of(source.format) {
            Layout::Transcripts(transcripts) => folder::read_transcripts(&mut pass, &transcripts),
            Layout::Fragments(parse) => folder::read_fragments(&mut pass, parse),
            Layout::Database(tables) => database::read(&mut pass, tables),
        }

        let has_changed = pass.counter.has_counted || pass.after != before;
        reading.changed |= has_changed;
        reading.unread.extend(pass.unread);
        // A source of which nothing has ever been read leaves no trace.
        if was_known || has_changed {
            self.sources.insert(key, pass.after);
        }
    }
}
