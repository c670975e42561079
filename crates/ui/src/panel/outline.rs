//! Which rows the list has, and where each lies.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use mcptend_model::{Health, Server, Status, count_each};
use mcptend_redact::Clean;

use super::Tab;
use crate::View;

/// Of an open agent's servers, so many are shown besides those that need the user.
const FIRST_FEW: usize = 5;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Filter {
    pub tab: Tab,
    pub problems_only: bool,
    /// `None` while the search field is closed.
    pub query: Option<String>,
    /// The names of the agents that are open, and of those that show all of their servers.
    pub open: BTreeSet<Clean>,
    pub whole: BTreeSet<Clean>,
}

/// Numbers are indices into the status.
pub(crate) enum Item {
    Heading(&'static str),
    Server(usize),
    Fault(usize),
    Untrusted { path: Clean, servers: usize },
    Agent(AgentSummary),
    Entry { server: usize, entry: usize },
    More { agent: usize, left: usize },
    Config(Clean),
}

#[derive(Clone)]
pub(crate) struct AgentSummary {
    pub index: usize,
    pub counts: BTreeMap<Health, usize>,
    /// As in "1 broken · 2 fine".
    pub tally: String,
    pub is_checking: bool,
    /// Each as the index of its server and its own, the worst first.
    entries: Vec<(usize, usize)>,
}

pub(crate) struct Row {
    pub item: Item,
    /// It stays the same from view to view.
    pub key: Arc<str>,
    pub top: f32,
    pub height: f32,
}

#[derive(Default)]
pub(crate) struct Outline {
    pub rows: Vec<Row>,
    pub height: f32,
    pub index_of: HashMap<Arc<str>, usize>,
    pub headline: String,
    pub fine: usize,
    pub is_checking: bool,
}

impl Outline {
    pub fn of(view: &View, filter: &Filter) -> Self {
        let status = &view.status;
        let fine = status.counts().get(&Health::Fine).copied().unwrap_or(0);
        let mut outline = Self {
            headline: headline(status),
            fine,
            is_checking: status.is_checking(),
            ..Self::default()
        };
        let query = filter.query.as_deref().unwrap_or("").trim().to_lowercase();
        match filter.tab {
            Tab::Servers => outline.add_servers(status, filter, &query),
            Tab::Agents => outline.add_agents(status, filter, &query),
            Tab::Apps => {}
        }
        outline
    }

    fn add(&mut self, item: Item, key: String, height: f32) {
        let key: Arc<str> = key.into();
        self.index_of.insert(Arc::clone(&key), self.rows.len());
        self.rows.push(Row {
            item,
            key,
            top: self.height,
            height,
        });
        self.height += height;
    }

    fn add_section(&mut self, title: &'static str, items: Vec<(Item, String, f32)>) {
        if !items.is_empty() {
            self.add(
                Item::Heading(title),
                title.into(),
                if self.rows.is_empty() { 25.0 } else { 31.0 },
            );
        }
        items
            .into_iter()
            .for_each(|(item, key, height)| self.add(item, key, height));
    }

    fn add_servers(&mut self, status: &Status, filter: &Filter, query: &str) {
        let mut sections: [Vec<(Item, String, f32)>; 3] = Default::default();
        for (index, fault) in status
            .files
            .iter()
            .enumerate()
            .filter(|(_, fault)| has(&fault.path, query))
        {
            sections[0].push((
                Item::Fault(index),
                format!("fault {} {}", fault.path, fault.finding.code),
                48.0,
            ));
        }
        let mut untrusted: BTreeMap<&Clean, BTreeSet<&Clean>> = BTreeMap::new();
        for (index, server) in status
            .servers
            .iter()
            .enumerate()
            .filter(|(_, server)| !server.hidden && matches(server, query))
        {
            for entry in server.entries.iter().filter(|entry| entry.trust.is_some()) {
                untrusted
                    .entry(&entry.path)
                    .or_default()
                    .insert(&entry.name);
            }
            let (section, height) = match server.health().needs_you() {
                true => (0, 48.0),
                false if filter.problems_only => continue,
                false => (if server.pinned { 1 } else { 2 }, 33.0),
            };
            sections[section].push((
                Item::Server(index),
                format!("server {}", server.name),
                height,
            ));
        }
        let waiting =
            untrusted
                .into_iter()
                .filter(|_| !filter.problems_only)
                .map(|(path, names)| {
                    (
                        Item::Untrusted {
                            path: path.clone(),
                            servers: names.len(),
                        },
                        format!("trust {path}"),
                        48.0,
                    )
                });
        let [troubled, pinned, rest] = sections;
        self.add_section("Needs you", troubled);
        self.add_section("Pinned", pinned);
        self.add_section("Waiting for your trust", waiting.collect());
        self.add_section("Everything else", rest);
    }

    fn add_agents(&mut self, status: &Status, filter: &Filter, query: &str) {
        for summary in agents(status) {
            let (index, agent) = (summary.index, &status.agents[summary.index]);
            let is_named = has(&agent.name, query);
            let needs_you = |&(server, entry): &(usize, usize)| {
                status.servers[server].entries[entry].health().needs_you()
            };
            let mut entries = summary.entries.clone();
            entries.retain(|&(server, _)| is_named || has_itself(&status.servers[server], query));
            if !is_named && entries.is_empty() {
                continue;
            }
            self.add(Item::Agent(summary), format!("agent {}", agent.name), 48.0);
            if is_named && !filter.open.contains(&agent.name) {
                continue;
            }
            entries.retain(|entry| !filter.problems_only || needs_you(entry));
            let few = FIRST_FEW.max(entries.iter().filter(|entry| needs_you(entry)).count());
            let shown = if filter.whole.contains(&agent.name) {
                entries.len()
            } else {
                few.min(entries.len())
            };
            for (number, fault) in status
                .files
                .iter()
                .enumerate()
                .filter(|(_, fault)| fault.label == agent.name)
            {
                self.add(
                    Item::Fault(number),
                    format!("fault {} {}", fault.path, fault.finding.code),
                    48.0,
                );
            }
            for &(server, entry) in &entries[..shown] {
                let (own, key) = (&status.servers[server].entries[entry], &agent.name);
                self.add(
                    Item::Entry { server, entry },
                    format!("entry {key} {} {} {:?}", own.name, own.path, own.project),
                    26.0,
                );
            }
            if entries.len() > few {
                self.add(
                    Item::More {
                        agent: index,
                        left: entries.len() - shown,
                    },
                    format!("more {}", agent.name),
                    26.0,
                );
            }
            for path in &agent.files {
                self.add(
                    Item::Config(path.clone()),
                    format!("config {} {path}", agent.name),
                    26.0,
                );
            }
        }
    }
}

pub(crate) fn headline(status: &Status) -> String {
    let counts = status.counts();
    match (status.needing_you(), status.files.is_empty()) {
        (0, _) if counts.contains_key(&Health::Checking) => "Checking your servers".into(),
        (0, _) if counts.is_empty() => "No servers".into(),
        (0, _) if !counts.contains_key(&Health::Fine) => "Nothing has been checked".into(),
        (0, _) => "Nothing needs you".into(),
        (1, true) => "1 server needs you".into(),
        (number, true) => format!("{number} servers need you"),
        (1, false) => "1 config needs you".into(),
        (number, false) => format!("{number} things need you"),
    }
}

/// The agents that have servers or faults, the worst first. Each is charged only with its own entries.
pub(crate) fn agents(status: &Status) -> Vec<AgentSummary> {
    let summary = |(index, agent): (usize, &mcptend_model::Agent)| {
        let mut entries: Vec<(Health, bool, usize, usize)> = Vec::new();
        for (number, server) in status
            .servers
            .iter()
            .enumerate()
            .filter(|(_, server)| !server.hidden)
        {
            let own = server
                .entries
                .iter()
                .enumerate()
                .filter(|(_, entry)| entry.label == agent.name);
            entries
                .extend(own.map(|(place, entry)| (entry.health(), !server.pinned, number, place)));
        }
        entries.sort_by_key(|&(health, is_unpinned, server, _)| {
            (health, is_unpinned, &status.servers[server].name)
        });
        let faults = status
            .files
            .iter()
            .filter(|fault| fault.label == agent.name)
            .map(|fault| fault.health());
        let counts = count_each(entries.iter().map(|entry| entry.0).chain(faults));
        let tally = Vec::from_iter(
            counts
                .iter()
                .map(|(health, number)| health.counted(*number)),
        )
        .join(" · ");
        let is_checking = entries
            .iter()
            .any(|&(.., server, place)| status.servers[server].entries[place].checking);
        AgentSummary {
            index,
            counts,
            tally,
            is_checking,
            entries: entries.iter().map(|entry| (entry.2, entry.3)).collect(),
        }
    };
    let mut all: Vec<AgentSummary> = status
        .agents
        .iter()
        .enumerate()
        .map(summary)
        .filter(|agent| !agent.counts.is_empty())
        .collect();
    all.sort_by_key(|agent| {
        agent
            .counts
            .keys()
            .next()
            .map(|worst| (*worst).min(Health::Checking))
    });
    all
}

fn matches(server: &Server, query: &str) -> bool {
    has_itself(server, query) || server.entries.iter().any(|entry| has(&entry.label, query))
}

fn has_itself(server: &Server, query: &str) -> bool {
    has(&server.name, query) || server.tools().iter().any(|tool| has(&tool.name, query))
}

fn has(text: &str, query: &str) -> bool {
    query.is_empty() || text.to_lowercase().contains(query)
}
