//! The tools that only look.

use std::time::{Duration, Instant};

use mcptend_ipc::tools::{FindElement, ReadNetwork, ReadUi, WaitFor};
use serde_json::{Value, json};

use super::element::{by_reference, matching, no_tree, read_tree};
use super::{clamped, outline, quoted};
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Connection, Reach, Tree};

const CUT: &str = "The app has more elements than can be read at once, so some are missing.";

pub fn read_ui(permit: &Permit, arguments: &ReadUi) -> Result<String> {
    let tree = read_tree(permit, Reach::Shown)?;
    let top = arguments
        .r#ref
        .as_ref()
        .map(|wanted| by_reference(permit.app(), &tree, wanted))
        .transpose()?;
    let mut listed = outline::listed(
        &tree,
        top.map_or(0..tree.nodes.len(), |top| tree.subtree(top)),
    );
    let total = listed.len();
    listed.truncate(clamped(arguments.max_elements, 200, 1, 5000) as usize);

    let indexes: Vec<usize> = listed.iter().map(|(index, _)| *index).collect();
    let boxes = if arguments.boxes == Some(true) {
        boxes(permit, &tree, &indexes)?
    } else {
        Vec::new()
    };
    let mut lines = vec![format!("{}: {total} elements", permit.app().name)];
    for (position, (index, indent)) in listed.iter().enumerate() {
        let line = match &tree.nodes[*index] {
            node if top == Some(*index) => outline::line_showing(permit.app(), node, usize::MAX),
            node => outline::line(permit.app(), node),
        };
        lines.push(format!(
            "{indent}{line}{}",
            boxes.get(position).map_or("", String::as_str)
        ));
    }
    if total > listed.len() {
        lines.push(format!(
            "Cut after {}. Raise maxElements, give a ref, or use desktop_find_element.",
            listed.len()
        ));
    }
    lines.extend(tree.is_cut.then(|| CUT.into()));
    Ok(lines.join("\n"))
}

pub fn find_element(permit: &Permit, arguments: &FindElement) -> Result<String> {
    let tree = read_tree(permit, Reach::Shown)?;
    let mut found = matching(&tree, &arguments.query, arguments.role.as_deref());
    let mut lines = vec![format!("{} found", found.len())];
    let most = clamped(arguments.max, 25, 1, 1000) as usize;
    let cut = (found.len() > most).then(|| format!("Cut after {most}."));
    found.truncate(most);
    let boxes = boxes(permit, &tree, &found)?;
    lines.extend(
        found
            .iter()
            .zip(boxes)
            .map(|(&index, place)| outline::line(permit.app(), &tree.nodes[index]) + &place),
    );
    lines.extend(cut.into_iter().chain(tree.is_cut.then(|| CUT.into())));
    Ok(lines.join("\n"))
}

fn boxes(permit: &Permit, tree: &Tree, indexes: &[usize]) -> Result<Vec<String>> {
    let places = permit.backend.places(permit, tree, indexes)?;
    Ok(places
        .iter()
        .map(|place| {
            place
                .map(|place| format!(" at {}", place.bounds))
                .unwrap_or_default()
        })
        .collect())
}

pub fn wait_for(permit: &Permit, arguments: &WaitFor) -> Result<String> {
    let (query, wants_absence) = (quoted(&arguments.query, 80), arguments.absent == Some(true));
    let end = Instant::now() + arguments.patience();
    loop {
        let (tree, is_late) = (
            permit.backend.tree(permit, Reach::Shown)?,
            Instant::now() > end,
        );
        let tree = match tree {
            Some(tree) => tree,
            None if wants_absence || is_late => return Err(no_tree(permit)),
            // An app that is just starting joins the accessibility bus a moment after it shows its window.
            None => Tree::default(),
        };
        match matching(&tree, &arguments.query, arguments.role.as_deref()).first() {
            Some(&index) if !wants_absence => {
                return Ok(format!(
                    "Found {}",
                    outline::line(permit.app(), &tree.nodes[index])
                ));
            }
            None if wants_absence && !tree.is_cut => return Ok(format!("{query} is gone.")),
            _ if is_late => {
                let what = if wants_absence { "go" } else { "appear" };
                let cut = if tree.is_cut {
                    format!(" {CUT}")
                } else {
                    String::new()
                };
                return Err(failed!(
                    "{query} did not {what} in {} s.{cut}",
                    arguments.patience().as_secs_f64()
                ));
            }
            _ => permit.sleep(Duration::from_millis(150))?,
        }
    }
}

pub fn read_network(permit: &Permit, arguments: &ReadNetwork) -> Result<String> {
    let mut connections = permit.backend.connections(permit)?;
    if let Some(part) = &arguments.remote_host_contains {
        connections.retain(|it| {
            it.remote
                .is_some_and(|remote| remote.ip().to_string().contains(&part.to_lowercase()))
        });
    }
    connections.sort();
    connections.dedup();
    let describe = |connection: &Connection| {
        let mut described = json!({"proto": connection.protocol, "local": connection.local, "state": connection.state});
        if let Some(remote) = connection.remote {
            described["remote"] = json!(remote);
            (described["remoteHost"], described["remotePort"]) =
                (json!(remote.ip()), json!(remote.port()));
        }
        described
    };
    let limit = clamped(arguments.limit, 100, 0, 5000) as usize;
    let answer = json!({
        "app": permit.app().name,
        "pid": permit.pid,
        "mode": "metadata",
        "count": connections.len(),
        "isCut": connections.len() > limit,
        "connections": connections.iter().take(limit).map(describe).collect::<Value>(),
    });
    Ok(answer.to_string())
}
