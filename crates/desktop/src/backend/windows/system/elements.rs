//! Reading an app's elements.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use windows::Win32::UI::Accessibility::*;

use super::automation::{Free, Ui};
use super::hwnd::{Hwnd, rect};
use super::menus::Entry;
use super::process::Family;
use crate::backend::shared::hung;
use crate::backend::shared::known::Known;
use crate::backend::shared::walk::{self, Reading};
use crate::backend::windows::roles::{self, Traits};
use crate::error::{Error, Result};
use crate::gate::Permit;
use crate::model::{Place, Purpose, Reach, States, Tree};

#[derive(Clone)]
pub struct Element {
    /// The same from read to read.
    key: String,
    pub window: Hwnd,
    pub target: Target,
}

#[derive(Clone)]
pub enum Target {
    Window,
    /// `is_whole` if all that it holds has been fetched with it.
    Automated {
        ui: Ui,
        is_whole: bool,
    },
    Menu(Entry),
}

struct Reader<'a> {
    permit: &'a Permit<'a>,
    reach: Reach,
    windows: Vec<Hwnd>,
    /// Whether each process that has come up is part of the app.
    parts: HashMap<u32, bool>,
}

pub fn tree(known: &Known<Element>, permit: &Permit, reach: Reach) -> Result<Tree> {
    let windows: Vec<Hwnd> = permit
        .windows()?
        .iter()
        .map(|window| Hwnd(window.id))
        .collect();
    let roots = windows.iter().map(|&window| Element {
        key: window.0.to_string(),
        window,
        target: Target::Window,
    });
    let roots = roots.collect();
    let mut reader = Reader {
        permit,
        reach,
        windows,
        parts: HashMap::from([(permit.pid, true)]),
    };
    walk::read(known, permit.pid, roots, |element| match &element.target {
        Target::Window => reader.window(element),
        Target::Automated { ui, is_whole } => reader.automated(element, ui, *is_whole),
        Target::Menu(entry) => entry.read(permit, element.window, |entry| element.menu(entry)),
    })
}

impl Reader<'_> {
    /// One request fetches a whole window. One that is too large for that is read a level at a time.
    fn window(&mut self, element: &Element) -> Result<Option<Reading<Element>>> {
        if element.window.is_hung() {
            return Err(hung());
        }
        if let Some(bar) = Entry::bar(element.window).filter(|_| self.reach == Reach::Menus) {
            let (name, states, children) = (
                element.window.title(),
                States::default(),
                vec![element.menu(bar)],
            );
            return Ok(Some(Reading {
                role: roles::WINDOW,
                name,
                value: None,
                states,
                bounds: None,
                children,
            }));
        }
        let fetch = |scope| Ui::of_window(self.permit, element.window, scope);
        let (ui, is_whole) = match fetch(TreeScope_Subtree) {
            Ok(Some(ui)) => (Some(ui), true),
            Ok(None) | Err(Error::Failed(_)) => (fetch(TreeScope_Element)?, false),
            Err(error) => return Err(error),
        };
        let Some(ui) = ui else { return Ok(None) };
        // A Store app's frame and a console are drawn by a process of the system's.
        self.parts.extend(pid(&ui).map(|pid| (pid, true)));
        self.automated(element, &ui, is_whole)
    }

    fn automated(
        &mut self,
        element: &Element,
        ui: &Ui,
        is_whole: bool,
    ) -> Result<Option<Reading<Element>>> {
        if !self.is_own(ui)? || ui.text(UIA_AutomationIdPropertyId) == "SystemMenuBar" {
            return Ok(None);
        }
        let expansion = ui
            .get(UIA_ExpandCollapseExpandCollapseStatePropertyId)
            .map(ExpandCollapseState);
        let has_value = ui.is(UIA_IsValuePatternAvailablePropertyId);
        let traits = Traits {
            is_top: matches!(element.target, Target::Window),
            is_password: ui.get(UIA_IsPasswordPropertyId) != Some(false),
            is_writable: has_value && !ui.is(UIA_ValueIsReadOnlyPropertyId),
            is_horizontal: ui.get(UIA_OrientationPropertyId) == Some(OrientationType_Horizontal.0),
            toggles: ui.is(UIA_IsTogglePatternAvailablePropertyId),
            scrolls: ui.is(UIA_IsScrollPatternAvailablePropertyId),
            is_collapsed: expansion == Some(ExpandCollapseState_Collapsed),
        };
        let role = roles::role(
            ui.get(UIA_ControlTypePropertyId).unwrap_or_default(),
            traits,
        );
        let value = match role.purpose {
            Purpose::Password => None,
            Purpose::Range if ui.is(UIA_IsRangeValuePatternAvailablePropertyId) => ui
                .get::<f64>(UIA_RangeValueValuePropertyId)
                .map(|value| value.to_string()),
            Purpose::Field | Purpose::Range | Purpose::Control | Purpose::Choice if has_value => {
                Some(ui.text(UIA_ValueValuePropertyId))
                    .filter(|it| role.purpose == Purpose::Field || !it.is_empty())
            }
            Purpose::Field | Purpose::Document | Purpose::Text if !has_value => {
                self.document_text(ui)?
            }
            _ => None,
        };
        let states = States {
            disabled: !ui.is(UIA_IsEnabledPropertyId),
            focused: ui.is(UIA_HasKeyboardFocusPropertyId),
            checked: traits.toggles
                && ui.get(UIA_ToggleToggleStatePropertyId) == Some(ToggleState_On.0),
            selected: ui.is(UIA_SelectionItemIsSelectedPropertyId),
            expanded: expansion == Some(ExpandCollapseState_Expanded),
            editable: role.purpose == Purpose::Field && traits.is_writable,
            offscreen: ui.is(UIA_IsOffscreenPropertyId),
            ..States::default()
        };
        let children = if role.purpose == Purpose::ScrollBar {
            Vec::new()
        } else {
            self.children(element, ui, is_whole)?
        };
        Ok(Some(Reading {
            role,
            name: ui.text(UIA_NamePropertyId),
            value,
            states,
            bounds: None,
            children,
        }))
    }

    fn children(&self, parent: &Element, ui: &Ui, is_whole: bool) -> Result<Vec<Element>> {
        let filled = if is_whole {
            Some(ui.clone())
        } else {
            ui.with_children(self.permit)?
        };
        // A dialog is also listed inside the window that owns it.
        let is_root = |child: &Ui| {
            let handle = child
                .get::<i32>(UIA_NativeWindowHandlePropertyId)
                .map(|handle| Hwnd(handle as u64));
            handle.is_some_and(|handle| handle != parent.window && self.windows.contains(&handle))
        };
        let child = |(position, ui): (usize, Ui)| Element {
            key: ui
                .runtime_id()
                .unwrap_or_else(|| format!("{}/{position}", parent.key)),
            window: parent.window,
            target: Target::Automated { ui, is_whole },
        };
        Ok(filled
            .iter()
            .flat_map(Ui::children)
            .filter(|child| !is_root(child))
            .enumerate()
            .map(child)
            .collect())
    }

    /// Word processors and terminals have their text here, and no value.
    fn document_text(&self, ui: &Ui) -> Result<Option<String>> {
        if !ui.is(UIA_IsTextPatternAvailablePropertyId) || !ui.is(UIA_IsKeyboardFocusablePropertyId)
        {
            return Ok(None);
        }
        let Some(pattern) =
            ui.pattern::<IUIAutomationTextPattern>(self.permit, UIA_TextPatternId)?
        else {
            return Ok(None);
        };
        // SAFETY: The objects are alive.
        let text = pattern.ask(self.permit, |it| unsafe {
            it.DocumentRange()?.GetText(Tree::TEXT_LIMIT as i32)
        })?;
        Ok(text.map(|text| String::from_utf16_lossy(&text.into_inner())))
    }

    fn is_own(&mut self, ui: &Ui) -> Result<bool> {
        let Some(pid) = pid(ui) else { return Ok(false) };
        if let Some(&is_own) = self.parts.get(&pid) {
            return Ok(is_own);
        }
        Ok(*self
            .parts
            .entry(pid)
            .or_insert(Family::now()?.is_part_of(pid, self.permit.pid)))
    }
}

fn pid(ui: &Ui) -> Option<u32> {
    ui.get::<i32>(UIA_ProcessIdPropertyId).map(|pid| pid as u32)
}

impl Element {
    fn menu(&self, entry: Entry) -> Self {
        Self {
            key: format!("{} {entry:?}", self.window.0),
            window: self.window,
            target: Target::Menu(entry),
        }
    }

    pub fn place(&self, permit: &Permit) -> Result<Option<Place>> {
        let bounds = match &self.target {
            Target::Window => Some(self.window.bounds()),
            Target::Automated { ui, .. } => {
                // SAFETY: The element is alive.
                ui.ask(permit, |it| unsafe { it.CurrentBoundingRectangle() })?
                    .map(Free::into_inner)
                    .map(rect)
            }
            Target::Menu(_) => None,
        };
        Ok(bounds
            .filter(|bounds| bounds.area() > 0)
            .map(|bounds| Place {
                window: self.window.0,
                bounds,
            }))
    }
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Element {}

impl Hash for Element {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key.hash(hasher);
    }
}
