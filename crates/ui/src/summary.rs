//! What the panel and the widgets derive from the status: its headline, and a summary of each agent.

use std::collections::BTreeMap;

use mcptend_model::{Entry, FileFault, Health, Server, Status, count_each, tally_parts};

/// Where an entry is in the status.
#[derive(Clone, Copy)]
pub(crate) struct EntryIndex {
    server: usize,
    entry: usize,
}

impl EntryIndex {
    pub fn server(self, status: &Status) -> &Server {
        &status.servers[self.server]
    }

    pub fn entry(self, status: &Status) -> &Entry {
        &self.server(status).entries[self.entry]
    }
}

/// How one agent's own entries and files are doing.
pub(crate) struct AgentSummary {
    /// The agent's index in the status.
    pub index: usize,
    pub counts: BTreeMap<Health, usize>,
    /// As in "1 broken · 2 fine".
    pub tally: String,
    pub is_checking: bool,
    /// The worst first. Of those with the same health, the pinned ones come first.
    pub entries: Vec<EntryIndex>,
}

impl AgentSummary {
    fn new(status: &Status, index: usize) -> Self {
        let name = &*status.agents[index].name;
        let entries = visible_entries_of(status, name);

        let of_entries = || entries.iter().map(|at| at.entry(status).health());
        let faults = status.files.iter().filter(|fault| *fault.label == *name);
        let of_files: Vec<Health> = faults.map(FileFault::health).collect();
        let tally = tally_parts(of_files.len(), of_entries());
        let counts = count_each(of_entries().chain(of_files));

        Self {
            index,
            counts,
            tally: tally.join(" · "),
            is_checking: entries.iter().any(|at| at.entry(status).checking),
            entries,
        }
    }

    pub fn needs_you(&self) -> bool {
        self.counts.keys().any(|health| health.needs_you())
    }

    /// The key for sorting the worst first. All agents that need nothing rank alike, so a check does not move them.
    fn rank(&self) -> Option<Health> {
        let worst = *self.counts.keys().next()?;
        Some(worst.min(Health::Checking))
    }
}

/// The agents that have servers or faults, the worst first.
pub(crate) fn agent_summaries(status: &Status) -> Vec<AgentSummary> {
    let mut summaries: Vec<AgentSummary> = (0..status.agents.len())
        .map(|index| AgentSummary::new(status, index))
        .filter(|summary| !summary.counts.is_empty())
        .collect();
    summaries.sort_by_key(AgentSummary::rank);
    summaries
}

fn visible_entries_of(status: &Status, agent_name: &str) -> Vec<EntryIndex> {
    let mut found = Vec::new();
    for (server_index, server) in status.servers.iter().enumerate() {
        if server.hidden {
            continue;
        }
        for (entry_index, entry) in server.entries.iter().enumerate() {
            if *entry.label == *agent_name {
                found.push(EntryIndex {
                    server: server_index,
                    entry: entry_index,
                });
            }
        }
    }
    found.sort_by_cached_key(|at| {
        let server = at.server(status);
        (at.entry(status).health(), !server.pinned, &server.name)
    });
    found
}

/// The whole status in a few words, as in "3 servers need you".
pub(crate) fn headline(status: &Status) -> String {
    let has_file_faults = !status.files.is_empty();
    match status.needing_you() {
        0 => calm_headline(status).into(),
        1 if has_file_faults => "1 config needs you".into(),
        1 => "1 server needs you".into(),
        number if has_file_faults => format!("{number} things need you"),
        number => format!("{number} servers need you"),
    }
}

fn calm_headline(status: &Status) -> &'static str {
    let counts = status.counts();
    if counts.contains_key(&Health::Checking) {
        "Checking your servers"
    } else if counts.is_empty() {
        "No servers"
    } else if counts.contains_key(&Health::Fine) {
        "Nothing needs you"
    } else {
        "Nothing has been checked"
    }
}

pub(crate) fn fine_count(status: &Status) -> usize {
    status.counts().get(&Health::Fine).copied().unwrap_or(0)
}

/// Whether any problem that the list shows has an edit on offer.
pub(crate) fn has_fixes(status: &Status) -> bool {
    let entries = status.visible().flat_map(|server| &server.entries);
    let of_files = status.files.iter().map(|fault| &fault.finding);
    let mut problems = entries.flat_map(Entry::problems).chain(of_files);
    problems.any(|finding| finding.fix.is_some())
}

/// Whether any of the server's entries is paused.
pub(crate) fn is_paused(server: &Server) -> bool {
    server.entries.iter().any(|entry| entry.paused)
}

/// Whether the server is set up differently in two agents, and that counts as a problem.
pub(crate) fn differs(server: &Server) -> bool {
    let mut problems = server.entries.iter().flat_map(Entry::problems);
    problems.any(|finding| finding.code.is_difference())
}
