//! The tools `key` and `type`. Text never goes through the clipboard.

use std::time::Duration;

use mcptend_ipc::tools::{Combo, Key, PressKey, Type};

use super::action::{Done, act, wait_until_settled};
use super::arrival::{self, Arrival};
use super::clamp::clamped;
use super::click::{Clicks, click_with_pointer};
use super::element::{require_usable, visible_place};
use super::outline;
use super::paste::send_guarded;
use super::quote::quoted_up_to;
use super::reference::by_reference;
use super::scene::Scene;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Delivery, ElementAction, Input, Node, Window};

const RETURN: Combo = Combo::plain(Key::Return);
const SELECT_ALL: Combo = Combo::shortcut(Key::Character('a'));
/// The time that an app gets to select all in a field that cannot be read, and so may be empty.
const SELECT_ALL_DELAY: Duration = Duration::from_millis(400);
/// How much of a field's text an error shows.
const TEXT_SHOWN: usize = 200;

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
        type_at_caret(permit, scene, window, &text, submits)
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
    let (mut delivery, arrival) = replace_text(permit, scene, index, text)?;
    require_arrival(&arrival, &label)?;
    if submits && !is_cell(node) {
        delivery = delivery.max(submit_field(permit, scene, index)?);
    }
    if arrival == Arrival::Seen {
        return Ok(Done::new(format!("Set the text of {label}"), delivery).checked());
    }
    Ok(Done::new(format!("Sent the text to {label}"), delivery).unread())
}

/// Fails if the field was read back, and lacks the text.
fn require_arrival(arrival: &Arrival, label: &str) -> Result<()> {
    match arrival {
        Arrival::Seen | Arrival::Unknown => Ok(()),
        Arrival::Unchanged => Err(failed!(
            "The text did not arrive: {label} is unchanged. It may take only certain text, or need a click first."
        )),
        Arrival::Other(value) => Err(failed!(
            "The text did not arrive as it was given: {label} now holds {}. The app may have corrected or limited it. \
            Nothing was submitted; go on if that is right.",
            quoted_up_to(value, TEXT_SHOWN)
        )),
    }
}

/// A sheet's cell takes keys in the place of its text, and keeps them at Return.
fn is_cell(node: &Node) -> bool {
    node.role.name == "cell"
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
    // A slider moves to the nearest value that it has, which the changes then show.
    let arrival = arrival::of_whole_text(permit, slider, value)?;
    if arrival == Arrival::Unchanged {
        return Err(failed!(
            "{label} did not move. Press the arrow keys on it, or drag it."
        ));
    }
    Ok(Done::new(format!("Set {label}"), Delivery::Accessibility))
}

/// Sets a field's text through accessibility or, if that changes nothing, types over it.
fn replace_text(
    permit: &Permit,
    scene: &Scene,
    index: usize,
    text: &str,
) -> Result<(Delivery, Arrival)> {
    let field = &scene.require_tree(permit)?.nodes[index];
    if !is_cell(field)
        && permit
            .backend
            .perform(permit, field, ElementAction::Replace(text))?
    {
        let arrival = arrival::of_whole_text(permit, field, text)?;
        if arrival != Arrival::Unchanged {
            return Ok((Delivery::Accessibility, arrival));
        }
    }

    let (delivery, arrival) = type_over(permit, scene, index, field, text)?;
    // An app that is still setting a field up can drop the first keys.
    if let Arrival::Other(value) = &arrival
        && is_cut_at_the_start(value, text)
    {
        let now = Node {
            value: Some(value.clone()),
            ..field.clone()
        };
        let (again, second) = type_over(permit, scene, index, &now, text)?;
        let arrival = if second == Arrival::Unchanged {
            arrival
        } else {
            second
        };
        return Ok((delivery.max(again), arrival));
    }
    Ok((delivery, arrival))
}

/// Whether typing it all again could help, and would do no harm. A field may have taken the start for itself, as one
/// for recipients does at a comma. Return and Tab do more than type.
fn is_cut_at_the_start(value: &str, text: &str) -> bool {
    let Some(lost) = text.strip_suffix(value) else {
        return false;
    };
    let is_a_few_letters = lost.len() < value.len() && lost.chars().all(char::is_alphanumeric);
    is_a_few_letters && !text.contains(['\n', '\r', '\t'])
}

/// Replaces a field's text with keys. `field` is the element at `index` as it is now.
fn type_over(
    permit: &Permit,
    scene: &Scene,
    index: usize,
    field: &Node,
    text: &str,
) -> Result<(Delivery, Arrival)> {
    let focusing = focus(permit, scene, index)?;
    let mut keys = Vec::new();
    if arrival::is_paragraph(field) {
        select_paragraph(permit, field)?;
    } else if !is_cell(field) {
        // A page with nothing to select hands that key back to its app. Electron's Edit menu then selects all a moment
        // later, and with it the first letters, which the next one replaces.
        match field.value.as_deref() {
            Some("") => {}
            Some(_) => keys.push(SELECT_ALL),
            None => {
                send_to_field(permit, scene, index, vec![SELECT_ALL])?;
                permit.sleep(SELECT_ALL_DELAY)?;
            }
        }
    }
    keys.extend(keystrokes(text));
    if text.is_empty() {
        keys.push(Combo::plain(Key::Backspace));
    }
    if is_cell(field) {
        keys.push(RETURN);
    }
    let typing = send_to_field(permit, scene, index, keys)?;
    Ok((
        focusing.max(typing),
        arrival::of_whole_text(permit, field, text)?,
    ))
}

/// The key that selects all would select its whole document.
fn select_paragraph(permit: &Permit, paragraph: &Node) -> Result<()> {
    let text = paragraph.value.as_deref().unwrap_or_default();
    let select = ElementAction::Select { before: "", text };
    if !text.is_empty() && !permit.backend.perform(permit, paragraph, select)? {
        return Err(failed!(
            "Its text cannot be replaced. Select it with keys, and type without a ref."
        ));
    }
    Ok(())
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
    let focusing = focus(permit, scene, index)?;
    Ok(focusing.max(send_to_field(permit, scene, index, vec![RETURN])?))
}

/// Gives a field the focus, with a click if nothing else does it.
fn focus(permit: &Permit, scene: &Scene, index: usize) -> Result<Delivery> {
    let field = &scene.require_tree(permit)?.nodes[index];
    if permit
        .backend
        .perform(permit, field, ElementAction::Focus)?
    {
        return Ok(Delivery::Accessibility);
    }
    click_with_pointer(permit, scene, index, Clicks::LEFT)
}

fn send_to_field(
    permit: &Permit,
    scene: &Scene,
    index: usize,
    keys: Vec<Combo>,
) -> Result<Delivery> {
    let tree = scene.require_tree(permit)?;
    let window = scene.window_showing(permit, tree.window_of(index))?;
    send_guarded(permit, scene, window, &Input::Keys(keys))
}

fn type_at_caret(
    permit: &Permit,
    scene: &Scene,
    window: &Window,
    text: &str,
    submits: bool,
) -> Result<Done> {
    let field = focused_field(permit, scene, window);
    let read_back = || arrival::at_caret(permit, scene.tree.as_ref(), field, text);
    let send = |keys: Vec<Combo>| send_guarded(permit, scene, window, &Input::Keys(keys));

    let mut delivery = Delivery::Accessibility;
    let mut arrival = if text.is_empty() {
        Arrival::Seen
    } else {
        Arrival::Unchanged
    };
    // Only Return splits a paragraph.
    let can_insert = |field: &&Node| !(arrival::is_paragraph(field) && text.contains('\n'));
    if !submits
        && arrival == Arrival::Unchanged
        && let Some(field) = field.filter(can_insert)
        && permit
            .backend
            .perform(permit, field, ElementAction::Insert(text))?
    {
        arrival = read_back()?;
    }
    if arrival == Arrival::Unchanged {
        delivery = send(keystrokes(text).collect())?;
        arrival = read_back()?;
    }
    require_arrival(&arrival, &field.map(outline::label).unwrap_or_default())?;
    if submits {
        // A form may enable its button only some time after the typing.
        wait_until_settled(permit, scene)?;
        delivery = delivery.max(send(vec![RETURN])?);
    }

    let count = text.chars().count();
    if arrival == Arrival::Seen {
        return Ok(Done::new(format!("Typed {count} characters"), delivery));
    }
    Ok(Done::new(format!("Sent {count} characters"), delivery).unread())
}

/// The innermost editable element that has the focus in this window.
fn focused_field<'a>(permit: &Permit, scene: &'a Scene, window: &Window) -> Option<&'a Node> {
    let tree = scene.tree.as_ref()?;
    let is_in_window = |index| {
        let place = visible_place(permit, tree, tree.window_of(index));
        place.is_ok_and(|place| place.window == window.id)
    };
    let mut nodes = tree.nodes.iter().enumerate().rev();
    let found = nodes
        .find(|&(index, node)| node.states.focused && node.states.editable && is_in_window(index));
    found.map(|(_, node)| node)
}

fn keystrokes(text: &str) -> impl Iterator<Item = Combo> {
    text.chars().map(|character| match character {
        '\n' | '\r' => RETURN,
        '\t' => Combo::plain(Key::Tab),
        _ => Combo::plain(Key::Character(character)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_text_that_lost_its_first_letters_is_typed_again() {
        assert!(is_cut_at_the_start("aging servers", "Staging servers"));
        assert!(!is_cut_at_the_start("robert", "ann,robert"));
        assert!(!is_cut_at_the_start("1", "123451"));
        assert!(!is_cut_at_the_start("aging\n", "Staging\n"));
    }
}
