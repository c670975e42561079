//! A tree as compact text: one line an element, and no line for what only holds others.

use std::fmt::Write;

use super::element::reference;
use super::quoted;
use crate::model::{Identity, Node, Purpose, Tree};

const TEXT_SHOWN: usize = 200;
const DEPTH_SHOWN: usize = 12;

pub fn is_listed(tree: &Tree, index: usize) -> bool {
    let node = &tree.nodes[index];
    let repeats = |ancestor: usize| {
        tree.nodes[ancestor].name == node.name || tree.nodes[ancestor].takes_text()
    };
    match node.role.purpose {
        Purpose::ScrollBar => false,
        Purpose::Text | Purpose::Group if !node.states.editable => {
            !node.name.trim().is_empty() && !tree.ancestors(index).take(3).any(repeats)
        }
        _ => true,
    }
}

pub fn label(node: &Node) -> String {
    match node.name.trim() {
        "" => node.role.name.into(),
        name => format!("{} {}", node.role.name, quoted(name, TEXT_SHOWN)),
    }
}

pub fn line(app: &Identity, node: &Node) -> String {
    line_showing(app, node, TEXT_SHOWN)
}

pub fn line_showing(app: &Identity, node: &Node, characters: usize) -> String {
    let mut line = format!("[{}] {}", reference(app, node), node.role.name);
    if !node.name.trim().is_empty() {
        let _ = write!(line, " {}", quoted(node.name.trim(), characters));
    }
    if let Some(value) = &node.value {
        let _ = write!(line, " = {}", quoted(value, characters));
    }
    let states = node.states;
    for (holds, word) in [
        (states.withheld, "value withheld"),
        (states.disabled, "disabled"),
        (states.focused, "focused"),
        (states.checked, "checked"),
        (states.selected, "selected"),
        (states.expanded, "expanded"),
        (states.modal, "modal"),
        (states.offscreen, "offscreen"),
    ] {
        if holds {
            let _ = write!(line, " ({word})");
        }
    }
    line
}

/// The listed elements of a run of the tree, each with its indentation.
pub fn listed(tree: &Tree, run: std::ops::Range<usize>) -> Vec<(usize, String)> {
    // The depth of what each element holds.
    let mut inner_depths = vec![0; tree.nodes.len()];
    let mut listed = Vec::new();
    for index in run {
        let depth = tree.nodes[index]
            .parent
            .map_or(0, |parent| inner_depths[parent]);
        inner_depths[index] = depth;
        if is_listed(tree, index) {
            inner_depths[index] += 1;
            listed.push((index, " ".repeat(depth.min(DEPTH_SHOWN))));
        }
    }
    listed
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::model::{Handle, Kind, Role, States};
    use crate::tools::element::{by_query, by_reference};

    fn app() -> Identity {
        let (id, name, fingerprint) = Default::default();
        Identity {
            id,
            name,
            kind: Kind::Ordinary,
            fingerprint,
            started: 1,
            is_lasting: true,
            is_script: false,
        }
    }

    fn tree(nodes: &[(Option<usize>, Purpose, &str)]) -> Tree {
        let node = |(index, &(parent, purpose, name)): (usize, &(_, _, &str))| Node {
            handle: Handle {
                source: "".into(),
                path: index.to_string().into(),
            },
            parent,
            role: Role {
                name: "role",
                purpose,
            },
            name: name.into(),
            value: None,
            states: States::default(),
        };
        Tree {
            nodes: nodes.iter().enumerate().map(node).collect(),
            is_cut: false,
        }
    }

    fn form() -> Tree {
        tree(&[
            (None, Purpose::Window, "Notes"),
            (Some(0), Purpose::Group, ""),
            (Some(1), Purpose::Control, "Save as"),
            (Some(1), Purpose::Control, "Save"),
            (Some(3), Purpose::Text, "Save"),
            (Some(0), Purpose::Text, "Title"),
            (Some(0), Purpose::Field, "Title"),
        ])
    }

    #[test]
    fn bare_containers_and_repeated_labels_are_left_out() {
        let listed: Vec<_> = listed(&form(), 0..7)
            .into_iter()
            .map(|(index, indent)| (index, indent.len()))
            .collect();
        assert_eq!(listed, [(0, 0), (2, 1), (3, 1), (5, 1), (6, 1)]);
    }

    #[test]
    fn a_query_takes_the_one_best_match_or_none() {
        let find =
            |query| by_query(&app(), &form(), query, None).map_err(|error| error.to_string());
        assert_eq!((find("save"), find("title")), (Ok(3), Ok(6)));
        assert!(find("sav").unwrap_err().starts_with("2 elements match"));
    }

    #[test]
    fn a_reference_dies_with_its_name_or_its_process() {
        let mut form = form();
        let save = reference(&app(), &form.nodes[3]);
        assert_eq!(by_reference(&app(), &form, &save).unwrap(), 3);
        assert!(
            by_reference(
                &Identity {
                    started: 2,
                    ..app()
                },
                &form,
                &save
            )
            .is_err()
        );
        form.nodes[3].name = "Delete".into();
        assert!(by_reference(&app(), &form, &save).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_text_of_an_app_forges_a_line_or_leaves_its_quotes(name in "[a\"\\\\\n\r\t\u{1b}\u{202e}\u{2028}]{0,300}") {
            let line = line(&app(), &tree(&[(None, Purpose::Control, &format!("a{name}a"))]).nodes[0]);
            prop_assert!(!line.chars().any(|it| it.is_control() || mcptend_redact::is_invisible(it)));
            prop_assert_eq!(line.replace("\\\\", "").replace("\\\"", "").matches('"').count(), 2);
            prop_assert!(line.ends_with('"'));
        }
    }
}
