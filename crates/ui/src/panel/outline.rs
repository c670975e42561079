//! Which rows the list has, and where each lies. Nothing here draws.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use mcptend_model::{Clean, FileFault, Server, Status};

use crate::summary::{AgentSummary, EntryIndex, agent_summaries, fine_count, has_fixes, headline};

/// An open agent shows this many servers, or more if more need the user.
const FIRST_FEW: usize = 5;

const TWO_LINE_HEIGHT: f32 = 48.0;
const ONE_LINE_HEIGHT: f32 = 33.0;
/// The height of a row inside an agent.
const NESTED_HEIGHT: f32 = 26.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tab {
    #[default]
    Agents,
    Servers,
    Apps,
}

pub(super) const TABS: [(Tab, &str); 3] = [
    (Tab::Agents, "Agents"),
    (Tab::Servers, "Servers"),
    (Tab::Apps, "Apps"),
];

/// The user's choices that decide which rows there are.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Filter {
    pub tab: Tab,
    pub problems_only: bool,
    /// `None` while the search field is closed.
    pub query: Option<String>,
    /// The names of the agents whose servers are listed.
    pub open_agents: BTreeSet<Clean>,
    /// The names of the agents that list all of their servers, and not only the first few.
    pub unfolded_agents: BTreeSet<Clean>,
}

/// What a row shows. Servers, faults and agents are given by their index in the status.
pub(super) enum Item {
    Heading(&'static str),
    Server(usize),
    Fault(usize),
    /// A file that waits for trust, with the number of its servers.
    Untrusted {
        path: Clean,
        servers: usize,
    },
    Agent(AgentSummary),
    Entry(EntryIndex),
    /// The row that unfolds an agent's other servers. With none left out, it folds them again.
    More {
        agent: usize,
        left_out: usize,
    },
    /// The path of one of an agent's configs.
    Config(Clean),
}

impl Item {
    /// The server that this row stands for, if it stands for one.
    pub fn server<'a>(&self, status: &'a Status) -> Option<&'a Server> {
        match self {
            Self::Server(index) => Some(&status.servers[*index]),
            Self::Entry(index) => Some(index.server(status)),
            _ => None,
        }
    }
}

pub(super) struct Row {
    pub item: Item,
    /// Identifies the row from one view to the next.
    pub key: Arc<str>,
    /// The distance from the top of the list. It is set when the row is added to an outline.
    pub top: f32,
    pub height: f32,
}

impl Row {
    fn new(item: Item, key: String, height: f32) -> Self {
        Self {
            item,
            key: key.into(),
            top: 0.0,
            height,
        }
    }

    fn of_fault(index: usize, fault: &FileFault) -> Self {
        let key = format!("fault {} {}", fault.path, fault.finding.code);
        Self::new(Item::Fault(index), key, TWO_LINE_HEIGHT)
    }
}

/// The list's rows, and the other facts of the first page that take a pass over all servers.
#[derive(Default)]
pub(super) struct Outline {
    pub rows: Vec<Row>,
    pub height: f32,
    indices: HashMap<Arc<str>, usize>,
    pub headline: String,
    pub fine_count: usize,
    pub has_fixes: bool,
    pub is_checking: bool,
}

impl Outline {
    pub fn new(status: &Status, filter: &Filter) -> Self {
        let mut outline = Self {
            headline: headline(status),
            fine_count: fine_count(status),
            has_fixes: has_fixes(status),
            is_checking: status.is_checking(),
            ..Self::default()
        };
        let query = Query::new(filter.query.as_deref().unwrap_or(""));
        match filter.tab {
            Tab::Servers => outline.add_servers(status, filter, &query),
            Tab::Agents => {
                for summary in agent_summaries(status) {
                    outline.add_agent(status, filter, &query, summary);
                }
            }
            Tab::Apps => {}
        }
        outline
    }

    pub fn index_of(&self, key: &str) -> Option<usize> {
        self.indices.get(key).copied()
    }

    /// The indices of the rows that reach into this stretch of the list.
    pub fn rows_between(&self, top: f32, bottom: f32) -> Range<usize> {
        let first = self.rows.partition_point(|row| row.top + row.height < top);
        let end = self.rows.partition_point(|row| row.top <= bottom);
        first..end
    }

    fn add(&mut self, mut row: Row) {
        row.top = self.height;
        self.height += row.height;
        self.indices.insert(Arc::clone(&row.key), self.rows.len());
        self.rows.push(row);
    }

    /// Adds rows under a heading, unless there are none.
    fn add_section(&mut self, title: &'static str, rows: Vec<Row>) {
        if rows.is_empty() {
            return;
        }
        let height = if self.rows.is_empty() { 25.0 } else { 31.0 };
        self.add(Row::new(Item::Heading(title), title.into(), height));
        for row in rows {
            self.add(row);
        }
    }

    /// Adds the sections of the Servers tab.
    fn add_servers(&mut self, status: &Status, filter: &Filter, query: &Query) {
        let mut needing_you = Vec::new();
        let mut pinned = Vec::new();
        let mut others = Vec::new();
        for (index, fault) in status.files.iter().enumerate() {
            if query.matches(&fault.path) {
                needing_you.push(Row::of_fault(index, fault));
            }
        }
        for (index, server) in listed_servers(status, query) {
            let item = Item::Server(index);
            let key = format!("server {}", server.name);
            if server.health().needs_you() {
                needing_you.push(Row::new(item, key, TWO_LINE_HEIGHT));
            } else if server.pinned {
                pinned.push(Row::new(item, key, ONE_LINE_HEIGHT));
            } else {
                others.push(Row::new(item, key, ONE_LINE_HEIGHT));
            }
        }
        self.add_section("Needs you", needing_you);
        if !filter.problems_only {
            self.add_section("Pinned", pinned);
            self.add_section("Waiting for your trust", untrusted_rows(status, query));
            let title = if self.rows.is_empty() {
                "Your servers"
            } else {
                "Everything else"
            };
            self.add_section(title, others);
        }
    }

    /// Adds an agent's row and, if it is open, the rows inside it.
    fn add_agent(
        &mut self,
        status: &Status,
        filter: &Filter,
        query: &Query,
        summary: AgentSummary,
    ) {
        let agent_index = summary.index;
        let agent = &status.agents[agent_index];
        let mut entries = summary.entries.clone();
        let mut is_open = filter.open_agents.contains(&agent.name);
        // An agent that the search finds only by its servers is open, and lists only those.
        if !query.matches(&agent.name) {
            entries.retain(|index| query.matches_name_or_tool(index.server(status)));
            if entries.is_empty() {
                return;
            }
            is_open = true;
        }

        let key = format!("agent {}", agent.name);
        self.add(Row::new(Item::Agent(summary), key, TWO_LINE_HEIGHT));
        if !is_open {
            return;
        }
        for (index, fault) in status.files.iter().enumerate() {
            if fault.label == agent.name {
                self.add(Row::of_fault(index, fault));
            }
        }
        self.add_entries(status, filter, agent_index, entries);
        for path in &agent.files {
            let key = format!("config {} {path}", agent.name);
            self.add(Row::new(Item::Config(path.clone()), key, NESTED_HEIGHT));
        }
    }

    /// Adds an agent's first few entries or all of them, and the row that switches between the two.
    fn add_entries(
        &mut self,
        status: &Status,
        filter: &Filter,
        agent: usize,
        mut entries: Vec<EntryIndex>,
    ) {
        let agent_name = &status.agents[agent].name;
        let needs_you = |index: &EntryIndex| index.entry(status).health().needs_you();
        if filter.problems_only {
            entries.retain(needs_you);
        }
        let needing_you = entries.iter().filter(|index| needs_you(index)).count();
        let few = FIRST_FEW.max(needing_you);
        let shown = if filter.unfolded_agents.contains(agent_name) {
            entries.len()
        } else {
            few.min(entries.len())
        };

        for &index in &entries[..shown] {
            let entry = index.entry(status);
            let key = format!(
                "entry {agent_name} {} {} {:?}",
                entry.name, entry.path, entry.project
            );
            self.add(Row::new(Item::Entry(index), key, NESTED_HEIGHT));
        }
        if entries.len() > few {
            let left_out = entries.len() - shown;
            let key = format!("more {agent_name}");
            self.add(Row::new(Item::More { agent, left_out }, key, NESTED_HEIGHT));
        }
    }
}

/// The servers that are not hidden and that the search finds, each with its index.
fn listed_servers<'a>(
    status: &'a Status,
    query: &'a Query,
) -> impl Iterator<Item = (usize, &'a Server)> {
    let servers = status.servers.iter().enumerate();
    servers.filter(|(_, server)| !server.hidden && query.matches_server(server))
}

/// A row for each file whose servers wait for trust.
fn untrusted_rows(status: &Status, query: &Query) -> Vec<Row> {
    let mut names_by_file: BTreeMap<&Clean, BTreeSet<&Clean>> = BTreeMap::new();
    for (_, server) in listed_servers(status, query) {
        for entry in server.entries.iter().filter(|entry| entry.trust.is_some()) {
            let names = names_by_file.entry(&entry.path).or_default();
            names.insert(&entry.name);
        }
    }
    let mut rows = Vec::new();
    for (path, names) in names_by_file {
        let item = Item::Untrusted {
            path: path.clone(),
            servers: names.len(),
        };
        rows.push(Row::new(item, format!("trust {path}"), TWO_LINE_HEIGHT));
    }
    rows
}

/// What the user searches for, in lower case. An empty query matches everything.
struct Query(String);

impl Query {
    fn new(typed: &str) -> Self {
        Self(typed.trim().to_lowercase())
    }

    fn matches(&self, text: &str) -> bool {
        self.0.is_empty() || text.to_lowercase().contains(&self.0)
    }

    fn matches_name_or_tool(&self, server: &Server) -> bool {
        self.matches(&server.name) || server.tools().iter().any(|tool| self.matches(&tool.name))
    }

    /// A server is also found by the name of one of its agents.
    fn matches_server(&self, server: &Server) -> bool {
        self.matches_name_or_tool(server)
            || server
                .entries
                .iter()
                .any(|entry| self.matches(&entry.label))
    }
}
