//! Reading an app's elements, and telling where they are and whether they can be used.

use super::outline;
use super::quote::quoted;
use crate::error::{Error, Result, failed};
use crate::gate::Permit;
use crate::model::{Node, Place, Point, Purpose, Reach, Tree, Window};

/// Fails, with advice, if the app exposes no tree.
pub fn read_tree(permit: &Permit, reach: Reach) -> Result<Tree> {
    let tree = permit.backend.tree(permit, reach)?;
    tree.ok_or_else(|| no_tree(permit))
}

pub fn no_tree(permit: &Permit) -> Error {
    failed!(
        "{} exposes no accessibility tree. {}",
        permit.app().name,
        permit.backend.tree_advice()
    )
}

/// Fails for an element that the user could not use either. Toolkits would carry out an action
/// even behind a modal dialog.
pub fn require_usable(tree: &Tree, index: usize) -> Result<()> {
    let own_window = &tree.nodes[tree.window_of(index)];
    let modal_dialog = tree
        .windows()
        .map(|window| &tree.nodes[window])
        .find(|window| window.states.modal);
    if let Some(dialog) = modal_dialog
        && !own_window.states.modal
    {
        return Err(failed!(
            "The dialog {} has to be closed first.",
            quoted(&dialog.name)
        ));
    }

    let node = &tree.nodes[index];
    if node.states.disabled {
        return Err(failed!("{} is disabled.", outline::label(node)));
    }
    Ok(())
}

/// The part of the element that can be seen. It fails if there is none.
pub fn visible_place(permit: &Permit, tree: &Tree, index: usize) -> Result<Place> {
    let clipping_ancestors = tree
        .ancestors(index)
        .filter(|&ancestor| clips_its_content(&tree.nodes[ancestor]));
    let mut indexes = vec![index];
    indexes.extend(clipping_ancestors);
    let places = permit.backend.places(permit, tree, &indexes)?;

    let not_in_view = || {
        let label = outline::label(&tree.nodes[index]);
        failed!("{label} is not in view. Scroll to it first.")
    };
    let mut visible = places[0].ok_or_else(not_in_view)?;
    // The element's own place is among these, so one that has no area fails too.
    for place in places.iter().flatten() {
        visible.bounds = visible
            .bounds
            .overlap(place.bounds)
            .ok_or_else(not_in_view)?;
    }
    Ok(visible)
}

fn clips_its_content(node: &Node) -> bool {
    node.role.name == "scroll pane"
        || matches!(node.role.purpose, Purpose::Document | Purpose::Window)
}

/// The control of this window under a point, if there is exactly one. The controls of a web page
/// never count, since anything may lie over them.
pub fn control_at(
    permit: &Permit,
    tree: &Tree,
    window: &Window,
    at: Point,
) -> Result<Option<usize>> {
    let is_control = |&index: &usize| {
        let purpose = tree.nodes[index].role.purpose;
        matches!(purpose, Purpose::Control | Purpose::MenuItem)
            && !tree.is_inside(index, Purpose::Document)
    };
    let controls: Vec<usize> = (0..tree.nodes.len()).filter(is_control).collect();
    let places = permit.backend.places(permit, tree, &controls)?;

    let mut found = None;
    for (index, place) in controls.into_iter().zip(places) {
        let is_hit = place.is_some_and(|place| place.covers(window.id, at))
            && visible_place(permit, tree, index).is_ok_and(|visible| visible.bounds.contains(at));
        if !is_hit {
            continue;
        }
        if found.is_some() {
            return Ok(None);
        }
        found = Some(index);
    }
    Ok(found)
}
