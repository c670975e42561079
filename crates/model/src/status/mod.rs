//! The monitor's last results, which are also the status file's format. Fields may be added; none is ever removed or
//! changed. They hold the names of variables and headers, and never their values.

mod health;
mod stored_finding;

use std::collections::BTreeMap;

use jiff::Timestamp;
use mcptend_redact::Clean;
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::history::Failures;
use crate::incident::Incident;
use crate::name::name_key;
use crate::state::State;
use crate::tool::Tool;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub release: Clean,
    pub pid: u32,
    /// 0 if servers are checked only on request.
    pub interval_seconds: u64,
    /// When the last round over all servers ended.
    pub checked: Option<Timestamp>,
    /// The number of the last request for a check that has been carried out.
    pub answered: u64,
    /// Troubles of the monitor itself.
    pub notices: Vec<Clean>,
    /// Faults that belong to no one server.
    pub files: Vec<FileFault>,
    /// The worst first.
    pub servers: Vec<Server>,
    pub agents: Vec<Agent>,
}

/// A fault of a config file as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileFault {
    pub path: Clean,
    pub agent: Clean,
    /// The `name` of its [`Agent`].
    pub label: Clean,
    #[serde(flatten, with = "stored_finding")]
    pub finding: Finding,
}

/// Each profile of an agent, and each unknown app, is one by itself. They share an id, and differ in name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: Clean,
    pub name: Clean,
    pub files: Vec<Clean>,
}

/// One server, whatever the case and separators of its name in each agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Server {
    pub name: Clean,
    /// The worst of its entries'.
    pub state: State,
    pub pinned: bool,
    pub hidden: bool,
    /// It is set up differently on purpose.
    pub intended: bool,
    /// The worst first.
    pub entries: Vec<Entry>,
}

/// A server in one agent's file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub agent: Clean,
    /// The `name` of its [`Agent`].
    pub label: Clean,
    pub name: Clean,
    /// With `~` for the home folder.
    pub path: Clean,
    pub line: usize,
    /// The folder that it is for, if it is not for all.
    pub project: Option<Clean>,
    pub transport: Clean,
    /// Its command line or URL.
    pub target: Clean,
    pub env: Vec<Clean>,
    pub headers: Vec<Clean>,
    pub paused: bool,
    /// Whether a check starts or contacts it.
    pub starts: bool,
    /// While it waits for trust, the fingerprint that `mcptend trust` would store.
    pub trust: Option<Clean>,
    pub checking: bool,
    pub checked: Option<Timestamp>,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The oldest first.
    pub history: Vec<Turn>,
    pub comes_and_goes: bool,
    /// `None` if its agent keeps no readable record, or counting is off.
    pub calls: Option<Calls>,
    /// The last few in its agent's records, the newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub incidents: Vec<Incident>,
    /// For each tool that has failed in the last 30 days.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub failures: BTreeMap<Clean, Failures>,
}

/// What a check found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub state: State,
    /// It works, but its file has a fault for which its agent may reject the whole file.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub may_not_load: bool,
    pub message: Clean,
    pub hint: Option<Clean>,
    /// The cause of a failure comes first.
    #[serde(with = "stored_finding::list")]
    pub findings: Vec<Finding>,
    pub stderr_tail: Vec<Clean>,
    pub tools: Vec<Tool>,
    pub seconds: Option<f64>,
}

/// A change of state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub at: Timestamp,
    pub state: State,
    /// What had just changed in the config, as in "its command".
    pub after_change_of: Option<Clean>,
}

/// How often an agent has called a server's tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Calls {
    pub last_7_days: u64,
    pub last_30_days: u64,
    pub all: u64,
}

impl Status {
    /// The exact spelling wins over one that differs in case or separators.
    pub fn server(&self, name: &str) -> Option<&Server> {
        let exact = self.servers.iter().find(|server| *server.name == *name);
        exact.or_else(|| {
            self.servers
                .iter()
                .find(|server| name_key(&server.name) == name_key(name))
        })
    }

    pub fn visible(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().filter(|server| !server.hidden)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.servers.iter().flat_map(|server| &server.entries)
    }

    /// Marks no entry as being checked.
    pub fn end_checking(&mut self) {
        for entry in self
            .servers
            .iter_mut()
            .flat_map(|server| &mut server.entries)
        {
            entry.checking = false;
        }
    }

    pub fn is_checking(&self) -> bool {
        self.entries().any(|entry| entry.checking)
    }
}

impl Server {
    /// Those of all its agents, the newest first.
    pub fn incidents(&self) -> Vec<(&Entry, &Incident)> {
        let mut all = Vec::new();
        for entry in &self.entries {
            all.extend(entry.incidents.iter().map(|incident| (entry, incident)));
        }
        all.sort_by_key(|(_, incident)| std::cmp::Reverse(incident.time));
        all
    }

    /// Summed over the agents in which the tool has failed.
    pub fn failures_of(&self, tool: &str) -> Option<Failures> {
        let all = self.entries.iter().flat_map(|entry| &entry.failures);
        let of_tool = all.filter(|(name, _)| name_key(name) == name_key(tool));
        of_tool
            .map(|(_, failures)| *failures)
            .reduce(|one, other| Failures {
                calls: one.calls + other.calls,
                failed: one.failed + other.failed,
            })
    }

    /// As the agent with the most has them.
    pub fn tools(&self) -> &[Tool] {
        self.entries
            .iter()
            .map(|entry| &entry.outcome.tools[..])
            .max_by_key(|tools| tools.len())
            .unwrap_or_default()
    }
}

impl Entry {
    pub fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.outcome
            .findings
            .iter()
            .filter(|finding| finding.is_problem())
    }

    /// Its advice and notes, which change no state.
    pub fn remarks(&self) -> impl Iterator<Item = &Finding> {
        let findings = self.outcome.findings.iter();
        findings.filter(|finding| !finding.is_problem())
    }

    /// The file, and the line that a finding or else the entry is on.
    pub fn place(&self, finding: Option<&Finding>) -> String {
        let line = finding.and_then(Finding::line).unwrap_or(self.line);
        format!("{}:{line}", self.path)
    }
}

impl FileFault {
    pub fn place(&self) -> String {
        match self.finding.line() {
            Some(line) => format!("{}:{line}", self.path),
            None => self.path.to_string(),
        }
    }
}
