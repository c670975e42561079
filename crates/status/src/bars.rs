//! The status for a shell's prompt and for status bars.

use mcptend_model::{Health, Status};
use serde_json::json;

use crate::snapshot::{Caveat, Snapshot};

/// Only counts and our own words, since a shell may expand whatever is in its prompt.
pub fn line(snapshot: &Snapshot) -> String {
    let mut words = vec!["mcp".to_owned()];
    for (symbol, number) in counts_by_symbol(&snapshot.status) {
        words.push(format!("{symbol}{number}"));
    }
    match snapshot.caveat() {
        Some(caveat @ Caveat::NotRunning) if snapshot.is_stale() => {
            words.push(format!("(stale, {})", caveat.label()));
        }
        Some(caveat) => words.push(format!("({})", caveat.label())),
        None => {}
    }
    if !snapshot.status.notices.is_empty() {
        words.push("(see mcptend status)".into());
    }
    words.join(" ")
}

/// The worst first. Healths that share a symbol are neighbours, and are counted together.
fn counts_by_symbol(status: &Status) -> Vec<(char, usize)> {
    let mut counts: Vec<(char, usize)> = Vec::new();
    for (health, number) in status.counts() {
        if health == Health::NotChecked {
            continue;
        }
        match counts.last_mut() {
            Some((symbol, sum)) if *symbol == health.symbol() => *sum += number,
            _ => counts.push((health.symbol(), number)),
        }
    }
    counts
}

/// For a custom module with `"return-type": "json"`.
pub fn waybar(snapshot: &Snapshot) -> String {
    // Waybar reads its texts as Pango markup.
    let tooltip = menu(snapshot)
        .join("\n")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let class = css_class(snapshot);
    json!({"text": line(snapshot), "tooltip": tooltip, "class": class, "alt": class}).to_string()
}

fn css_class(snapshot: &Snapshot) -> &'static str {
    let worst = snapshot.status.worst();
    if snapshot.caveat().is_some() {
        "unknown"
    } else if worst == Health::Broken {
        "broken"
    } else if worst.needs_you() || !snapshot.status.notices.is_empty() {
        "attention"
    } else {
        "fine"
    }
}

/// For a plugin of SwiftBar or xbar.
pub fn swiftbar(snapshot: &Snapshot) -> String {
    let mut text = format!("{}\n---", line(snapshot));
    for item in menu(snapshot) {
        // A `|` starts a line's parameters, among which is a command to run.
        let item = item.replace('|', "¦");
        text += &format!("\n{item} | emojize=false symbolize=false length=100");
    }
    text
}

/// No line starts with outside text, so none can be taken for a separator or a submenu.
fn menu(snapshot: &Snapshot) -> Vec<String> {
    let status = &snapshot.status;
    let mut lines = Vec::new();
    for warning in snapshot.warnings() {
        lines.push(format!("! {warning}"));
    }
    for fault in &status.files {
        let symbol = fault.health().symbol();
        lines.push(format!(
            "{symbol} {}: {}",
            fault.path, fault.finding.message
        ));
    }
    for server in status.visible() {
        if server.health().needs_you() {
            let symbol = server.health().symbol();
            let worst = &server.entries[0];
            lines.push(format!("{symbol} {}: {}", server.name, worst.reason()));
        }
    }
    if status.checked.is_some() {
        lines.push(format!("{}; {}", status.tally(), snapshot.age()));
    }
    lines
}
