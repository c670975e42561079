//! Acting on one element, through its patterns.

use windows::Win32::Foundation::SysAllocStringLen;
use windows::Win32::UI::Accessibility::*;
use windows::core::Interface;

use super::automation::{Ui, automation};
use super::elements::{Element, Target};
use super::top_level::require_enabled;
use crate::backend::shared::{gone, number};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{ElementAction, Node, Purpose};

struct Actor<'a> {
    permit: &'a Permit<'a>,
    ui: &'a Ui,
}

pub fn perform(
    permit: &Permit,
    element: &Element,
    node: &Node,
    deed: ElementAction,
) -> Result<bool> {
    require_enabled(element.window)?;
    let ui = match (&element.target, deed) {
        (Target::Automated { ui, .. }, _) => ui,
        (Target::Menu(entry), ElementAction::Press) => {
            return entry.choose(permit, element.window, node);
        }
        _ => return Ok(false),
    };
    let actor = Actor { permit, ui };
    // SAFETY: Each call is on a live object, and takes only numbers or a string that outlives it.
    unsafe {
        ui.ask(permit, |it| it.CurrentControlType())?
            .ok_or_else(gone)?;
        match deed {
            ElementAction::Press => actor.press(node),
            ElementAction::Focus => ui.order(permit, |it| it.SetFocus()),
            ElementAction::Replace(text) if node.role.purpose == Purpose::Range => number(text)
                .map_or(Ok(false), |number| {
                    actor.order(
                        UIA_RangeValuePatternId,
                        move |it: &IUIAutomationRangeValuePattern| it.SetValue(number),
                    )
                }),
            ElementAction::Replace(text) => {
                let text = Vec::from_iter(text.replace('\n', "\r\n").encode_utf16());
                // An empty `BSTR::from` is a null pointer, which apps read.
                actor.order(UIA_ValuePatternId, move |it: &IUIAutomationValuePattern| {
                    it.SetValue(&SysAllocStringLen(Some(&text)))
                })
            }
            ElementAction::Step(lines) => {
                actor.step(lines, node.role.name.starts_with("horizontal"))
            }
            ElementAction::ScrollIntoView => actor.order(
                UIA_ScrollItemPatternId,
                |it: &IUIAutomationScrollItemPattern| it.ScrollIntoView(),
            ),
            // No pattern does these. Keys do.
            ElementAction::Insert(_) | ElementAction::Submit | ElementAction::Command(_) => {
                Ok(false)
            }
        }
    }
}

impl Actor<'_> {
    fn order<P: Interface + 'static>(
        &self,
        pattern: UIA_PATTERN_ID,
        call: impl FnOnce(&P) -> windows::core::Result<()> + Send + 'static,
    ) -> Result<bool> {
        self.ui
            .pattern(self.permit, pattern)?
            .map_or(Ok(false), |pattern| pattern.order(self.permit, call))
    }

    /// Invoking an item of a list is a double click, so that is only selected.
    fn press(&self, node: &Node) -> Result<bool> {
        let is_open = node.states.expanded;
        // SAFETY: Each call is on a live object, and takes no arguments.
        unsafe {
            let select = || {
                self.order(
                    UIA_SelectionItemPatternId,
                    |it: &IUIAutomationSelectionItemPattern| it.Select(),
                )
            };
            let open_or_close = move |it: &IUIAutomationExpandCollapsePattern| {
                if is_open { it.Collapse() } else { it.Expand() }
            };
            let expand = || self.order(UIA_ExpandCollapsePatternId, open_or_close);
            Ok(match node.role.purpose {
                Purpose::Choice => select()?,
                Purpose::Menu => expand()?,
                _ => {
                    self.order(UIA_InvokePatternId, |it: &IUIAutomationInvokePattern| {
                        it.Invoke()
                    })? || self.order(UIA_TogglePatternId, |it: &IUIAutomationTogglePattern| {
                        it.Toggle()
                    })? || select()?
                        || expand()?
                }
            })
        }
    }

    /// It is a scroll bar's parent that scrolls.
    fn step(&self, lines: i32, is_horizontal: bool) -> Result<bool> {
        // SAFETY: The objects are alive.
        let parent = self.ui.ask(self.permit, |it| unsafe {
            automation()?.RawViewWalker()?.GetParentElement(it)
        })?;
        let pattern = parent
            .map(|it| it.pattern::<IUIAutomationScrollPattern>(self.permit, UIA_ScrollPatternId));
        let Some(pattern) = pattern.transpose()?.flatten() else {
            return Ok(false);
        };
        let line = if lines < 0 {
            ScrollAmount_SmallDecrement
        } else {
            ScrollAmount_SmallIncrement
        };
        let (across, down) = if is_horizontal {
            (line, ScrollAmount_NoAmount)
        } else {
            (ScrollAmount_NoAmount, line)
        };
        for done in 0..lines.unsigned_abs() {
            // SAFETY: The object is alive.
            if !pattern.order(self.permit, move |it| unsafe { it.Scroll(across, down) })? {
                return Ok(done > 0);
            }
        }
        Ok(true)
    }
}
