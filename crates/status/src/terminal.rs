//! `mcptend status` in a terminal: problems first, and a line for each other server.

use mcptend_report::State;
use mcptend_report::text::{AMBER, BOLD, DIM, WIDEST_NAME, count, padded, paint, shape, widest};

use crate::{Entry, Finding, Health, Server, Snapshot};

pub fn terminal(snapshot: &Snapshot) -> String {
    let status = &snapshot.status;
    let mut blocks = vec![
        snapshot
            .warnings()
            .iter()
            .map(|warning| paint(AMBER, warning) + "\n")
            .collect::<String>(),
    ];
    for fault in &status.files {
        let heading = format!(
            "{} {}  {}",
            symbol(fault.health()),
            paint(BOLD, &fault.path),
            fault.label
        );
        blocks.push(format!(
            "{heading}\n{}",
            finding(&fault.finding, &fault.place())
        ));
    }
    let width = widest(status.visible().map(|server| &server.name)).min(WIDEST_NAME);
    let heading = |server: &Server| {
        format!(
            "{} {}  {}",
            symbol(server.health()),
            paint(BOLD, padded(&server.name, width)),
            status.standing(server)
        )
    };
    let (troubled, quiet): (Vec<&Server>, Vec<&Server>) = status
        .visible()
        .partition(|server| server.health().needs_you());
    for server in troubled {
        let entries = server
            .entries
            .iter()
            .filter(|entry| entry.health().needs_you());
        blocks.push(format!(
            "{}\n{}",
            heading(server),
            entries
                .map(|entry| trouble(entry, snapshot))
                .collect::<String>()
        ));
    }
    let line = |server: &&Server| {
        let detail = match server
            .entries
            .first()
            .filter(|_| server.health() == Health::NotChecked)
        {
            Some(entry) => entry.reason().into(),
            None if server.health() == Health::Checking => return heading(server) + "\n",
            None => count(server.tools().len(), "tool"),
        };
        format!(
            "{} {}\n",
            heading(server),
            paint(DIM, format!("· {detail}"))
        )
    };
    blocks.push(quiet.iter().map(line).collect());
    if !status.servers.is_empty() || status.checked.is_some() {
        let hidden: Vec<&str> = status
            .servers
            .iter()
            .filter(|server| server.hidden)
            .map(|server| &*server.name)
            .collect();
        let hidden = if hidden.is_empty() {
            String::new()
        } else {
            format!(" Hidden: {}.", hidden.join(", "))
        };
        blocks.push(format!(
            "{}; {}.{hidden}\n",
            paint(BOLD, status.tally()),
            snapshot.age()
        ));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn symbol(health: Health) -> String {
    match health {
        Health::Broken => shape(State::Broken),
        Health::Fine => shape(State::Fine),
        Health::Checking | Health::NotChecked => paint(DIM, health.symbol()),
        _ => shape(State::Slow),
    }
}

fn trouble(entry: &Entry, snapshot: &Snapshot) -> String {
    let mut text: String = entry
        .problems()
        .map(|problem| finding(problem, &entry.place(Some(problem))))
        .collect();
    if text.is_empty() {
        let hint = entry
            .outcome
            .hint
            .iter()
            .map(|hint| format!("      = help: {hint}\n"))
            .collect::<String>();
        text = format!(
            "  {}\n    --> {}\n{hint}",
            paint(BOLD, entry.reason()),
            entry.place(None)
        );
    }
    let since = entry
        .since(&snapshot.now)
        .filter(|_| entry.outcome.state != State::Fine || entry.comes_and_goes);
    text + &since.map_or(String::new(), |since| format!("      = {since}\n"))
}

fn finding(finding: &Finding, place: &str) -> String {
    let mut hint = String::new();
    if let Some(text) = &finding.hint {
        hint += &format!("      = {}: {text}\n", finding.hint_label());
    }
    if let Some(concern) = &finding.for_review {
        hint += &format!("      = for review: {concern}\n");
    }
    format!(
        "  {} {}\n    --> {place}\n{hint}",
        paint(BOLD, &finding.message),
        paint(DIM, format!("[{}]", finding.code))
    )
}

impl Finding {
    pub fn hint_label(&self) -> &'static str {
        mcptend_report::text::hint_label(self.proven, self.fix.is_some())
    }
}
