//! What `mcptend watch` prints.

use crate::{Entry, FileFault, Health, Status};

/// A line for each thing that the status says. It holds no time, so it stays the same until that thing changes.
pub fn log_lines(status: &Status) -> Vec<String> {
    let file = |fault: &FileFault| {
        format!(
            "{} {}: {}",
            fault.health().symbol(),
            fault.place(),
            fault.finding.message
        )
    };
    let entry = |entry: &Entry| {
        let (health, agent) = (entry.health(), &entry.label);
        let reason = if health == Health::Fine {
            String::new()
        } else {
            format!(": {}", entry.reason())
        };
        format!(
            "{} {} {} in {agent}{reason}",
            health.symbol(),
            entry.name,
            health.label()
        )
    };
    let entries = status
        .visible()
        .flat_map(|server| &server.entries)
        .filter(|entry| entry.health() != Health::Checking);
    let notices = status.notices.iter().map(|notice| format!("! {notice}"));
    let mut lines = Vec::from_iter(
        notices
            .chain(status.files.iter().map(file))
            .chain(entries.map(entry)),
    );
    if lines.is_empty() && status.servers.is_empty() {
        lines.push("No MCP server was found. `mcptend check` says where mcptend looked.".into());
    } else if lines.is_empty() && status.visible().next().is_none() {
        lines.push("Every server is hidden.".into());
    }
    lines
}
