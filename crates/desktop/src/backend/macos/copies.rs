//! Decides whose the pasteboard's content is.
//!
//! The pasteboard does not say who wrote it, so only what an agent has itself copied has a known
//! owner. It does have a change count, which grows by one with each new owner.

use mcptend_ipc::tools::{Combo, Key};

use crate::error::{Result, refused};
use crate::model::{Node, Purpose};

/// Remembers the last copy that an agent made.
#[derive(Default)]
pub struct Copies {
    last: Option<AgentCopy>,
}

struct AgentCopy {
    /// The pasteboard's change count just after the copy.
    change_count: isize,
    /// The app that it was made in.
    pid: u32,
}

impl Copies {
    /// Takes the change counts from before and after an app was told to copy.
    pub fn note(&mut self, pid: u32, before: isize, after: isize, was_user_idle: bool) {
        let has_changed_once = before.checked_add(1) == Some(after);
        // If the user was at work meanwhile, the copy may be theirs.
        if was_user_idle && has_changed_once {
            self.last = Some(AgentCopy {
                change_count: after,
                pid,
            });
        }
    }

    /// The app that the content comes from, given the pasteboard's present change count.
    pub fn owner(&self, change_count: isize) -> Result<u32> {
        match &self.last {
            Some(copy) if copy.change_count == change_count => Ok(copy.pid),
            _ => Err(refused!(
                "macOS does not say whose the clipboard is, so only an agent's own copy is pasted. \
                Use desktop_type."
            )),
        }
    }
}

/// Whether `combo` copies or cuts.
pub fn is_copy_key(combo: Combo) -> bool {
    combo.command && matches!(combo.key, Key::Character('c' | 'x'))
}

/// Whether `node` is a menu item that copies or cuts.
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
        // Someone has copied since.
        assert_eq!(owner(5, true, 6), None);
        // The user was at work.
        assert_eq!(owner(5, false, 5), None);
        // Nothing was copied, or two things were.
        assert_eq!(owner(4, true, 4), None);
        assert_eq!(owner(6, true, 6), None);
    }
}
