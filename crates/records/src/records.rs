//! Brings the stored counts and events up to date, and answers for one entry at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use jiff::Timestamp;
use mcptend_config::profile::Scope;
use mcptend_config::{Entry, Host};
use mcptend_model::{Clean, History, Incident};
use mcptend_redact::{Masker, Secrets};
use mcptend_store::{Error, Store, Stored};
use serde::Serialize;

use crate::digest::Digest;
use crate::event::Event;
use crate::history::history;
use crate::journal::{EVENT_LIMIT, Journal, KEPT};
use crate::ledger::{Ledger, Reading};
use crate::name::Name;
use crate::pass::Unread;
use crate::source::all_sources;
use crate::table::{configured, local_zone};
use crate::wrapped::{self, Wrapped};

/// What the agents have written since the last reading. It is not masked or stored yet.
pub struct News {
    ledger: Ledger,
    reading: Reading,
    now: Timestamp,
}

impl News {
    /// It blocks, for long only the first time.
    pub fn gather(host: &Host, store: &Store) -> Result<Self, Error> {
        let mut ledger: Ledger = store.load()?;
        // The first release counted calls and kept no events.
        if !store.path(Journal::FILE).exists() {
            ledger.forget_bookmarks();
        }
        let now = Timestamp::now();
        let reading = ledger.read(&all_sources(host), &local_zone(), now);
        Ok(Self {
            ledger,
            reading,
            now,
        })
    }

    /// Masks the news by the secrets of `entries`, and stores it. Two programs may do so at once.
    pub fn save(
        self,
        host: &Host,
        store: &Store,
        entries: &[&Entry],
    ) -> Result<(Ledger, Vec<Unread>), Error> {
        let Self {
            ledger,
            reading,
            now,
        } = self;
        // The events go first, since the ledger says that they have been read.
        let is_first = reading.changed && !store.path(Journal::FILE).exists();
        if is_first || !reading.events.is_empty() {
            let masker = masker(host, entries);
            let added =
                store.update(|journal: &mut Journal| journal.add(reading.events, &masker, now));
            unless_damaged(added)?;
        }
        if reading.changed {
            store.save(&ledger)?;
        }
        Ok((ledger, reading.unread))
    }
}

/// The journal holds only what the agents' records do, so a damaged one is removed, and the next reading makes it anew.
fn unless_damaged<T: Default>(result: Result<T, Error>) -> Result<T, Error> {
    match result {
        Err(Error::Damaged(path, _)) if fs::remove_file(&path).is_ok() => Ok(T::default()),
        result => result,
    }
}

fn masker(host: &Host, entries: &[&Entry]) -> Masker {
    let mut secrets = Secrets::default();
    for (name, value) in host.env.iter() {
        secrets.add_inherited(name, value);
    }
    for entry in entries {
        entry.collect_secrets(&mut secrets);
    }
    secrets.masker()
}

/// The recent events of every server. The default has none.
#[derive(Default)]
pub struct Records {
    journal: Journal,
    wrapped: Vec<Wrapped>,
    /// The servers in each agent's configs, which tell where a server's name ends and its tool's begins.
    configured: BTreeMap<&'static str, BTreeSet<String>>,
    /// What could not be read this time.
    pub unread: Vec<Unread>,
}

/// An incident with its server, as `mcptend log` lists it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Logged {
    /// `None` from a wrapper that was not told its agent.
    pub agent: Option<Clean>,
    pub server: Clean,
    #[serde(flatten)]
    pub incident: Incident,
}

impl Records {
    /// Reads what is new, and stores it.
    pub fn read(host: &Host, store: &Store, entries: &[&Entry]) -> Result<(Self, Ledger), Error> {
        let (ledger, unread) = News::gather(host, store)?.save(host, store, entries)?;
        let records = Self::load(store, entries)?;
        Ok((Self { unread, ..records }, ledger))
    }

    /// Records that have nothing but the reason why they could not be read.
    pub fn failed(store: &Store, error: &Error) -> Self {
        let unread = Unread {
            path: store.folder().into(),
            reason: error.to_string(),
        };
        Self {
            unread: vec![unread],
            ..Self::default()
        }
    }

    /// What is stored. It also notes which of `entries` have changed.
    fn load(store: &Store, entries: &[&Entry]) -> Result<Self, Error> {
        let now = Timestamp::now();
        let mut records = Self {
            journal: unless_damaged(store.load())?,
            unread: Vec::new(),
            wrapped: wrapped::read(store, now - KEPT),
            configured: configured(entries.iter().copied()),
        };
        let is_news = |entry: &&&Entry| records.may_tell_of(entry) && !records.journal.knows(entry);
        let changed: Vec<&&Entry> = entries.iter().filter(is_news).collect();
        if !changed.is_empty() || records.journal.has_old(now) {
            store.update(|journal: &mut Journal| {
                journal.drop_old(now);
                for entry in changed {
                    journal.note_version(entry, now);
                }
                records.journal = journal.clone();
            })?;
        }
        Ok(records)
    }

    fn may_tell_of(&self, entry: &Entry) -> bool {
        !self.journal.events(&entry.agent.id).is_empty() || entry.spec.wrapper.is_some()
    }

    /// Whether a tool with no call in the entry's history has really had none. Some agents' records give only counts,
    /// and a very busy agent has more calls than are kept.
    pub fn knows_all_calls(&self, entry: &Entry, ledger: &Ledger) -> bool {
        let today = local_zone().to_datetime(Timestamp::now()).date();
        let Some(counts) = ledger.usage(&entry.agent.id, &[&entry.name], today) else {
            return false;
        };
        let is_called = counts
            .iter()
            .any(|row| row.is_known && row.calls_30_days > 0);
        let is_full = self.journal.events(&entry.agent.id).len() >= EVENT_LIMIT;
        !is_full && (!is_called || !self.history(entry).calls.is_empty())
    }

    /// All that is known of the entry's server in its agent.
    pub fn history(&self, entry: &Entry) -> History {
        self.history_since(entry, Timestamp::MIN)
    }

    fn history_since(&self, entry: &Entry, since: Timestamp) -> History {
        let mut events = self.events_by_server(&entry.agent.id, Some(&entry.name));
        let mut events = events.remove(entry.name.as_str()).unwrap_or_default();
        events.retain(|event| event.time >= since);
        // Another project may have another server of this name.
        if matches!(entry.layer.scope, Scope::Local | Scope::Project) {
            let folders = ["{slug:start}", "{slug:project}"]
                .map(|template| Digest::of_name(Path::new(&entry.places.text(template)?)));
            events.retain(|event| event.folder.is_none() || folders.contains(&event.folder));
        }
        let wrapped = self
            .wrapped
            .iter()
            .filter(|line| line.incident.time >= since && line.is_of(entry));
        let wrapped = wrapped.map(|line| line.incident.clone()).collect();
        history(&entry.name, &events, wrapped)
    }

    /// As [`Records::history`], without what happened before the entry last changed.
    pub fn history_as_it_is(&self, entry: &Entry) -> Option<History> {
        if !self.may_tell_of(entry) {
            return None;
        }
        let since = self.journal.unchanged_since(entry)?;
        Some(self.history_since(entry, since))
    }

    /// The incidents of all servers, also of those that are in no config now, the newest first.
    pub fn log(&self, entries: &[&Entry]) -> Vec<Logged> {
        // By agent and server.
        let mut servers: BTreeMap<_, (Vec<&Event>, Vec<Incident>)> = BTreeMap::new();
        for agent in self.journal.agents() {
            for (server, events) in self.events_by_server(agent, None) {
                let key = (Some(Clean::plain(agent)), Clean::plain(server));
                servers.entry(key).or_default().0 = events;
            }
        }
        for line in &self.wrapped {
            let (_, incidents) = servers.entry(line.owner(entries)).or_default();
            incidents.push(line.incident.clone());
        }

        let mut log = Vec::new();
        for ((agent, server), (events, wrapped)) in servers {
            for incident in history(&server, &events, wrapped).incidents {
                log.push(Logged {
                    agent: agent.clone(),
                    server: server.clone(),
                    incident,
                });
            }
        }
        log.sort_by_key(|logged| logged.incident.time);
        log.reverse();
        log
    }

    /// An agent's events for each of its servers, or for `only` one.
    fn events_by_server<'a>(
        &'a self,
        agent: &str,
        only: Option<&str>,
    ) -> BTreeMap<&'a str, Vec<&'a Event>> {
        let known = self.configured.get(agent).into_iter().flatten();
        let known: Vec<&str> = known.map(String::as_str).collect();
        let every_server = Name::every_server();
        let mut server_of: BTreeMap<&Name, Option<&str>> = BTreeMap::new();
        let mut by_server: BTreeMap<&str, Vec<&Event>> = BTreeMap::new();
        for event in self.journal.events(agent) {
            if event.server == every_server {
                by_server.values_mut().for_each(|events| events.push(event));
                continue;
            }
            let server = server_of
                .entry(&event.server)
                .or_insert_with(|| event.server.server(&known));
            if let Some(server) = *server
                && only.is_none_or(|only| only == server)
            {
                by_server.entry(server).or_default().push(event);
            }
        }
        by_server
    }
}

#[test]
fn version_1_of_the_journal_opens_whole() {
    let store = Store::at(concat!(env!("CARGO_MANIFEST_DIR"), "/samples/1").into());
    // Loading it through `Records` would remove a sample that no longer opens.
    let records = Records {
        journal: store.load().unwrap(),
        ..Records::default()
    };
    let texts = records
        .log(&[])
        .into_iter()
        .map(|logged| logged.incident.text.to_string());
    assert_eq!(
        Vec::from_iter(texts),
        [
            "a call found it dead; just before, a server said: Error: no index",
            "Ignoring non-JSON line",
            "Request timed out"
        ]
    );
}
