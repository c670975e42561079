//! Describes how one scene differs from another, a line for each change.

use std::collections::HashMap;

use super::outline;
use super::quote::quoted;
use super::scene::Scene;
use crate::model::{Handle, Identity, Window};

const CHANGES_SHOWN: usize = 30;

pub fn between(app: &Identity, before: &Scene, after: &Scene) -> Vec<String> {
    let mut changes = Vec::new();
    for window in windows_missing_from(before, &after.windows) {
        changes.push(format!("Opened the window {}.", quoted(&window.title)));
    }
    for window in windows_missing_from(after, &before.windows) {
        changes.push(format!("Closed the window {}.", quoted(&window.title)));
    }
    if after.has_focus() && !before.has_focus() {
        changes.push("The app now has the focus.".into());
    }
    if after.owns_clipboard && !before.owns_clipboard {
        changes.push(
            "The app has copied something, which can be pasted in any app that you control.".into(),
        );
    }

    let had_menu = before.has_unseen_menu();
    let has_menu = after.has_unseen_menu();
    if has_menu && !had_menu {
        changes.push(
            "Opened a menu without elements. A screenshot shows it, and keys work it.".into(),
        );
    }
    if had_menu && !has_menu {
        changes.push("Closed the menu.".into());
    }

    changes.extend(element_changes(app, before, after));
    if changes.len() > CHANGES_SHOWN {
        let more = changes.len() - CHANGES_SHOWN;
        changes.truncate(CHANGES_SHOWN);
        changes.push(format!("And {more} more changes."));
    }
    changes
}

fn windows_missing_from<'a>(
    scene: &Scene,
    windows: &'a [Window],
) -> impl Iterator<Item = &'a Window> {
    windows
        .iter()
        .filter(|window| scene.window(window.id).is_err())
}

/// The outline's lines that were added (`+`) or changed (`~`), and then those that are gone (`-`).
fn element_changes(app: &Identity, before: &Scene, after: &Scene) -> Vec<String> {
    let old_lines = outline_lines(app, before);
    let mut unmatched: HashMap<&Handle, &String> = old_lines
        .iter()
        .map(|(handle, line)| (*handle, line))
        .collect();

    let mut changes = Vec::new();
    for (handle, line) in outline_lines(app, after) {
        match unmatched.remove(handle) {
            None => changes.push(format!("+ {line}")),
            Some(old_line) if *old_line != line => changes.push(format!("~ {line}")),
            Some(_) => {}
        }
    }
    for (handle, line) in &old_lines {
        if unmatched.contains_key(handle) {
            changes.push(format!("- {line}"));
        }
    }
    changes
}

fn outline_lines<'a>(app: &Identity, scene: &'a Scene) -> Vec<(&'a Handle, String)> {
    let Some(tree) = &scene.tree else {
        return Vec::new();
    };
    outline::dialogs_first(tree)
        .filter(|&index| outline::is_listed(tree, index))
        .map(|index| &tree.nodes[index])
        .map(|node| (&node.handle, outline::line(app, node)))
        .collect()
}
