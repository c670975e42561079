//! How a server is shown: its state, or what else about it needs a look.

use std::collections::BTreeMap;

use mcptend_report::text::{count, count_in};
use serde::Serialize;

use crate::{Entry, FileFault, Server, Severity, State, Status};

/// From the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Health {
    Broken,
    NeedsSignIn,
    Slow,
    Differs,
    Unsteady,
    Warning,
    /// For the first time since its entry changed.
    Checking,
    Fine,
    NotChecked,
}

impl Health {
    pub fn needs_you(self) -> bool {
        self < Self::Checking
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Differs => "set up differently",
            Self::Unsteady => "unsteady",
            Self::Warning => "with a warning",
            Self::Checking => "being checked",
            Self::Broken => State::Broken.label(),
            Self::NeedsSignIn => State::NeedsSignIn.label(),
            Self::Slow => State::Slow.label(),
            Self::Fine => State::Fine.label(),
            Self::NotChecked => State::NotChecked.label(),
        }
    }

    /// As in "2 need sign-in".
    pub fn counted(self, number: usize) -> String {
        count_in(number, self.label())
    }

    pub fn symbol(self) -> char {
        match self {
            Self::Broken => '◆',
            Self::Fine => '●',
            Self::Checking => '◌',
            Self::NotChecked => '–',
            _ => '○',
        }
    }
}

impl Entry {
    pub fn health(&self) -> Health {
        match self.outcome.state {
            State::Broken => Health::Broken,
            State::NeedsSignIn => Health::NeedsSignIn,
            State::Slow => Health::Slow,
            State::NotChecked if self.checking && self.checked.is_none() => Health::Checking,
            State::NotChecked => Health::NotChecked,
            State::Fine if self.problems().any(|finding| finding.is_difference()) => {
                Health::Differs
            }
            State::Fine if self.comes_and_goes => Health::Unsteady,
            State::Fine if self.problems().next().is_some() => Health::Warning,
            State::Fine => Health::Fine,
        }
    }

    /// The one sentence that says most about its health.
    pub fn reason(&self) -> &str {
        let finding = match self.health() {
            Health::Unsteady => return "it comes and goes",
            Health::Differs => self.problems().find(|finding| finding.is_difference()),
            Health::Warning => self.problems().next(),
            _ => None,
        };
        finding.map_or(&self.outcome.message, |finding| &finding.message)
    }
}

impl Server {
    pub fn health(&self) -> Health {
        self.entries
            .iter()
            .map(Entry::health)
            .min()
            .unwrap_or(Health::NotChecked)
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
        count_each(
            self.visible()
                .map(Server::health)
                .chain(self.files.iter().map(FileFault::health)),
        )
    }

    pub fn worst(&self) -> Health {
        self.counts()
            .into_keys()
            .next()
            .unwrap_or(Health::NotChecked)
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
        let faults = (!self.files.is_empty()).then(|| count(self.files.len(), "config fault"));
        let servers = count_each(self.visible().map(Server::health)).into_iter();
        let parts = Vec::from_iter(
            faults
                .into_iter()
                .chain(servers.map(|(health, number)| health.counted(number))),
        );
        match self.servers.len() {
            _ if !parts.is_empty() => parts.join(", "),
            0 => "No servers".into(),
            hidden => format!("{hidden} hidden"),
        }
    }

    /// As in "broken in Codex · fine in Claude Code, Cursor".
    pub fn standing(&self, server: &Server) -> String {
        self.standing_with(server, str::to_owned)
    }

    /// `name` says how an agent's label is written.
    pub(crate) fn standing_with(&self, server: &Server, name: impl Fn(&str) -> String) -> String {
        let mut agents: BTreeMap<Health, Vec<String>> = BTreeMap::new();
        for entry in &server.entries {
            agents
                .entry(entry.health())
                .or_default()
                .push(name(&entry.label));
        }
        let part = |(health, mut names): (Health, Vec<String>)| {
            names.dedup();
            format!("{} in {}", health.label(), names.join(", "))
        };
        agents.into_iter().map(part).collect::<Vec<_>>().join(" · ")
    }
}

pub fn count_each(healths: impl Iterator<Item = Health>) -> BTreeMap<Health, usize> {
    let mut counts = BTreeMap::new();
    healths.for_each(|health| *counts.entry(health).or_default() += 1);
    counts
}
