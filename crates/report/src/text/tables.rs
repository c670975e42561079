//! `list` and `show`.

use std::collections::BTreeSet;

use mcptend_config::Profile;
use mcptend_redact::Clean;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{AMBER, BOLD, DIM, agent_names, count, padded, paint};
use crate::{Report, Row, Server, Version};

const LABEL_WIDTH: usize = 11;
const NARROWEST_COLUMN: usize = 30;

/// A row for each server and a column for each agent.
pub fn listing(report: &Report) -> String {
    let agents: BTreeSet<&str> = report.servers.iter().flat_map(|row| &row.entries).map(column).collect();
    let name_width = report.servers.iter().map(|row| row.name.width()).max().unwrap_or(0);
    let cell = |row: &Row, agent: &str| {
        let entries = row.entries.iter().filter(|entry| column(entry) == agent);
        let scopes: BTreeSet<&str> = entries.map(|entry| if entry.enabled { entry.scope } else { "off" }).collect();
        if scopes.is_empty() { "·".into() } else { Vec::from_iter(scopes).join("+") }
    };
    let widths: Vec<usize> = agents
        .iter()
        .map(|agent| report.servers.iter().map(|row| cell(row, agent).width()).fold(agent.width(), usize::max))
        .collect();
    let line = |name: &str, cells: Vec<String>| {
        let cells: Vec<String> = cells.iter().zip(&widths).map(|(cell, width)| padded(cell, *width)).collect();
        format!("{}  {}", padded(name, name_width), cells.join("  ")).trim_end().to_owned()
    };
    let mut text = format!("  {}\n", paint(BOLD, line("", agents.iter().map(|agent| (*agent).into()).collect())));
    for row in &report.servers {
        let marks = [(row.pinned, "  (pinned)"), (row.hidden, "  (hidden)")]
            .iter()
            .filter(|(is_set, _)| *is_set)
            .map(|(_, mark)| *mark)
            .collect::<String>();
        text += &format!("· {}{marks}\n", line(&row.name, agents.iter().map(|agent| cell(row, agent)).collect()));
    }
    text += &format!("\n{} in {}:\n", count(report.servers.len(), "server"), count(report.configs.len(), "file"));
    for config in &report.configs {
        let fault = config
            .findings
            .iter()
            .find(|finding| finding.is_problem() && finding.server.is_none())
            .map_or(String::new(), |finding| paint(AMBER, format!("  {}", finding.message)));
        text += &format!("  {}  {}{fault}\n", config.path, paint(DIM, agent_names(&config.labels)));
    }
    text
}

/// An id is what `--agent` takes, but it does not tell profiles or unknown apps apart.
fn column(entry: &Server) -> &str {
    if Profile::named(entry.agent).is_some_and(|agent| agent.name == *entry.label) { entry.agent } else { &entry.label }
}

/// Each agent's version side by side. A `≠` marks the lines on which they differ.
pub fn comparison(versions: &[Version], report: &Report, width: usize) -> String {
    let room = width.saturating_sub(LABEL_WIDTH + 2);
    let mut text = String::new();
    for group in versions.chunks((room / NARROWEST_COLUMN).max(1)) {
        let column = (room / group.len()).max(NARROWEST_COLUMN);
        let heads: String = group.iter().map(|version| padded(&version.label, column)).collect();
        text += &format!("  {}{}\n", " ".repeat(LABEL_WIDTH), paint(BOLD, heads.trim_end()));
        for (index, (label, first)) in versions[0].fields.iter().enumerate() {
            let differs = *label != "file" && versions.iter().any(|version| version.fields[index].1 != *first);
            let cells: Vec<Vec<String>> =
                group.iter().map(|version| wrapped(&version.fields[index].1, column - 2)).collect();
            for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let lead = if line == 0 && differs {
                    paint(AMBER, format!("≠ {}", padded(label, LABEL_WIDTH)))
                } else {
                    paint(
                        DIM,
                        format!(
                            "{} {}",
                            if line == 0 { ' ' } else { '┆' },
                            padded(if line == 0 { label } else { "" }, LABEL_WIDTH)
                        ),
                    )
                };
                let values: String =
                    cells.iter().map(|cell| padded(cell.get(line).map_or("", String::as_str), column)).collect();
                text += &format!("{lead}{}\n", values.trim_end());
            }
        }
        text += "\n";
    }
    if let Some(probe) = report
        .probes
        .iter()
        .flatten()
        .max_by_key(|probe| probe.tool_details.len())
        .filter(|probe| !probe.tool_details.is_empty())
    {
        text += &format!(
            "{}\n",
            paint(
                BOLD,
                format!(
                    "{} in {}, about {} tokens",
                    count(probe.tool_details.len(), "tool"),
                    probe.server.label,
                    probe.tokens
                )
            )
        );
        let name_width = probe.tool_details.iter().map(|tool| tool.name.width()).max().unwrap_or(0);
        for tool in &probe.tool_details {
            text += &format!(
                "  · {} {:>5}  {}\n",
                padded(&tool.name, name_width),
                tool.tokens,
                paint(DIM, &tool.description)
            );
        }
        text += "\n";
    }
    text
}

fn wrapped(values: &[Clean], width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for value in values {
        let (mut line, mut used) = (String::new(), 0);
        for character in value.chars() {
            used += character.width().unwrap_or(0);
            if used > width {
                lines.push(std::mem::replace(&mut line, " ".into()));
                used = 1 + character.width().unwrap_or(0);
            }
            line.push(character);
        }
        lines.push(line);
    }
    lines
}
