//! Naming an element, and finding the one that an agent names.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{outline, quoted};
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Identity, Node, Place, Purpose, Reach, Tree};

const CANDIDATES_SHOWN: usize = 8;

/// A digest of the process, the element and what it is called. So it needs no table, stays the same from read to read,
/// and means nothing once the element is gone or has become something else.
pub fn reference(app: &Identity, node: &Node) -> String {
    let mut hasher = DefaultHasher::new();
    (
        &app.id,
        app.started,
        &node.handle,
        node.role.name,
        &node.name,
    )
        .hash(&mut hasher);
    let digits = std::iter::successors(Some(hasher.finish()), |rest| Some(rest / 36)).take(6);
    digits
        .filter_map(|digit| char::from_digit((digit % 36) as u32, 36))
        .collect()
}

pub fn read_tree(permit: &Permit, reach: Reach) -> Result<Tree> {
    permit
        .backend
        .tree(permit, reach)?
        .ok_or_else(|| no_tree(permit))
}

pub fn no_tree(permit: &Permit) -> crate::error::Error {
    failed!(
        "{} exposes no accessibility tree. {}",
        permit.app().name,
        permit.backend.tree_advice()
    )
}

pub fn by_reference(app: &Identity, tree: &Tree, wanted: &str) -> Result<usize> {
    let wanted = wanted.trim_matches(['[', ']']);
    let mut found =
        (0..tree.nodes.len()).filter(|&index| reference(app, &tree.nodes[index]) == wanted);
    found
        .next()
        .filter(|_| found.next().is_none())
        .ok_or_else(|| {
            failed!(
                "The reference {} is stale: its element is gone, hidden or renamed. Read again.",
                quoted(wanted, 20)
            )
        })
}

/// The one element that fits best. A tie is an error.
pub fn by_query(app: &Identity, tree: &Tree, query: &str, role: Option<&str>) -> Result<usize> {
    let ranked = ranked(tree, query, role);
    let best: Vec<usize> = ranked
        .iter()
        .take_while(|(rank, _)| *rank == ranked[0].0)
        .map(|&(_, index)| index)
        .collect();
    match best[..] {
        [] => Err(failed!("No element matches {}.", quoted(query, 80))),
        [index] => Ok(index),
        _ => {
            let lines: Vec<_> = best
                .iter()
                .take(CANDIDATES_SHOWN)
                .map(|&it| outline::line(app, &tree.nodes[it]))
                .collect();
            Err(failed!(
                "{} elements match {}. Give a ref:\n{}",
                best.len(),
                quoted(query, 80),
                lines.join("\n")
            ))
        }
    }
}

/// The best first.
pub fn matching(tree: &Tree, query: &str, role: Option<&str>) -> Vec<usize> {
    ranked(tree, query, role)
        .into_iter()
        .map(|(_, index)| index)
        .collect()
}

/// A whole name beats part of one, which beats a value and then a role. Among equals, what can be used beats its label.
fn ranked(tree: &Tree, query: &str, role: Option<&str>) -> Vec<((u8, bool), usize)> {
    let (query, role) = (query.trim().to_lowercase(), role.map(role_key));
    let rank = |index: usize| {
        let node = &tree.nodes[index];
        let name = node.name.trim().to_lowercase();
        let closeness = match () {
            () if role
                .as_ref()
                .is_some_and(|role| *role != role_key(node.role.name)) =>
            {
                return None;
            }
            () if name == query => 0,
            () if name.contains(&query) => 1,
            () if node
                .value
                .as_ref()
                .is_some_and(|value| value.to_lowercase().contains(&query)) =>
            {
                2
            }
            () if node.role.name.contains(&query) => 3,
            () => return None,
        };
        let is_passive = matches!(
            node.role.purpose,
            Purpose::Text | Purpose::Group | Purpose::Window | Purpose::Document
        );
        outline::is_listed(tree, index).then_some(((closeness, is_passive), index))
    };
    let mut ranked: Vec<_> = (0..tree.nodes.len()).filter_map(rank).collect();
    ranked.sort_unstable();
    ranked
}

/// Also takes the names that macOS and the web have for a role.
fn role_key(role: &str) -> String {
    let key = role
        .strip_prefix("AX")
        .unwrap_or(role)
        .to_lowercase()
        .replace([' ', '_', '-'], "");
    match key.as_str() {
        "pushbutton" => "button".into(),
        "textarea" | "textbox" | "entry" => "textfield".into(),
        "statictext" | "label" => "text".into(),
        "popupbutton" => "combobox".into(),
        _ => key,
    }
}

/// Toolkits would carry out an action behind a modal dialog, where the user cannot.
pub fn require_usable(tree: &Tree, index: usize) -> Result<()> {
    let own = &tree.nodes[tree.window_of(index)];
    let dialog = tree
        .windows()
        .map(|window| &tree.nodes[window])
        .find(|window| window.states.modal);
    match dialog {
        Some(dialog) if !own.states.modal => Err(failed!(
            "The dialog {} has to be closed first.",
            quoted(&dialog.name, 80)
        )),
        _ if tree.nodes[index].states.disabled => Err(failed!(
            "{} is disabled.",
            outline::label(&tree.nodes[index])
        )),
        _ => Ok(()),
    }
}

/// The part of the element that can be seen.
pub fn visible_place(permit: &Permit, tree: &Tree, index: usize) -> Result<Place> {
    let clips = |&ancestor: &usize| {
        let role = tree.nodes[ancestor].role;
        role.name == "scroll pane" || matches!(role.purpose, Purpose::Document | Purpose::Window)
    };
    let indexes: Vec<usize> = [index]
        .into_iter()
        .chain(tree.ancestors(index).filter(clips))
        .collect();
    let places = permit.backend.places(permit, tree, &indexes)?;
    let clip = |place: Place, outer: &Place| {
        Some(Place {
            bounds: place.bounds.overlap(outer.bounds)?,
            ..place
        })
    };
    places[0]
        .and_then(|place| places.iter().flatten().try_fold(place, clip))
        .ok_or_else(|| {
            failed!(
                "{} is not in view. Scroll to it first.",
                outline::label(&tree.nodes[index])
            )
        })
}
