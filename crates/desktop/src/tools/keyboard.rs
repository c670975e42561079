//! Typing and keys. Text never goes through the clipboard.

use mcptend_ipc::tools::{Button, Combo, Key, PressKey, Type};

use super::changes::{Scene, act};
use super::element::{by_reference, require_usable, visible_place};
use super::paste::send_guarded;
use super::{clamped, outline, pointer};
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Delivery, ElementAction, Input, Purpose, Tree};

const RETURN: Combo = Combo::plain(Key::Return);
const SELECT_ALL: Combo = Combo::shortcut(Key::Character('a'));

pub fn press(permit: &Permit, arguments: &PressKey, window: Option<u64>) -> Result<String> {
    act(permit, |scene| {
        let keys = vec![arguments.combo; clamped(arguments.repeat, 1, 1, 1000) as usize];
        Ok((
            "Pressed the key".into(),
            send_guarded(permit, scene, scene.window(window)?, &Input::Keys(keys))?,
        ))
    })
}

pub fn type_text(permit: &Permit, arguments: &Type, window: Option<u64>) -> Result<String> {
    let (text, submits) = (
        arguments.text.replace("\r\n", "\n"),
        arguments.submit == Some(true),
    );
    act(permit, |scene| {
        let Some(wanted) = &arguments.r#ref else {
            let delivery = at_caret(permit, scene, window, &text, submits)?;
            return Ok((
                format!("Typed {} characters", text.chars().count()),
                delivery,
            ));
        };
        let tree = scene.tree(permit)?;
        let index = by_reference(permit.app(), tree, wanted)?;
        let label = outline::label(&tree.nodes[index]);
        require_usable(tree, index)?;
        if tree.nodes[index].role.name == "slider" {
            let is_set = permit.backend.perform(
                permit,
                &tree.nodes[index],
                ElementAction::Replace(&text),
            )?;
            let done = is_set.then(|| (format!("Set {label}"), Delivery::Accessibility));
            return done
                .ok_or_else(|| failed!("{label} does not take that. Give a number, or drag it."));
        }
        if !tree.nodes[index].takes_text() {
            return Err(failed!("{label} takes no text."));
        }
        Ok((
            format!("Set the text of {label}"),
            replace(permit, scene, index, &text, submits)?,
        ))
    })
}

/// Takes an item of an open combo box with the arrows and Return. `None` for any other element.
pub fn choose_in_list(permit: &Permit, scene: &Scene, index: usize) -> Result<Option<Delivery>> {
    let tree = scene.tree(permit)?;
    let Some(list) = tree
        .ancestors(index)
        .find(|&it| tree.nodes[it].role.name == "combo box")
    else {
        return Ok(None);
    };
    let is_item = |&it: &usize| {
        tree.nodes[it].role.purpose == Purpose::Choice && !tree.nodes[it].states.disabled
    };
    let items: Vec<usize> = tree.subtree(list).filter(is_item).collect();
    let from = items.iter().position(|&it| tree.nodes[it].states.focused);
    let Some((from, to)) = from.zip(items.iter().position(|&it| it == index)) else {
        return Ok(None);
    };
    let mut keys =
        vec![Combo::plain(if to < from { Key::Up } else { Key::Down }); from.abs_diff(to)];
    keys.push(RETURN);
    let window = scene.window(Some(visible_place(permit, tree, list)?.window))?;
    permit
        .backend
        .send(permit, window, &Input::Keys(keys))
        .map(Some)
}

fn replace(
    permit: &Permit,
    scene: &Scene,
    index: usize,
    text: &str,
    submits: bool,
) -> Result<Delivery> {
    let tree = scene.tree(permit)?;
    let perform = |deed| permit.backend.perform(permit, &tree.nodes[index], deed);
    let send = |keys: Vec<Combo>| -> Result<Delivery> {
        let focusing = match perform(ElementAction::Focus)? {
            true => Delivery::Accessibility,
            false => pointer::click_element(permit, scene, index, Button::Left, 1)?,
        };
        let window = scene.window(Some(
            visible_place(permit, tree, tree.window_of(index))?.window,
        ))?;
        Ok(focusing.max(send_guarded(permit, scene, window, &Input::Keys(keys))?))
    };
    let mut delivery = Delivery::Accessibility;
    if !perform(ElementAction::Replace(text))? {
        let erasing = text.is_empty().then_some(Combo::plain(Key::Backspace));
        delivery = send(
            [SELECT_ALL]
                .into_iter()
                .chain(keystrokes(text))
                .chain(erasing)
                .collect(),
        )?;
    }
    if submits {
        scene.let_settle(permit)?;
        if !perform(ElementAction::Submit)? {
            delivery = delivery.max(send(vec![RETURN])?);
        }
    }
    Ok(delivery)
}

fn at_caret(
    permit: &Permit,
    scene: &Scene,
    window: Option<u64>,
    text: &str,
    submits: bool,
) -> Result<Delivery> {
    let window = scene.window(window)?;
    if let Some(tree) = &scene.tree
        && let Some(index) = focused_field(tree)
        && !submits
        && visible_place(permit, tree, tree.window_of(index))
            .is_ok_and(|place| place.window == window.id)
        && permit
            .backend
            .perform(permit, &tree.nodes[index], ElementAction::Insert(text))?
    {
        return Ok(Delivery::Accessibility);
    }
    let send = |keys: Vec<Combo>| send_guarded(permit, scene, window, &Input::Keys(keys));
    let typing = if text.is_empty() {
        Delivery::Accessibility
    } else {
        send(keystrokes(text).collect())?
    };
    if !submits {
        return Ok(typing);
    }
    scene.let_settle(permit)?;
    Ok(typing.max(send(vec![RETURN])?))
}

fn focused_field(tree: &Tree) -> Option<usize> {
    tree.nodes
        .iter()
        .position(|node| node.states.focused && node.states.editable)
}

fn keystrokes(text: &str) -> impl Iterator<Item = Combo> {
    text.chars().map(|character| match character {
        '\n' | '\r' => RETURN,
        '\t' => Combo::plain(Key::Tab),
        _ => Combo::plain(Key::Character(character)),
    })
}
