//! A tree as compact text: one line an element, and no line for one that only holds others.

use std::fmt::Write;

use super::quote::quoted_up_to;
use super::reference::reference;
use crate::model::{Identity, Node, Purpose, Tree};

/// How many characters of a name or a value a line shows.
const TEXT_SHOWN: usize = 200;
const INDENT_LIMIT: usize = 12;
/// How many levels up the element may be whose name or text a label repeats.
const LABEL_DISTANCE: usize = 3;

/// An element that has a line in the outline.
pub struct Entry {
    pub index: usize,
    /// In spaces: one for each ancestor that has a line.
    pub indent: usize,
}

/// All elements, with those of dialogs first. A long outline is cut, and a dialog is what the agent has to deal with.
pub fn dialogs_first(tree: &Tree) -> impl Iterator<Item = usize> {
    let mut windows: Vec<usize> = tree.windows().collect();
    // False sorts first.
    windows.sort_by_key(|&window| {
        let node = &tree.nodes[window];
        (!node.states.modal, node.role.name != "dialog")
    });
    windows.into_iter().flat_map(|window| tree.subtree(window))
}

/// The entries for whole subtrees, given by their elements' indexes.
pub fn entries(tree: &Tree, indexes: impl Iterator<Item = usize>) -> Vec<Entry> {
    let mut depth_of_children = vec![0; tree.nodes.len()];
    let mut entries = Vec::new();
    for index in indexes {
        let depth = match tree.nodes[index].parent {
            Some(parent) => depth_of_children[parent],
            None => 0,
        };
        depth_of_children[index] = depth;
        if is_listed(tree, index) {
            depth_of_children[index] += 1;
            entries.push(Entry {
                index,
                indent: depth.min(INDENT_LIMIT),
            });
        }
    }
    entries
}

/// Whether the element gets a line. Static text and groups get one only if they say something new.
pub fn is_listed(tree: &Tree, index: usize) -> bool {
    let node = &tree.nodes[index];
    match node.role.purpose {
        Purpose::ScrollBar => false,
        Purpose::Text | Purpose::Group if !node.states.editable => {
            let has_name = !node.name.trim().is_empty();
            node.value.is_some() || (has_name && !repeats_an_ancestor(tree, index))
        }
        _ => true,
    }
}

/// True for the label inside a button, and for the text inside a field.
fn repeats_an_ancestor(tree: &Tree, index: usize) -> bool {
    let name = &tree.nodes[index].name;
    tree.ancestors(index)
        .take(LABEL_DISTANCE)
        .map(|ancestor| &tree.nodes[ancestor])
        .any(|ancestor| ancestor.name == *name || is_field(ancestor))
}

/// An editable document is none, since only its paragraphs have its text.
fn is_field(node: &Node) -> bool {
    matches!(node.role.purpose, Purpose::Field | Purpose::Password)
}

/// An element as a sentence names it: `button "Save"`.
pub fn label(node: &Node) -> String {
    label_up_to(node, TEXT_SHOWN)
}

/// An element as the outline has it: `[7oir20] text field "Name" = "Ada" (focused)`.
pub fn line(app: &Identity, node: &Node) -> String {
    line_up_to(app, node, TEXT_SHOWN)
}

pub fn line_with_whole_text(app: &Identity, node: &Node) -> String {
    line_up_to(app, node, usize::MAX)
}

fn label_up_to(node: &Node, characters: usize) -> String {
    match node.name.trim() {
        "" => node.role.name.into(),
        name => format!("{} {}", node.role.name, quoted_up_to(name, characters)),
    }
}

fn line_up_to(app: &Identity, node: &Node, characters: usize) -> String {
    let mut line = format!(
        "[{}] {}",
        reference(app, node),
        label_up_to(node, characters)
    );
    if let Some(value) = &node.value {
        let _ = write!(line, " = {}", quoted_up_to(value, characters));
    }
    let states = node.states;
    for (is_set, word) in [
        (states.withheld, "value withheld"),
        (states.disabled, "disabled"),
        (states.focused, "focused"),
        (states.checked, "checked"),
        (states.selected, "selected"),
        (states.expanded, "expanded"),
        (states.modal, "modal"),
        (states.offscreen, "offscreen"),
    ] {
        if is_set {
            let _ = write!(line, " ({word})");
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use mcptend_redact::is_invisible;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::tools::fixtures::{app, form, tree};

    #[test]
    fn bare_containers_and_repeated_labels_are_left_out() {
        let listed: Vec<_> = entries(&form(), 0..7)
            .into_iter()
            .map(|entry| (entry.index, entry.indent))
            .collect();
        assert_eq!(listed, [(0, 0), (2, 1), (3, 1), (5, 1), (6, 1)]);
    }

    #[test]
    fn a_modal_dialog_comes_before_the_window_that_it_blocks() {
        let mut tree = tree(&[
            (None, Purpose::Window, "Sheet"),
            (Some(0), Purpose::Control, "Save"),
            (None, Purpose::Window, "Sort"),
            (Some(2), Purpose::Control, "OK"),
        ]);
        assert_eq!(Vec::from_iter(dialogs_first(&tree)), [0, 1, 2, 3]);
        tree.nodes[2].states.modal = true;
        assert_eq!(Vec::from_iter(dialogs_first(&tree)), [2, 3, 0, 1]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn no_text_of_an_app_forges_a_line_or_leaves_its_quotes(
            name in "[a\"\\\\\n\r\t\u{1b}\u{202e}\u{2028}]{0,300}"
        ) {
            let tree = tree(&[(None, Purpose::Control, &format!("a{name}a"))]);
            let line = line(&app(), &tree.nodes[0]);
            prop_assert!(!line.chars().any(|it| it.is_control() || is_invisible(it)));

            let without_escapes = line.replace("\\\\", "").replace("\\\"", "");
            prop_assert_eq!(without_escapes.matches('"').count(), 2);
            prop_assert!(line.ends_with('"'));
        }
    }
}
