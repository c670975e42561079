//! The status for a shell's prompt and for status bars.

use serde_json::json;

use crate::{Caveat, Health, Snapshot};

/// Only counts and our own words, since a shell may expand whatever is in its prompt.
pub fn line(snapshot: &Snapshot) -> String {
    let mut groups: Vec<(char, usize)> = Vec::new();
    for (health, number) in snapshot
        .status
        .counts()
        .into_iter()
        .filter(|(health, _)| *health != Health::NotChecked)
    {
        match groups
            .last_mut()
            .filter(|(symbol, _)| *symbol == health.symbol())
        {
            Some((_, sum)) => *sum += number,
            None => groups.push((health.symbol(), number)),
        }
    }
    let is_old = snapshot.caveat() == Some(Caveat::NotRunning) && snapshot.is_stale();
    let caveat = snapshot.caveat().map(|caveat| {
        format!(
            "({}{})",
            if is_old { "stale, " } else { "" },
            caveat.label()
        )
    });
    let notice = (!snapshot.status.notices.is_empty()).then(|| "(see mcptend status)".into());
    let counts = groups
        .iter()
        .map(|(symbol, number)| format!("{symbol}{number}"));
    ["mcp".into()]
        .into_iter()
        .chain(counts)
        .chain(caveat)
        .chain(notice)
        .collect::<Vec<String>>()
        .join(" ")
}

/// For a custom module with `"return-type": "json"`. Waybar reads its texts as Pango markup.
pub fn waybar(snapshot: &Snapshot) -> String {
    let escaped = |text: String| {
        text.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
    };
    let class = match snapshot.status.worst() {
        _ if snapshot.caveat().is_some() => "unknown",
        Health::Broken => "broken",
        health if health.needs_you() || !snapshot.status.notices.is_empty() => "attention",
        _ => "fine",
    };
    json!({"text": line(snapshot), "tooltip": escaped(menu(snapshot).join("\n")), "class": class, "alt": class})
        .to_string()
}

/// For a plugin of SwiftBar or xbar, where `|` starts a line's parameters, among which is a command to run.
pub fn swiftbar(snapshot: &Snapshot) -> String {
    let item = |text: &String| {
        format!(
            "\n{} | emojize=false symbolize=false length=100",
            text.replace('|', "¦")
        )
    };
    format!(
        "{}\n---{}",
        line(snapshot),
        menu(snapshot).iter().map(item).collect::<String>()
    )
}

/// No line starts with outside text, so none can be taken for a separator or a submenu.
fn menu(snapshot: &Snapshot) -> Vec<String> {
    let status = &snapshot.status;
    let files = status
        .files
        .iter()
        .map(|fault| (fault.health(), &fault.path, &*fault.finding.message));
    let troubled = status
        .visible()
        .filter(|server| server.health().needs_you());
    let servers =
        troubled.map(|server| (server.health(), &server.name, server.entries[0].reason()));
    let problems = files
        .chain(servers)
        .map(|(health, name, reason)| format!("{} {name}: {reason}", health.symbol()));
    let tally = status
        .checked
        .map(|_| format!("{}; {}", status.tally(), snapshot.age()));
    snapshot
        .warnings()
        .iter()
        .map(|warning| format!("! {warning}"))
        .chain(problems)
        .chain(tally)
        .collect()
}
