//! The counts and the bookmarks of every agent, as they are stored.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use mcptend_store::Stored;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::formats::{Layout, layout};
use crate::tally::{Counter, Tally};
use crate::{Source, Usage, database, folder, usage};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// An agent is here from the first time that any of its history could be read.
    agents: BTreeMap<String, Account>,
}

impl Stored for Ledger {
    const FILE: &'static str = "usage.json";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Account {
    tally: Tally,
    /// By the digest of the source's path.
    sources: BTreeMap<Digest, Bookmarks>,
}

/// How far a source has been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Bookmarks {
    /// By the digest of the path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<Digest, folder::Bookmark>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tables: BTreeMap<String, database::Bookmark>,
    /// For files too many to list: those that last changed before this Unix time have been read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_until: Option<u64>,
}

#[derive(Debug, Default)]
pub struct Reading {
    /// Whether the ledger needs saving.
    pub changed: bool,
    /// The first trouble with each source. The rest of it was read, and the next reading tries again.
    pub unread: Vec<Unread>,
}

#[derive(Debug)]
pub struct Unread {
    pub agent: String,
    pub path: PathBuf,
    pub reason: String,
}

/// One reading of one source.
pub(crate) struct Pass<'a> {
    pub source: &'a Source,
    pub counter: Counter<'a>,
    pub before: &'a Bookmarks,
    /// Stays empty if nothing is readable.
    pub after: Bookmarks,
    pub unread: Option<Unread>,
}

impl Pass<'_> {
    pub fn note(&mut self, path: impl Into<PathBuf>, reason: impl ToString) {
        let agent = self.source.agent.clone();
        self.unread.get_or_insert_with(|| Unread {
            agent,
            path: path.into(),
            reason: reason.to_string(),
        });
    }
}

impl Ledger {
    /// Counts the calls that are new, each on its day in `zone`. It blocks, for long only the first time.
    pub fn read(&mut self, sources: &[Source], zone: &TimeZone) -> Reading {
        let mut reading = Reading::default();
        for source in sources {
            let account = self.agents.entry(source.agent.clone()).or_default();
            let key = Digest::of(&[source.path.as_os_str().as_encoded_bytes()]);
            let (before, nothing) = (account.sources.remove(&key), Bookmarks::default());
            let mut pass = Pass {
                source,
                counter: Counter::new(&mut account.tally, zone),
                before: before.as_ref().unwrap_or(&nothing),
                after: Bookmarks::default(),
                unread: None,
            };
            match layout(source.format) {
                Layout::Transcripts(transcripts) => {
                    folder::read_transcripts(&mut pass, &transcripts)
                }
                Layout::Fragments(parse) => folder::read_fragments(&mut pass, parse),
                Layout::Database(tables) => database::read(&mut pass, tables),
            }
            reading.changed |= pass.counter.has_counted || pass.after != *pass.before;
            reading.unread.extend(pass.unread);
            if before.is_some() || pass.counter.has_counted || pass.after != nothing {
                account.sources.insert(key, pass.after);
            }
        }
        self.agents.retain(|_, account| !account.sources.is_empty());
        self.agents
            .values_mut()
            .for_each(|account| account.tally.close_old_days());
        reading
    }

    /// The agents that have a record.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.agents.keys().map(String::as_str)
    }

    /// A row for each of the agent's `known` servers and for each other one that it called, the most called first.
    /// `None` if no history of the agent was ever readable, which is not the same as no calls.
    pub fn usage(&self, agent: &str, known: &[&str], today: Date) -> Option<Vec<Usage>> {
        Some(usage::by_server(
            &self.agents.get(agent)?.tally,
            known,
            today,
        ))
    }
}
