//! What `mcptend watch` prints.

use mcptend_model::{Entry, FileFault, Health, Status};

/// A line for each thing that the status says. It holds no time, so it stays the same until that thing changes.
pub fn log_lines(status: &Status) -> Vec<String> {
    let notices = status.notices.iter();
    let mut lines: Vec<String> = notices.map(|notice| format!("! {notice}")).collect();
    lines.extend(status.files.iter().map(file_line));
    for entry in status.visible().flat_map(|server| &server.entries) {
        if entry.health() != Health::Checking {
            lines.push(entry_line(entry));
        }
    }
    if lines.is_empty() && status.servers.is_empty() {
        lines.push("No MCP server was found. `mcptend check` says where mcptend looked.".into());
    } else if lines.is_empty() && status.visible().next().is_none() {
        lines.push("Every server is hidden.".into());
    }
    lines
}

fn file_line(fault: &FileFault) -> String {
    let symbol = fault.health().symbol();
    format!("{symbol} {}: {}", fault.place(), fault.finding.message)
}

fn entry_line(entry: &Entry) -> String {
    let health = entry.health();
    let mut line = format!(
        "{} {} {} in {}",
        health.symbol(),
        entry.name,
        health.label(),
        entry.label
    );
    if health != Health::Fine {
        line += &format!(": {}", entry.reason());
    }
    line
}
