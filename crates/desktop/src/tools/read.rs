//! The tools that read an app's elements: `read_ui`, `find_element` and `wait_for`.

use std::time::{Duration, Instant};

use mcptend_ipc::tools::{FindElement, ReadUi, WaitFor};

use super::clamp::clamped;
use super::element::{no_tree, read_tree};
use super::outline;
use super::query::matching;
use super::quote::quoted;
use super::reference::by_reference;
use crate::error::{Error, Result, failed};
use crate::gate::Permit;
use crate::model::{Place, Reach, Tree};

const TREE_IS_CUT: &str =
    "The app has more elements than can be read at once, so some are missing.";
const WAIT_POLL: Duration = Duration::from_millis(150);

pub fn read_ui(permit: &Permit, arguments: &ReadUi) -> Result<String> {
    let app = permit.app();
    let tree = read_tree(permit, Reach::Shown)?;
    let root = match &arguments.r#ref {
        Some(reference) => Some(by_reference(app, &tree, reference)?),
        None => None,
    };
    let mut entries = match root {
        Some(root) => outline::entries(&tree, tree.subtree(root)),
        None => outline::entries(&tree, outline::dialogs_first(&tree)),
    };
    let total = entries.len();
    entries.truncate(clamped(arguments.max_elements, 200, 1..=5000) as usize);

    let mut places = Vec::new();
    if arguments.boxes == Some(true) {
        let indexes: Vec<usize> = entries.iter().map(|entry| entry.index).collect();
        places = permit.backend.places(permit, &tree, &indexes)?;
    }

    let mut lines = vec![format!("{}: {total} elements", app.name)];
    for (position, entry) in entries.iter().enumerate() {
        let node = &tree.nodes[entry.index];
        let line = if root == Some(entry.index) {
            outline::line_with_whole_text(app, node)
        } else {
            outline::line(app, node)
        };
        let indent = " ".repeat(entry.indent);
        let place = place_suffix(places.get(position).copied().flatten());
        lines.push(format!("{indent}{line}{place}"));
    }
    if total > entries.len() {
        lines.push(format!(
            "Cut after {}. Raise maxElements, give a ref, or use desktop_find_element.",
            entries.len()
        ));
    }
    if tree.is_cut {
        lines.push(TREE_IS_CUT.into());
    }
    Ok(lines.join("\n"))
}

pub fn find_element(permit: &Permit, arguments: &FindElement) -> Result<String> {
    let tree = read_tree(permit, Reach::Shown)?;
    let mut found = matching(&tree, &arguments.query, arguments.role.as_deref());
    let total = found.len();
    let limit = clamped(arguments.max, 25, 1..=1000) as usize;
    found.truncate(limit);
    let places = permit.backend.places(permit, &tree, &found)?;

    let mut lines = vec![format!("{total} found")];
    for (index, place) in found.into_iter().zip(places) {
        let line = outline::line(permit.app(), &tree.nodes[index]);
        lines.push(line + &place_suffix(place));
    }
    if total > limit {
        lines.push(format!("Cut after {limit}."));
    }
    if tree.is_cut {
        lines.push(TREE_IS_CUT.into());
    }
    Ok(lines.join("\n"))
}

/// The end of an element's line, which says where it is.
fn place_suffix(place: Option<Place>) -> String {
    match place {
        Some(place) => format!(" at {}", place.bounds),
        None => String::new(),
    }
}

pub fn wait_for(permit: &Permit, arguments: &WaitFor) -> Result<String> {
    let wants_absence = arguments.absent == Some(true);
    let deadline = Instant::now() + arguments.time_to_wait();
    loop {
        let tree = permit.backend.tree(permit, Reach::Shown);
        let is_late = Instant::now() > deadline;
        let tree = match tree {
            // An app may be too busy to answer, as while it loads what is waited for.
            Err(Error::Failed(_)) if !is_late => {
                permit.sleep(WAIT_POLL)?;
                continue;
            }
            Err(error) => return Err(error),
            Ok(Some(tree)) => tree,
            Ok(None) if wants_absence || is_late => return Err(no_tree(permit)),
            // An app that is just starting joins the accessibility bus a moment after it shows its
            // window.
            Ok(None) => Tree::default(),
        };

        let found = matching(&tree, &arguments.query, arguments.role.as_deref());
        if !wants_absence && let Some(&best) = found.first() {
            let line = outline::line(permit.app(), &tree.nodes[best]);
            return Ok(format!("Found {line}"));
        }
        // In a tree that is cut, the element could be among those that were left out.
        if wants_absence && found.is_empty() && !tree.is_cut {
            return Ok(format!("{} is gone.", quoted(&arguments.query)));
        }
        if is_late {
            return Err(timed_out(arguments, &tree));
        }
        permit.sleep(WAIT_POLL)?;
    }
}

fn timed_out(arguments: &WaitFor, tree: &Tree) -> Error {
    let query = quoted(&arguments.query);
    let verb = if arguments.absent == Some(true) {
        "go"
    } else {
        "appear"
    };
    let seconds = arguments.time_to_wait().as_secs_f64();
    let message = format!("{query} did not {verb} in {seconds} s.");
    if tree.is_cut {
        return failed!("{message} {TREE_IS_CUT}");
    }
    Error::Failed(message)
}
