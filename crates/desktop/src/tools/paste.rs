//! Spots the ways to paste, which would carry another app's text to where the agent can read it. Labels vary and apps
//! have keys of their own, so this is a best effort.

use mcptend_ipc::tools::{Button, Combo, Key};

use super::changes::Scene;
use super::pointer::control_at;
use crate::backend::Selection;
use crate::error::{Result, refused};
use crate::gate::Permit;
use crate::model::{Delivery, Input, Purpose, Tree, Window};

/// Sends keys or clicks that the agent has chosen, unless they may paste.
pub fn send_guarded(
    permit: &Permit,
    scene: &Scene,
    window: &Window,
    input: &Input,
) -> Result<Delivery> {
    match *input {
        Input::Keys(ref keys) => check_keys(permit, scene, keys)?,
        Input::Click { at, button, .. } | Input::Drag { to: at, button, .. } => {
            if button == Button::Middle {
                permit.check_paste(Selection::Primary)?;
            }
            if let Some(tree) = &scene.tree
                && let Some(index) = control_at(permit, tree, window, at)?
            {
                check_element(permit, tree, index)?;
            }
        }
        Input::Wheel { .. } => {}
    }
    permit.backend.send(permit, window, input)
}

pub fn check_element(permit: &Permit, tree: &Tree, index: usize) -> Result<()> {
    if pastes(tree, index) {
        permit.check_paste(Selection::Clipboard)
    } else {
        Ok(())
    }
}

fn check_keys(permit: &Permit, scene: &Scene, keys: &[Combo]) -> Result<()> {
    if keys.iter().any(|combo| combo.pastes()) {
        permit.check_paste(Selection::Clipboard)?;
    }
    // In terminals, this one pastes the selection.
    if keys
        .iter()
        .any(|combo| combo.pastes() && combo.key == Key::Insert)
    {
        permit.check_paste(Selection::Primary)?;
    }
    let only_moves = |combo: &Combo| {
        matches!(
            combo.key,
            Key::Escape | Key::Tab | Key::Up | Key::Down | Key::Left | Key::Right
        )
    };
    let offers_paste = |tree: &Tree| {
        let is_at_hand = |&index: &usize| {
            tree.nodes[index].states.focused || tree.is_inside(index, Purpose::Menu)
        };
        (0..tree.nodes.len())
            .filter(is_at_hand)
            .any(|index| pastes(tree, index))
    };
    if !keys.iter().all(only_moves)
        && (scene.has_unseen_menu() || scene.tree.as_ref().is_some_and(offers_paste))
    {
        permit.check_paste(Selection::Clipboard).map_err(|_| {
            refused!(
                "That key could choose Paste, and what was copied is from an app that has no grant. Click an item by \
                ref, or press escape."
            )
        })?;
    }
    Ok(())
}

/// Also the items under one such as "Paste Special".
fn pastes(tree: &Tree, index: usize) -> bool {
    let is_paste = |index: usize| {
        let node = &tree.nodes[index];
        matches!(
            node.role.purpose,
            Purpose::Menu | Purpose::MenuItem | Purpose::Control
        ) && node.name.trim().to_lowercase().starts_with("paste")
    };
    is_paste(index) || tree.ancestors(index).any(is_paste)
}
