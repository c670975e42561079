//! The tools `key` and `type`. Text never goes through the clipboard.

use mcptend_ipc::tools::{Combo, Key, PressKey, Type};

use super::action::{Done, act, wait_until_settled};
use super::clamp::clamped;
use super::click::{Clicks, click_with_pointer};
use super::element::{require_usable, visible_place};
use super::outline;
use super::paste::send_guarded;
use super::reference::by_reference;
use super::scene::Scene;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Delivery, ElementAction, Input, Node, Window};

const RETURN: Combo = Combo::plain(Key::Return);
const SELECT_ALL: Combo = Combo::shortcut(Key::Character('a'));

/// Presses a key in the window with this id, or in the front one.
pub fn press(permit: &Permit, arguments: &PressKey, window_id: Option<u64>) -> Result<String> {
    let repeat = clamped(arguments.repeat, 1, 1..=1000) as usize;
    let keys = Input::Keys(vec![arguments.combo; repeat]);
    act(permit, |scene| {
        let window = scene.window_or_front(window_id)?;
        let delivery = send_guarded(permit, scene, window, &keys)?;
        Ok(Done::new("Pressed the key", delivery))
    })
}

/// Sets the text of the element `ref`. Without one, it types at the caret of the window with this
/// id, or of the front one.
pub fn type_text(permit: &Permit, arguments: &Type, window_id: Option<u64>) -> Result<String> {
    let text = arguments.text.replace("\r\n", "\n");
    let submits = arguments.submit == Some(true);
    act(permit, |scene| {
        if let Some(reference) = &arguments.r#ref {
            return set_element(permit, scene, reference, &text, submits);
        }
        let window = scene.window_or_front(window_id)?;
        let delivery = type_at_caret(permit, scene, window, &text, submits)?;
        let count = text.chars().count();
        Ok(Done::new(format!("Typed {count} characters"), delivery))
    })
}

fn set_element(
    permit: &Permit,
    scene: &Scene,
    reference: &str,
    text: &str,
    submits: bool,
) -> Result<Done> {
    let tree = scene.require_tree(permit)?;
    let index = by_reference(permit.app(), tree, reference)?;
    require_usable(tree, index)?;

    let node = &tree.nodes[index];
    if node.role.name == "slider" {
        return set_slider(permit, node, text);
    }
    let label = outline::label(node);
    if !node.takes_text() {
        return Err(failed!("{label} takes no text."));
    }
    let mut delivery = replace_text(permit, scene, index, text)?;
    if submits {
        delivery = delivery.max(submit_field(permit, scene, index)?);
    }
    Ok(Done::new(format!("Set the text of {label}"), delivery))
}

fn set_slider(permit: &Permit, slider: &Node, value: &str) -> Result<Done> {
    let label = outline::label(slider);
    if !permit
        .backend
        .perform(permit, slider, ElementAction::Replace(value))?
    {
        return Err(failed!(
            "{label} does not take that. Give a number, or drag it."
        ));
    }
    Ok(Done::new(format!("Set {label}"), Delivery::Accessibility))
}

/// Sets a field's text through accessibility, or else selects all of it and types over that.
fn replace_text(permit: &Permit, scene: &Scene, index: usize, text: &str) -> Result<Delivery> {
    let field = &scene.require_tree(permit)?.nodes[index];
    if permit
        .backend
        .perform(permit, field, ElementAction::Replace(text))?
    {
        return Ok(Delivery::Accessibility);
    }
    let mut keys = vec![SELECT_ALL];
    keys.extend(keystrokes(text));
    if text.is_empty() {
        keys.push(Combo::plain(Key::Backspace));
    }
    send_to_field(permit, scene, index, keys)
}

fn submit_field(permit: &Permit, scene: &Scene, index: usize) -> Result<Delivery> {
    // A form may enable its button only some time after the typing.
    wait_until_settled(permit, scene)?;
    let field = &scene.require_tree(permit)?.nodes[index];
    if permit
        .backend
        .perform(permit, field, ElementAction::Submit)?
    {
        return Ok(Delivery::Accessibility);
    }
    send_to_field(permit, scene, index, vec![RETURN])
}

/// Gives a field the focus, with a click if nothing else does it, and sends keys to its window.
fn send_to_field(
    permit: &Permit,
    scene: &Scene,
    index: usize,
    keys: Vec<Combo>,
) -> Result<Delivery> {
    let tree = scene.require_tree(permit)?;
    let field = &tree.nodes[index];
    let focusing = if permit
        .backend
        .perform(permit, field, ElementAction::Focus)?
    {
        Delivery::Accessibility
    } else {
        click_with_pointer(permit, scene, index, Clicks::LEFT)?
    };
    let window = scene.window_showing(permit, tree.window_of(index))?;
    let typing = send_guarded(permit, scene, window, &Input::Keys(keys))?;
    Ok(focusing.max(typing))
}

fn type_at_caret(
    permit: &Permit,
    scene: &Scene,
    window: &Window,
    text: &str,
    submits: bool,
) -> Result<Delivery> {
    if !submits
        && let Some(field) = focused_field(permit, scene, window)
        && permit
            .backend
            .perform(permit, field, ElementAction::Insert(text))?
    {
        return Ok(Delivery::Accessibility);
    }

    let send = |keys: Vec<Combo>| send_guarded(permit, scene, window, &Input::Keys(keys));
    let mut delivery = Delivery::Accessibility;
    if !text.is_empty() {
        delivery = send(keystrokes(text).collect())?;
    }
    if submits {
        // A form may enable its button only some time after the typing.
        wait_until_settled(permit, scene)?;
        delivery = delivery.max(send(vec![RETURN])?);
    }
    Ok(delivery)
}

/// The editable element that has the focus, if it is in this window.
fn focused_field<'a>(permit: &Permit, scene: &'a Scene, window: &Window) -> Option<&'a Node> {
    let tree = scene.tree.as_ref()?;
    let index = tree
        .nodes
        .iter()
        .position(|node| node.states.focused && node.states.editable)?;
    let place = visible_place(permit, tree, tree.window_of(index)).ok()?;
    (place.window == window.id).then_some(&tree.nodes[index])
}

fn keystrokes(text: &str) -> impl Iterator<Item = Combo> {
    text.chars().map(|character| match character {
        '\n' | '\r' => RETURN,
        '\t' => Combo::plain(Key::Tab),
        _ => Combo::plain(Key::Character(character)),
    })
}
