//! Acting on one element.

use objc2_core_foundation::{CFBoolean, CFNumber, CFString};

use super::ax::Element;
use crate::backend::shared::{gone, number};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{ElementAction, Node, Purpose};

pub fn perform(
    permit: &Permit,
    element: &Element,
    node: &Node,
    deed: ElementAction,
) -> Result<bool> {
    element.get("AXRole")?.string().ok_or_else(gone)?;
    let turn_on = |name| element.set(permit, name, CFBoolean::new(true));
    match deed {
        ElementAction::Press => Ok(element.act(permit, "AXPress")?
            || (node.role.purpose == Purpose::Choice && turn_on("AXSelected")?)),
        ElementAction::Focus => turn_on("AXFocused"),
        ElementAction::Replace(text) if node.role.purpose == Purpose::Range => number(text)
            .map_or(Ok(false), |number| {
                element.set(permit, "AXValue", &CFNumber::new_f64(number))
            }),
        ElementAction::Replace(text) => element.set(permit, "AXValue", &CFString::from_str(text)),
        // A web page's field accepts this and may drop it, so that one is left to keys.
        ElementAction::Insert(_) if element.get("AXDOMIdentifier")?.string().is_some() => Ok(false),
        ElementAction::Insert(text) => {
            element.set(permit, "AXSelectedText", &CFString::from_str(text))
        }
        ElementAction::ScrollIntoView => element.act(permit, "AXScrollToVisible"),
        // `AXConfirm` does not press the default button, and a scroll bar knows no lines. Events do both.
        ElementAction::Submit | ElementAction::Step(_) | ElementAction::Command(_) => Ok(false),
    }
}
