//! Reads the incidents that the wrapper, `mcptend run`, has appended to its files.

use std::fs;

use jiff::Timestamp;
use mcptend_config::Entry;
use mcptend_model::{Clean, Incident, name_key};
use mcptend_redact::MASK;
use mcptend_store::{Store, VERSION};
use serde::Deserialize;

/// The older first. The wrapper keeps each near a megabyte.
pub const FILES: [&str; 2] = ["incidents.old.jsonl", "incidents.jsonl"];

#[derive(Clone, Debug, Deserialize)]
pub struct Wrapped {
    version: u32,
    pub agent: Option<Clean>,
    pub server: Option<Clean>,
    /// The masked command line, from a wrapper that was not told the names.
    #[serde(default)]
    pub command: Vec<Clean>,
    #[serde(flatten)]
    pub incident: Incident,
}

/// A line that is half written, or is of a later release, is passed over.
pub fn read(store: &Store, since: Timestamp) -> Vec<Wrapped> {
    let mut all = Vec::new();
    for file in FILES {
        let text = fs::read(store.path(file)).unwrap_or_default();
        let lines = text.split(|&byte| byte == b'\n');
        all.extend(lines.filter_map(|line| serde_json::from_slice::<Wrapped>(line).ok()));
    }
    all.retain(|line| line.version <= VERSION && line.incident.time >= since);
    all
}

impl Wrapped {
    pub fn is_of(&self, entry: &Entry) -> bool {
        if self
            .agent
            .as_ref()
            .is_some_and(|agent| **agent != entry.agent.id)
        {
            return false;
        }
        match &self.server {
            Some(server) => name_key(server) == name_key(&entry.name),
            None => self.is_command_of(entry),
        }
    }

    /// Its agent and server. Where neither it nor an entry names the server, its command stands in.
    pub fn owner(&self, entries: &[&Entry]) -> (Option<Clean>, Clean) {
        let mut owners = entries.iter().filter(|entry| self.is_of(entry));
        match (owners.next(), owners.next()) {
            (Some(only), None) => (Some(Clean::plain(&only.agent.id)), Clean::plain(&only.name)),
            _ => {
                let command: Vec<&str> = self.command.iter().map(|word| &**word).collect();
                let command = Clean::plain(&command.join(" "));
                (self.agent.clone(), self.server.clone().unwrap_or(command))
            }
        }
    }

    fn is_command_of(&self, entry: &Entry) -> bool {
        let Some(process) = entry.process().filter(|_| entry.spec.wrapper.is_some()) else {
            return false;
        };
        let words: Vec<&String> = [&process.command]
            .into_iter()
            .chain(&process.args)
            .collect();
        let is_same =
            |(noted, word): (&Clean, &&String)| **noted == ***word || noted.contains(MASK);
        self.command.len() == words.len() && self.command.iter().zip(&words).all(is_same)
    }
}
