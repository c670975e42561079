//! The recent events of every agent, as they are stored.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::{SignedDuration, Timestamp};
use mcptend_config::Entry;
use mcptend_redact::Masker;
use mcptend_store::Stored;
use serde::{Deserialize, Serialize};

use crate::event::{Event, What};
use crate::outcome::on_one_line;

/// How long an event is kept.
pub const KEPT: SignedDuration = SignedDuration::from_hours(30 * 24);
/// The most events of one agent.
pub const EVENT_LIMIT: usize = 5000;
/// The most characters of an error, and of a tool's name.
const TEXT_LIMIT: usize = 400;
const TOOL_LIMIT: usize = 128;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Journal {
    /// By agent, the oldest first.
    agents: BTreeMap<String, Vec<Event>>,
    /// By the digest of the entry's place.
    entries: BTreeMap<String, Version>,
}

impl Stored for Journal {
    const FILE: &'static str = "events.json";
}

/// An entry as it was last seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Version {
    fingerprint: String,
    /// `None` if it has never been seen to change.
    changed: Option<Timestamp>,
}

impl Journal {
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.agents.keys().map(String::as_str)
    }

    pub fn events(&self, agent: &str) -> &[Event] {
        self.agents.get(agent).map_or(&[], Vec::as_slice)
    }

    /// Masks and adds the events that it lacks, and drops the old ones.
    pub fn add(&mut self, news: BTreeMap<String, Vec<Event>>, masker: &Masker, now: Timestamp) {
        for (agent, news) in news {
            let events = self.agents.entry(agent).or_default();
            let mut known: HashSet<_> = events.iter().map(|event| event.id).collect();
            for event in news {
                if known.insert(event.id) {
                    events.push(masked(event, masker));
                }
            }
        }
        self.drop_old(now);
        self.agents.values_mut().for_each(keep_newest);
    }

    pub fn has_old(&self, now: Timestamp) -> bool {
        let mut oldest = self.agents.values().filter_map(|events| events.first());
        oldest.any(|event| event.time < now - KEPT)
    }

    pub fn drop_old(&mut self, now: Timestamp) {
        for events in self.agents.values_mut() {
            events.retain(|event| event.time >= now - KEPT);
        }
    }

    /// Whether it knows the entry as it is now.
    pub fn knows(&self, entry: &Entry) -> bool {
        self.version_of(entry).is_some()
    }

    /// Notes that an entry is new, or has changed since it was last seen.
    pub fn note_version(&mut self, entry: &Entry, now: Timestamp) {
        if self.knows(entry) {
            return;
        }
        let key = entry.key();
        let version = Version {
            fingerprint: entry.fingerprint(),
            changed: self
                .entries
                .contains_key(&key)
                .then(|| saved_at(entry).unwrap_or(now).min(now)),
        };
        self.entries.insert(key, version);
    }

    /// From when on the events are of the entry as it is now. `None` for an entry that is only a draft.
    pub fn unchanged_since(&self, entry: &Entry) -> Option<Timestamp> {
        let version = self.version_of(entry)?;
        Some(version.changed.unwrap_or(Timestamp::MIN))
    }

    fn version_of(&self, entry: &Entry) -> Option<&Version> {
        let version = self.entries.get(&entry.key())?;
        (version.fingerprint == entry.fingerprint()).then_some(version)
    }
}

/// An entry has changed no later than its file.
fn saved_at(entry: &Entry) -> Option<Timestamp> {
    let modified = entry.file.path.metadata().ok()?.modified().ok()?;
    modified.try_into().ok()
}

fn masked(mut event: Event, masker: &Masker) -> Event {
    if let Some(text) = event.text_mut() {
        *text = masker
            .text(&on_one_line(text))
            .shortened(TEXT_LIMIT)
            .to_string();
    }
    if let What::Call(answer) = &mut event.what {
        answer
            .tool
            .truncate(answer.tool.floor_char_boundary(TOOL_LIMIT));
    }
    event
}

/// Sorts events by time, and leaves the newest that fit. Of a server's starts, only the last is of use.
pub fn keep_newest(events: &mut Vec<Event>) {
    events.sort_by_key(|event| event.time);
    events.reverse();
    let mut started = BTreeSet::new();
    events.retain(|event| {
        event.what != What::Started || started.insert((event.server.clone(), event.folder))
    });
    events.truncate(EVENT_LIMIT);
    events.reverse();
}
