//! Performs an action on one element.

use objc2_core_foundation::{CFBoolean, CFNumber, CFString};

use super::ax::Element;
use crate::backend::shared::{gone, number};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{ElementAction, Node, Purpose};

/// Returns false, with nothing done, if the element offers no way to do it.
pub fn perform(
    permit: &Permit,
    element: &Element,
    node: &Node,
    action: ElementAction,
) -> Result<bool> {
    if element.get("AXRole")?.string().is_none() {
        return Err(gone());
    }
    match action {
        ElementAction::Press => press(permit, element, node),
        ElementAction::Focus => element.set(permit, "AXFocused", CFBoolean::new(true)),
        ElementAction::Replace(text) => replace(permit, element, node, text),
        ElementAction::Insert(text) => insert(permit, element, text),
        ElementAction::ScrollIntoView => element.act(permit, "AXScrollToVisible"),
        // `AXConfirm` does not press the default button, and a scroll bar knows no lines. Events do
        // both.
        ElementAction::Submit | ElementAction::Step(_) | ElementAction::Command(_) => Ok(false),
    }
}

/// A row or a tab that cannot be pressed is selected.
fn press(permit: &Permit, element: &Element, node: &Node) -> Result<bool> {
    if element.act(permit, "AXPress")? {
        return Ok(true);
    }
    if node.role.purpose != Purpose::Choice {
        return Ok(false);
    }
    element.set(permit, "AXSelected", CFBoolean::new(true))
}

fn replace(permit: &Permit, element: &Element, node: &Node, text: &str) -> Result<bool> {
    if node.role.purpose != Purpose::Range {
        return element.set(permit, "AXValue", &CFString::from_str(text));
    }
    let Some(number) = number(text) else {
        return Ok(false);
    };
    element.set(permit, "AXValue", &CFNumber::new_f64(number))
}

fn insert(permit: &Permit, element: &Element, text: &str) -> Result<bool> {
    // A web page's field accepts the text and may drop it, so that one is left to keys.
    let is_in_web_page = element.get("AXDOMIdentifier")?.string().is_some();
    if is_in_web_page {
        return Ok(false);
    }
    element.set(permit, "AXSelectedText", &CFString::from_str(text))
}
