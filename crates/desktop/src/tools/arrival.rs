//! Reads typed text back. Apps accept text that they then drop, so only what is seen counts.

use std::time::Duration;

use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Node, Purpose, Reach, Tree};

/// How long an app may take to show text that it has been given.
const ARRIVAL_LIMIT: Duration = Duration::from_millis(1500);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arrival {
    Seen,
    /// The field holds what it did before.
    Unchanged,
    /// The field now holds this, which lacks the text.
    Other(String),
    /// There is nothing to read it back from.
    Unknown,
}

/// Waits for a field to hold the text, and nothing else.
pub fn of_whole_text(permit: &Permit, field: &Node, text: &str) -> Result<Arrival> {
    if field.value.is_none() {
        return Ok(Arrival::Unknown);
    }
    watch(permit, |after| judge_whole_text(field, after, text))
}

/// Waits for text that was typed at the caret. `field` is the element that had the focus.
pub fn at_caret(
    permit: &Permit,
    before: Option<&Tree>,
    field: Option<&Node>,
    text: &str,
) -> Result<Arrival> {
    match before {
        Some(before) if !field.is_some_and(|field| field.states.withheld) => {
            watch(permit, |after| judge_at_caret(before, field, after, text))
        }
        _ => Ok(Arrival::Unknown),
    }
}

fn watch(permit: &Permit, judge: impl Fn(&Tree) -> Arrival) -> Result<Arrival> {
    let mut arrival = Arrival::Unknown;
    let waited = permit.wait(ARRIVAL_LIMIT, || {
        let tree = permit.backend.tree(permit, Reach::Shown)?;
        arrival = tree.map_or(Arrival::Unknown, |tree| judge(&tree));
        Ok(arrival == Arrival::Seen)
    });
    // The text may have made the app quit, or keep it busy.
    if waited.is_err() {
        permit.check_grant()?;
        return Ok(Arrival::Unknown);
    }
    Ok(arrival)
}

fn judge_whole_text(field: &Node, after: &Tree, text: &str) -> Arrival {
    let Some(value) = same_node(field, after).and_then(|now| now.value.as_deref()) else {
        return Arrival::Unknown;
    };
    // A spin button puts its unit around the number, as in `12 pt` or `3 / 5`.
    let is_same_number = field.role.name == "spin button"
        && first_number(value).is_some_and(|number| is_same_text(number, text));
    if is_same_text(value, text) || is_same_number {
        return Arrival::Seen;
    }
    // A cell shows what it makes of its text, and each line becomes a paragraph of its own.
    let may_differ = field.role.name == "cell" || (is_paragraph(field) && text.contains('\n'));
    if may_differ {
        return Arrival::Unknown;
    }
    mismatch(field, value)
}

fn judge_at_caret(before: &Tree, field: Option<&Node>, after: &Tree, text: &str) -> Arrival {
    // Tab and Return may take the caret to other elements.
    let mut pieces = text
        .split(['\n', '\t'])
        .filter(|piece| !piece.trim().is_empty());
    let has_arrived = |piece| occurrences(after, piece) > occurrences(before, piece);
    if !text.trim().is_empty() && pieces.all(has_arrived) {
        return Arrival::Seen;
    }

    let Some((field, now)) = field.and_then(|field| Some((field, same_node(field, after)?))) else {
        return Arrival::Unknown;
    };
    let value = now.value.as_deref().unwrap_or_default();
    if now.value != field.value && value.contains(text) {
        return Arrival::Seen;
    }
    // The text may also have replaced a selection of the same words.
    let would_show = now.role.purpose == Purpose::Field
        && now.value.is_some()
        && !is_cut(value)
        && !value.contains(text)
        && !text.contains(['\n', '\t']);
    if !would_show {
        return Arrival::Unknown;
    }
    mismatch(field, value)
}

fn mismatch(field: &Node, value: &str) -> Arrival {
    if field.value.as_deref() == Some(value) {
        return Arrival::Unchanged;
    }
    Arrival::Other(value.into())
}

/// Whether it is one part of a longer text.
pub fn is_paragraph(node: &Node) -> bool {
    matches!(node.role.name, "paragraph" | "heading")
}

fn same_node<'a>(node: &Node, tree: &'a Tree) -> Option<&'a Node> {
    tree.nodes.iter().find(|other| other.handle == node.handle)
}

fn occurrences(tree: &Tree, text: &str) -> usize {
    let values = tree.nodes.iter().filter_map(|node| node.value.as_deref());
    values.map(|value| value.matches(text).count()).sum()
}

fn is_cut(value: &str) -> bool {
    value.encode_utf16().count() >= Tree::TEXT_LIMIT
}

/// The first run of digits, with its sign and its separators.
fn first_number(value: &str) -> Option<&str> {
    let mut runs = value.split(|it: char| !it.is_ascii_digit() && !"-.,".contains(it));
    runs.find(|run| run.contains(|it: char| it.is_ascii_digit()))
}

/// Fields spell line breaks, spaces and numbers in their own ways.
fn is_same_text(value: &str, text: &str) -> bool {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    value.split_whitespace().eq(text.split_whitespace())
        || number(value).is_some_and(|value| Some(value) == number(text))
        || (is_cut(value) && text.starts_with(value.trim_end_matches('\u{fffd}')))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::tree;

    fn holding(value: &str) -> Tree {
        let mut tree = tree(&[(None, Purpose::Field, "Name")]);
        tree.nodes[0].value = Some(value.into());
        tree
    }

    #[test]
    fn a_whole_text_counts_only_if_all_of_it_is_there() {
        let judge = |value, text| judge_whole_text(&holding("old").nodes[0], &holding(value), text);
        assert_eq!(judge("café\r\n", "café\n"), Arrival::Seen);
        assert_eq!(judge("3.00", "3"), Arrival::Seen);
        assert_eq!(judge("old", "café"), Arrival::Unchanged);
        assert_eq!(judge("caf", "café"), Arrival::Other("caf".into()));
        assert_eq!(judge("caféold", "café"), Arrival::Other("caféold".into()));
    }

    #[test]
    fn a_spin_button_may_add_its_unit() {
        let mut before = holding("1 / 5");
        before.nodes[0].role.name = "spin button";
        let judge = |value, text| judge_whole_text(&before.nodes[0], &holding(value), text);
        assert_eq!(judge("3 / 5", "3"), Arrival::Seen);
        assert_eq!(judge("$-2.50", "-2.5"), Arrival::Seen);
        assert_eq!(judge("1 / 5", "5"), Arrival::Unchanged);
        assert_eq!(judge("13 pt", "3"), Arrival::Other("13 pt".into()));
    }

    #[test]
    fn text_that_was_there_before_proves_nothing() {
        let judge = |old, new, text| {
            let before = holding(old);
            judge_at_caret(&before, before.nodes.first(), &holding(new), text)
        };
        assert_eq!(judge("tea", "tea tea", "tea"), Arrival::Seen);
        assert_eq!(judge("tea", "tea", "tea"), Arrival::Unknown);
        assert_eq!(judge("tea", "tea", "café"), Arrival::Unchanged);
        assert_eq!(judge("", "caf", "café"), Arrival::Other("caf".into()));
        assert_eq!(judge("", "a", "a\tb"), Arrival::Unknown);
    }
}
