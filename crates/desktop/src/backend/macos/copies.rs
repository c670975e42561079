//! The pasteboard does not say who wrote it, so only what an agent has itself copied has a known owner.

use mcptend_ipc::tools::{Combo, Key};

use crate::error::{Result, refused};
use crate::model::{Node, Purpose};

/// The pasteboard counts each change of its owner.
#[derive(Default)]
pub struct Copies {
    last: Option<(isize, u32)>,
}

impl Copies {
    /// The count before and after an app was told to copy. If the user was at work meanwhile, the copy may be theirs.
    pub fn note(&mut self, pid: u32, before: isize, after: isize, was_user_idle: bool) {
        if was_user_idle && before.checked_add(1) == Some(after) {
            self.last = Some((after, pid));
        }
    }

    pub fn owner(&self, count: isize) -> Result<u32> {
        self.last.filter(|&(copied, _)| copied == count).map(|(_, pid)| pid).ok_or_else(|| {
            refused!(
                "macOS does not say whose the clipboard is, so only an agent's own copy is pasted. Use desktop_type."
            )
        })
    }
}

pub fn is_copy_key(combo: Combo) -> bool {
    combo.command && matches!(combo.key, Key::Character('c' | 'x'))
}

pub fn is_copy_item(node: &Node) -> bool {
    node.role.purpose == Purpose::MenuItem
        && matches!(node.name.split(' ').next(), Some("Copy" | "Cut"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_copy_that_nobody_else_can_have_made_has_an_owner() {
        let owner = |after, was_user_idle, now| {
            let mut copies = Copies::default();
            copies.note(9, 4, after, was_user_idle);
            copies.owner(now).ok()
        };
        assert_eq!(owner(5, true, 5), Some(9));
        assert_eq!(
            [
                owner(5, true, 6),
                owner(5, false, 5),
                owner(4, true, 4),
                owner(6, true, 6)
            ],
            [None; 4]
        );
    }
}
