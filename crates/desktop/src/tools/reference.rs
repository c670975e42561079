//! The short codes by which an agent names elements.
//!
//! A reference is a hash of the process, the element, its role and its name. So it needs no table,
//! stays the same from read to read, and matches nothing once the element is gone or has become
//! something else.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::quote::quoted_up_to;
use crate::error::{Result, failed};
use crate::model::{Identity, Node, Tree};

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const LENGTH: usize = 6;

pub fn reference(app: &Identity, node: &Node) -> String {
    let mut hasher = DefaultHasher::new();
    app.id.hash(&mut hasher);
    app.started.hash(&mut hasher);
    node.handle.hash(&mut hasher);
    node.role.name.hash(&mut hasher);
    node.name.hash(&mut hasher);

    let base = DIGITS.len() as u64;
    let mut rest = hasher.finish();
    let mut reference = String::with_capacity(LENGTH);
    for _ in 0..LENGTH {
        reference.push(DIGITS[(rest % base) as usize].into());
        rest /= base;
    }
    reference
}

/// The index of the one element with this reference, which may still have the outline's brackets.
pub fn by_reference(app: &Identity, tree: &Tree, wanted: &str) -> Result<usize> {
    let wanted = wanted.trim_matches(['[', ']']);
    let found: Vec<usize> = (0..tree.nodes.len())
        .filter(|&index| reference(app, &tree.nodes[index]) == wanted)
        .collect();
    match found[..] {
        [index] => Ok(index),
        _ => Err(failed!(
            "The reference {} is stale: its element is gone, hidden or renamed. Read again.",
            quoted_up_to(wanted, 20)
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{app, form};

    #[test]
    fn a_reference_dies_with_its_name_or_its_process() {
        let mut form = form();
        let save = reference(&app(), &form.nodes[3]);
        assert_eq!(by_reference(&app(), &form, &save).unwrap(), 3);

        let restarted = Identity {
            started: 2,
            ..app()
        };
        assert!(by_reference(&restarted, &form, &save).is_err());

        form.nodes[3].name = "Delete".into();
        assert!(by_reference(&app(), &form, &save).is_err());
    }
}
