use mcptend_redact::Clean;
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};

use super::{BLUE, BOLD, DIM, GREEN, RED, paint};

const LONGEST_LINE: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub number: usize,
    /// `-`, `+` or a space.
    pub sign: char,
    pub text: Clean,
}

pub fn diff(path: &Clean, lines: Vec<DiffLine>) -> String {
    let painted = |DiffLine { number, sign, text }| {
        let style = match sign {
            '-' => RED,
            '+' => GREEN,
            _ => DIM,
        };
        format!(
            "  {} {}\n",
            paint(BLUE, format!("{number:>4} |")),
            paint(style, format!("{sign} {text}"))
        )
    };
    format!(
        "  {}\n{}",
        paint(BOLD, path),
        lines.into_iter().map(painted).collect::<String>()
    )
}

/// The lines that differ, and one around each. `mask` gets each line whole.
pub fn diff_lines(old: &str, new: &str, mask: impl Fn(&str) -> Clean) -> Vec<DiffLine> {
    let lines = TextDiff::configure()
        .timeout(std::time::Duration::from_secs(2))
        .diff_lines(old, new);
    let mut shown = Vec::new();
    for group in lines.grouped_ops(1) {
        let changes: Vec<_> = group
            .iter()
            .flat_map(|operation| lines.iter_changes(operation))
            .collect();
        let masked: Vec<Clean> = changes
            .iter()
            .map(|change| mask(change.value().trim_end_matches(['\r', '\n'])))
            .collect();
        let first = |tag| {
            changes
                .iter()
                .position(|change| change.tag() == tag)
                .map(|index| &masked[index])
        };
        // A file on one line is shown from just before its first difference.
        let shared = first(ChangeTag::Delete)
            .zip(first(ChangeTag::Insert))
            .map_or(0, |(old, new)| {
                old.chars()
                    .zip(new.chars())
                    .take_while(|(a, b)| a == b)
                    .count()
            });
        let skipped = if shared > LONGEST_LINE / 2 {
            shared - LONGEST_LINE / 4
        } else {
            0
        };
        for (change, line) in changes.iter().zip(masked) {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            let line = if skipped > 0 && sign != ' ' {
                Clean::plain(&format!(
                    "…{}",
                    line.chars().skip(skipped).collect::<String>()
                ))
            } else {
                line
            };
            let number = change.new_index().or(change.old_index()).unwrap_or(0) + 1;
            shown.push(DiffLine {
                number,
                sign,
                text: line.shortened(LONGEST_LINE),
            });
        }
    }
    shown
}
