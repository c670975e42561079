//! Menus are read and chosen from while they stay closed, since an open one takes the user's keyboard.

use mcptend_ipc::tools::Menu;

use super::changes::act;
use super::element::{read_tree, require_usable};
use super::{paste, quoted};
use crate::backend::Selection;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Delivery, ElementAction, Node, Purpose, Reach, Tree};

/// The menu that stands for a window's named commands, in toolkits whose closed menus cannot be read.
const COMMANDS: &str = "Commands";

pub fn menu(permit: &Permit, arguments: &Menu) -> Result<String> {
    let (tree, path) = (
        read_tree(permit, Reach::Menus)?,
        arguments.path.as_deref().unwrap_or_default(),
    );
    let window = front_window(permit, &tree)?;
    let bars = tree
        .subtree(window)
        .filter(|&index| tree.nodes[index].role.purpose == Purpose::MenuBar);
    let mut items: Vec<usize> = bars.flat_map(|bar| items_of(&tree, bar)).collect();
    let commands = permit.backend.commands(permit, &tree.nodes[window])?;
    let more = (!commands.is_empty()).then(|| quoted(COMMANDS, 20) + " ›");
    match path {
        [] if items.is_empty() && more.is_none() => {
            return Err(failed!("The app's front window has no menu bar."));
        }
        [] => {
            return Ok(lines(&tree, &items)
                .chain(more)
                .collect::<Vec<_>>()
                .join("\n"));
        }
        [first, rest @ ..] if more.is_some() && key(first) == key(COMMANDS) => {
            return command(permit, &tree, window, &commands, rest);
        }
        _ => {}
    }

    let mut chosen = window;
    for title in path {
        let is_titled = |&&item: &&usize| key(&tree.nodes[item].name) == key(title);
        chosen = *items.iter().find(is_titled).ok_or_else(|| {
            let choices = lines(&tree, &items).collect::<Vec<_>>().join(", ");
            failed!(
                "There is no {} there. The items are: {choices}",
                quoted(title, 80)
            )
        })?;
        items = items_of(&tree, chosen);
    }
    let node = &tree.nodes[chosen];
    if !items.is_empty() {
        return Ok(lines(&tree, &items).collect::<Vec<_>>().join("\n"));
    }
    if node.role.purpose == Purpose::Menu || tree.children(chosen).next().is_some() {
        return Ok(
            "That menu is empty, or fills only when it is opened with desktop_click.".into(),
        );
    }
    require_usable(&tree, chosen)?;
    paste::check_element(permit, &tree, chosen)?;
    choose(permit, node, ElementAction::Press, node.name.trim())
}

fn command(
    permit: &Permit,
    tree: &Tree,
    window: usize,
    commands: &[String],
    path: &[String],
) -> Result<String> {
    let listed = || {
        commands
            .iter()
            .map(|name| quoted(name, 80))
            .collect::<Vec<_>>()
    };
    match path {
        [] => Ok(listed().join("\n")),
        [name] if commands.contains(name) => {
            require_usable(tree, window)?;
            if name.contains("paste") {
                permit.check_paste(Selection::Clipboard)?;
            }
            choose(
                permit,
                &tree.nodes[window],
                ElementAction::Command(name),
                name,
            )
        }
        _ => Err(failed!(
            "There is no such command. The commands are: {}",
            listed().join(", ")
        )),
    }
}

fn choose(permit: &Permit, node: &Node, deed: ElementAction, title: &str) -> Result<String> {
    act(permit, |_| {
        match permit.backend.perform(permit, node, deed)? {
            true => Ok((
                format!("Chose {}", quoted(title, 80)),
                Delivery::Accessibility,
            )),
            false => Err(failed!(
                "{} cannot be chosen while its menu is closed.",
                quoted(title, 80)
            )),
        }
    })
}

/// The front one of the windows that have menus.
fn front_window(permit: &Permit, tree: &Tree) -> Result<usize> {
    let (indexes, windows) = (tree.windows().collect::<Vec<_>>(), permit.windows()?);
    let places = permit.backend.places(permit, tree, &indexes)?;
    let ranked = indexes.into_iter().zip(places).map(|(index, place)| {
        let has_bar = tree
            .subtree(index)
            .any(|inner| tree.nodes[inner].role.purpose == Purpose::MenuBar);
        let depth =
            place.and_then(|place| windows.iter().position(|window| window.id == place.window));
        (!has_bar, depth.unwrap_or(usize::MAX), index)
    });
    ranked
        .min()
        .map(|(_, _, index)| index)
        .ok_or_else(|| failed!("The app has no window."))
}

/// Qt puts a menu between an item and its items.
fn items_of(tree: &Tree, index: usize) -> Vec<usize> {
    let items = tree
        .children(index)
        .flat_map(|child| match tree.nodes[child].role.purpose {
            Purpose::Menu if tree.nodes[index].role.purpose == Purpose::MenuItem => {
                items_of(tree, child)
            }
            _ if tree.nodes[child].name.trim().is_empty() => items_of(tree, child),
            Purpose::Menu | Purpose::MenuItem => vec![child],
            _ => Vec::new(),
        });
    items.collect()
}

fn lines(tree: &Tree, items: &[usize]) -> impl Iterator<Item = String> {
    items.iter().map(|&item| {
        let Node { name, states, .. } = &tree.nodes[item];
        let marks = [
            (!items_of(tree, item).is_empty(), " ›"),
            (states.checked, " (checked)"),
            (states.disabled, " (disabled)"),
        ];
        marks
            .iter()
            .filter(|(holds, _)| *holds)
            .fold(quoted(name.trim(), 80), |line, (_, mark)| line + mark)
    })
}

fn key(title: &str) -> String {
    title
        .trim()
        .trim_end_matches(['.', '…'])
        .trim()
        .to_lowercase()
}
