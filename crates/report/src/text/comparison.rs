//! `show`: each agent's version of a server side by side, then its tools.

use mcptend_redact::Clean;
use unicode_width::UnicodeWidthChar;

use super::{AMBER, BOLD, DIM, count, padded, paint, widest};
use crate::{Probe, Report, Version};

const LABEL_WIDTH: usize = 11;
const NARROWEST_COLUMN: usize = 30;
const GAP: usize = 2;

pub fn comparison(versions: &[Version], report: &Report, width: usize) -> String {
    let room = width.saturating_sub(LABEL_WIDTH + 2);
    let groups = versions
        .chunks((room / NARROWEST_COLUMN).max(1))
        .map(|group| columns(group, versions, room));
    let fullest = report
        .probes
        .iter()
        .flatten()
        .max_by_key(|probe| probe.tool_details.len());
    let tools = fullest
        .filter(|probe| !probe.tool_details.is_empty())
        .map(tools);
    Vec::from_iter(groups.chain(tools)).join("\n")
}

/// As many versions as fit beside one another. A `≠` marks the lines on which any two of `all` differ.
fn columns(group: &[Version], all: &[Version], room: usize) -> String {
    let values = group
        .iter()
        .flat_map(|version| &version.fields)
        .flat_map(|(_, values)| values);
    let needed = widest(values) + GAP;
    let column = needed.min(room / group.len()).max(NARROWEST_COLUMN);
    let heads: String = group
        .iter()
        .map(|version| padded(&version.label, column))
        .collect();
    let mut text = format!(
        "  {}{}\n",
        padded("", LABEL_WIDTH),
        paint(BOLD, heads.trim_end())
    );
    for (index, (label, first)) in all[0].fields.iter().enumerate() {
        let differs =
            *label != "file" && all.iter().any(|version| version.fields[index].1 != *first);
        let cells = Vec::from_iter(
            group
                .iter()
                .map(|version| wrapped(&version.fields[index].1, column - GAP)),
        );
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            let (style, sign, label) = match line {
                0 if differs => (AMBER, '≠', *label),
                0 => (DIM, ' ', *label),
                _ => (DIM, '┆', ""),
            };
            let values: String = cells
                .iter()
                .map(|cell| padded(cell.get(line).map_or("", String::as_str), column))
                .collect();
            text += &format!(
                "{}{}\n",
                paint(style, format!("{sign} {}", padded(label, LABEL_WIDTH))),
                values.trim_end()
            );
        }
    }
    text
}

fn tools(
    Probe {
        tool_details: tools,
        server,
        tokens,
        ..
    }: &Probe,
) -> String {
    let heading = format!(
        "{} in {}, about {tokens} tokens",
        count(tools.len(), "tool"),
        server.label
    );
    let width = widest(tools.iter().map(|tool| &tool.name));
    tools
        .iter()
        .fold(paint(BOLD, heading) + "\n", |text, tool| {
            text + &format!(
                "  · {} {:>5}  {}\n",
                padded(&tool.name, width),
                tool.tokens,
                paint(DIM, &tool.description)
            )
        })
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
