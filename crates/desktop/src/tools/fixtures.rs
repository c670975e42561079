//! A small app and its tree, for the tests of the tools.

use crate::model::{Handle, Identity, Kind, Node, Purpose, Role, States, Tree};

pub fn app() -> Identity {
    Identity {
        id: String::new(),
        name: Default::default(),
        kind: Kind::Ordinary,
        fingerprint: String::new(),
        started: 1,
        is_lasting: true,
        is_script: false,
    }
}

/// Each element is given by its parent, its purpose and its name.
pub fn tree(elements: &[(Option<usize>, Purpose, &str)]) -> Tree {
    let mut tree = Tree::default();
    for (index, &(parent, purpose, name)) in elements.iter().enumerate() {
        tree.nodes.push(Node {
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
        });
    }
    tree
}

pub fn form() -> Tree {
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
