//! `show`: each agent's version of a server side by side, then its tools.

use std::mem;

use mcptend_model::Clean;
use mcptend_model::words::count;
use unicode_width::UnicodeWidthChar;

use super::style::{AMBER, BOLD, DIM, padded, paint, widest};
use crate::model::{Probe, Report, Version};

const LABEL_WIDTH: usize = 11;
const NARROWEST_COLUMN: usize = 30;
const GAP: usize = 2;

pub fn comparison(versions: &[Version], report: &Report, width: usize) -> String {
    let room = width.saturating_sub(LABEL_WIDTH + GAP);
    let side_by_side = (room / NARROWEST_COLUMN).max(1);
    let mut blocks: Vec<String> = versions
        .chunks(side_by_side)
        .map(|group| table(group, versions, room))
        .collect();
    let probes = report.probes.iter().flatten();
    if let Some(fullest) = probes.max_by_key(|probe| probe.tool_details.len())
        && !fullest.tool_details.is_empty()
    {
        blocks.push(tools(fullest));
    }
    blocks.join("\n")
}

/// A column for each version of `group`. A `≠` marks the fields in which any two of `all` differ.
fn table(group: &[Version], all: &[Version], room: usize) -> String {
    let fields = group.iter().flat_map(|version| &version.fields);
    let needed = widest(fields.flat_map(|(_, values)| values)) + GAP;
    let column = needed.min(room / group.len()).max(NARROWEST_COLUMN);
    let heads: String = group
        .iter()
        .map(|version| padded(&version.label, column))
        .collect();
    let indent = padded("", LABEL_WIDTH);
    let mut text = format!("  {indent}{}\n", paint(BOLD, heads.trim_end()));
    for (index, (label, first)) in all[0].fields.iter().enumerate() {
        let differs =
            *label != "file" && all.iter().any(|version| version.fields[index].1 != *first);
        let cells: Vec<Vec<String>> = group
            .iter()
            .map(|version| wrapped(&version.fields[index].1, column - GAP))
            .collect();
        text += &field(label, differs, &cells, column);
    }
    text
}

/// One field of each version. A cell is a list of lines.
fn field(label: &str, differs: bool, cells: &[Vec<String>], column: usize) -> String {
    let height = cells.iter().map(Vec::len).max().unwrap_or(0);
    let mut text = String::new();
    for line in 0..height {
        let (style, sign, label) = match line {
            0 if differs => (AMBER, '≠', label),
            0 => (DIM, ' ', label),
            _ => (DIM, '┆', ""),
        };
        let lead = paint(style, format!("{sign} {}", padded(label, LABEL_WIDTH)));
        let values: String = cells
            .iter()
            .map(|cell| padded(cell.get(line).map_or("", String::as_str), column))
            .collect();
        text += &format!("{lead}{}\n", values.trim_end());
    }
    text
}

fn tools(probe: &Probe) -> String {
    let tools = &probe.tool_details;
    let heading = format!(
        "{} in {}, about {} tokens",
        count(tools.len(), "tool"),
        probe.server.label,
        probe.tokens
    );
    let name_width = widest(tools.iter().map(|tool| &tool.name));
    let mut text = paint(BOLD, heading) + "\n";
    for tool in tools {
        let name = padded(&tool.name, name_width);
        let description = paint(DIM, &tool.description);
        text += &format!("  · {name} {:>5}  {description}\n", tool.tokens);
    }
    text
}

/// Each value starts a line, and a line that continues one is indented by a space.
fn wrapped(values: &[Clean], width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for value in values {
        let mut line = String::new();
        let mut used = 0;
        for character in value.chars() {
            let columns = character.width().unwrap_or(0);
            if used + columns > width {
                lines.push(mem::replace(&mut line, " ".into()));
                used = 1;
            }
            line.push(character);
            used += columns;
        }
        lines.push(line);
    }
    lines
}
