//! Each tool of a server: how its calls went, and what it costs.

use std::collections::BTreeMap;

use mcptend_config::Entry;
use mcptend_model::{Clean, ToolCall, name_key};
use mcptend_store::Costs;
use serde::Serialize;

use crate::records::Records;

/// One tool of one server in one agent, over the last 30 days.
#[derive(Clone, Debug, Serialize)]
pub struct ToolRow {
    pub agent: &'static str,
    pub server: Clean,
    pub tool: Clean,
    pub calls: usize,
    /// For any reason, a wrong argument too.
    pub failures: usize,
    pub median_ms: Option<u64>,
    /// 19 calls in 20 take no longer.
    pub slow_ms: Option<u64>,
    pub median_bytes: Option<u64>,
    pub largest_bytes: Option<u64>,
    /// What the agent sends of it with each request. `None` if it was not among the tools last listed.
    pub sent_tokens: Option<usize>,
}

/// A row for each tool that was called or is offered, the most called first.
pub fn tool_rows(records: &Records, entry: &Entry, costs: &Costs) -> Vec<ToolRow> {
    let history = records.history(entry);
    // An agent replaces the characters of a name that its model does not take.
    let mut rows: BTreeMap<String, ToolRow> = BTreeMap::new();
    for (tool, calls) in history.calls_by_tool() {
        rows.insert(name_key(tool), ToolRow::new(entry, tool, &calls));
    }
    for (tool, &tokens) in costs
        .of_tools(&entry.agent.id, &entry.name)
        .into_iter()
        .flatten()
    {
        let row = rows
            .entry(name_key(tool))
            .or_insert_with(|| ToolRow::new(entry, tool, &[]));
        row.tool = Clean::plain(tool);
        row.sent_tokens = Some(tokens);
    }
    let mut rows: Vec<ToolRow> = rows.into_values().collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.calls));
    rows
}

impl ToolRow {
    fn new(entry: &Entry, tool: &str, calls: &[&ToolCall]) -> Self {
        let durations = || calls.iter().filter_map(|call| call.millis);
        let sizes = || calls.iter().filter_map(|call| call.bytes);
        Self {
            agent: &entry.agent.id,
            server: Clean::plain(&entry.name),
            tool: Clean::plain(tool),
            calls: calls.len(),
            failures: calls.iter().filter(|call| call.has_failed).count(),
            median_ms: percentile(durations(), 50),
            slow_ms: percentile(durations(), 95),
            median_bytes: percentile(sizes(), 50),
            largest_bytes: sizes().max(),
            sent_tokens: None,
        }
    }
}

/// By the nearest rank.
fn percentile(values: impl Iterator<Item = u64>, percent: usize) -> Option<u64> {
    let mut values: Vec<u64> = values.collect();
    values.sort_unstable();
    let rank = (values.len() * percent).div_ceil(100);
    values.get(rank.checked_sub(1)?).copied()
}
