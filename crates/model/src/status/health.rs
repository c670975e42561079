//! The health of each part of a status, and the counts and phrases that are made from it.

use std::collections::BTreeMap;

use super::{Entry, FileFault, Server, Status};
use crate::finding::Finding;
use crate::rating::Severity;
use crate::state::{Health, count_each, tally_parts};

impl Entry {
    pub fn health(&self) -> Health {
        let outcome = &self.outcome;
        let problems: Vec<&Finding> = self.problems().collect();
        match Health::of(outcome.state, outcome.may_not_load, &problems) {
            Health::NotChecked if self.checking && self.checked.is_none() => Health::Checking,
            Health::Fine | Health::Warning if self.comes_and_goes => Health::Unsteady,
            health => health,
        }
    }

    /// The one sentence that says most about its health.
    pub fn reason(&self) -> &str {
        let finding = match self.health() {
            Health::Unsteady => return "it comes and goes",
            Health::MayNotLoad => return "it works, but may be lost through a fault in its file",
            Health::Differs => self.difference(),
            Health::Warning => self.problems().next(),
            _ => None,
        };
        finding.map_or(&self.outcome.message, |finding| &finding.message)
    }

    /// As [`Entry::reason`], in the few words that a row has room for.
    pub fn title(&self) -> &str {
        let finding = match self.health() {
            Health::MayNotLoad => return "its file may not load",
            Health::Differs => self.difference(),
            Health::Warning => self.problems().next(),
            Health::Broken => self
                .problems()
                .find(|finding| finding.message == self.outcome.message),
            _ => None,
        };
        finding.map_or_else(|| self.reason(), |finding| &finding.title)
    }

    fn difference(&self) -> Option<&Finding> {
        self.problems().find(|finding| finding.code.is_difference())
    }
}

impl Server {
    /// The worst of its entries'.
    pub fn health(&self) -> Health {
        let worst = self.entries.iter().map(Entry::health).min();
        worst.unwrap_or(Health::NotChecked)
    }

    /// As in "broken in Codex · fine in Claude Code, Cursor".
    pub fn health_by_agent(&self) -> String {
        self.health_by_agent_with(str::to_owned)
    }

    /// `write_label` says how an agent's label is written, for a format that must quote it.
    pub fn health_by_agent_with(&self, write_label: impl Fn(&str) -> String) -> String {
        let mut agents: BTreeMap<Health, Vec<String>> = BTreeMap::new();
        for entry in &self.entries {
            let labels = agents.entry(entry.health()).or_default();
            labels.push(write_label(&entry.label));
        }
        let mut parts = Vec::new();
        for (health, mut labels) in agents {
            labels.dedup();
            parts.push(format!("{} in {}", health.label(), labels.join(", ")));
        }
        parts.join(" · ")
    }
}

impl FileFault {
    pub fn health(&self) -> Health {
        if self.finding.severity == Severity::Error {
            Health::Broken
        } else {
            Health::Warning
        }
    }
}

impl Status {
    /// Of the servers that are not hidden, and of the files at fault.
    pub fn counts(&self) -> BTreeMap<Health, usize> {
        let servers = self.visible().map(Server::health);
        let files = self.files.iter().map(FileFault::health);
        count_each(servers.chain(files))
    }

    pub fn worst(&self) -> Health {
        let worst = self.counts().into_keys().next();
        worst.unwrap_or(Health::NotChecked)
    }

    pub fn needing_you(&self) -> usize {
        self.counts()
            .into_iter()
            .filter(|(health, _)| health.needs_you())
            .map(|(_, number)| number)
            .sum()
    }

    /// As in "1 config fault, 1 broken, 6 fine".
    pub fn tally(&self) -> String {
        let parts = tally_parts(self.files.len(), self.visible().map(Server::health));
        if !parts.is_empty() {
            parts.join(", ")
        } else if self.servers.is_empty() {
            "No servers".into()
        } else {
            format!("{} hidden", self.servers.len())
        }
    }
}
