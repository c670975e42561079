//! Reads an app's elements into a tree.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use windows::Win32::UI::Accessibility::{
    ExpandCollapseState, ExpandCollapseState_Collapsed, ExpandCollapseState_Expanded,
    IUIAutomationTextPattern, OrientationType_Horizontal, ToggleState_On, TreeScope_Element,
    TreeScope_Subtree, UIA_AutomationIdPropertyId, UIA_ControlTypePropertyId,
    UIA_ExpandCollapseExpandCollapseStatePropertyId, UIA_HasKeyboardFocusPropertyId,
    UIA_IsEnabledPropertyId, UIA_IsKeyboardFocusablePropertyId, UIA_IsOffscreenPropertyId,
    UIA_IsPasswordPropertyId, UIA_IsRangeValuePatternAvailablePropertyId,
    UIA_IsScrollPatternAvailablePropertyId, UIA_IsTextPatternAvailablePropertyId,
    UIA_IsTogglePatternAvailablePropertyId, UIA_IsValuePatternAvailablePropertyId,
    UIA_NamePropertyId, UIA_NativeWindowHandlePropertyId, UIA_OrientationPropertyId,
    UIA_RangeValueValuePropertyId, UIA_SelectionItemIsSelectedPropertyId, UIA_TextPatternId,
    UIA_ToggleToggleStatePropertyId, UIA_ValueIsReadOnlyPropertyId, UIA_ValueValuePropertyId,
};

use super::automation::Ui;
use super::hwnd::{Hwnd, rect};
use super::menus::MenuEntry;
use super::process_tree::ProcessTree;
use crate::backend::shared::hung;
use crate::backend::shared::known::Known;
use crate::backend::shared::walk::{self, Reading};
use crate::backend::windows::roles::{self, Traits};
use crate::error::{Error, Result};
use crate::gate::Permit;
use crate::model::{Place, Purpose, Reach, Rect, States, Tree};

/// One node of an app's tree. Two are equal if their keys are.
#[derive(Clone)]
pub struct Element {
    /// The same from read to read.
    key: String,
    /// The top-level window that holds it.
    pub window: Hwnd,
    pub target: Target,
}

/// What an element stands for.
#[derive(Clone)]
pub enum Target {
    /// The top-level window itself.
    Window,
    /// An element of UI Automation.
    Automated {
        ui: Ui,
        /// Whether all that it holds has been fetched with it.
        has_subtree: bool,
    },
    /// A part of a classic menu bar.
    Menu(MenuEntry),
}

/// The tree of the permit's app, with each of its windows as a root.
pub fn tree(known: &Known<Element>, permit: &Permit, reach: Reach) -> Result<Tree> {
    let windows: Vec<Hwnd> = permit
        .windows()?
        .iter()
        .map(|window| Hwnd(window.id))
        .collect();
    let roots = windows.iter().copied().map(Element::of_window).collect();
    let mut reader = Reader {
        permit,
        reach,
        windows,
        is_own_by_pid: HashMap::from([(permit.pid, true)]),
    };
    walk::read(known, permit.pid, roots, |element| reader.read(element))
}

/// The state of one read of a tree.
struct Reader<'a> {
    permit: &'a Permit<'a>,
    reach: Reach,
    /// The app's top-level windows.
    windows: Vec<Hwnd>,
    /// Whether each process that has come up is part of the app.
    is_own_by_pid: HashMap<u32, bool>,
}

impl Reader<'_> {
    /// Describes one element, or returns `None` to leave it out with all that it holds.
    fn read(&mut self, element: &Element) -> Result<Option<Reading<Element>>> {
        match &element.target {
            Target::Window => self.read_window(element),
            Target::Automated { ui, has_subtree } => self.read_automated(element, ui, *has_subtree),
            Target::Menu(entry) => entry.read(self.permit, element.window, |child| {
                Element::of_menu(element.window, child)
            }),
        }
    }

    fn read_window(&mut self, element: &Element) -> Result<Option<Reading<Element>>> {
        let window = element.window;
        if window.is_hung() {
            return Err(hung());
        }
        if self.reach == Reach::Menus
            && let Some(bar) = MenuEntry::bar(window)
        {
            return Ok(Some(Reading {
                role: roles::WINDOW,
                name: window.title(),
                value: None,
                states: States::default(),
                bounds: None,
                children: vec![Element::of_menu(window, bar)],
            }));
        }

        // One request fetches a whole window. One that is too large for that is read a level at a
        // time.
        let fetch = |scope| Ui::of_window(self.permit, window, scope);
        let (ui, has_subtree) = match fetch(TreeScope_Subtree) {
            Ok(Some(ui)) => (Some(ui), true),
            Ok(None) | Err(Error::Failed(_)) => (fetch(TreeScope_Element)?, false),
            Err(error) => return Err(error),
        };
        let Some(ui) = ui else {
            return Ok(None);
        };
        // A Store app's frame and a console are drawn by a process of the system's.
        if let Some(pid) = ui.pid() {
            self.is_own_by_pid.insert(pid, true);
        }
        self.read_automated(element, &ui, has_subtree)
    }

    fn read_automated(
        &mut self,
        element: &Element,
        ui: &Ui,
        has_subtree: bool,
    ) -> Result<Option<Reading<Element>>> {
        if !self.is_own(ui)? || ui.text(UIA_AutomationIdPropertyId) == "SystemMenuBar" {
            return Ok(None);
        }
        let traits = traits(element, ui);
        let control_type = ui.get(UIA_ControlTypePropertyId).unwrap_or_default();
        let role = roles::role(control_type, traits);
        let value = self.value(ui, role.purpose)?;
        let children = match role.purpose {
            Purpose::ScrollBar => Vec::new(),
            _ => self.children(element, ui, has_subtree)?,
        };
        Ok(Some(Reading {
            role,
            name: ui.text(UIA_NamePropertyId),
            value,
            states: states(ui, role.purpose, traits),
            bounds: None,
            children,
        }))
    }

    fn value(&self, ui: &Ui, purpose: Purpose) -> Result<Option<String>> {
        let has_value = ui.is(UIA_IsValuePatternAvailablePropertyId);
        match purpose {
            Purpose::Password => Ok(None),
            Purpose::Range if ui.is(UIA_IsRangeValuePatternAvailablePropertyId) => {
                let number = ui.get::<f64>(UIA_RangeValueValuePropertyId);
                Ok(number.map(|number| number.to_string()))
            }
            Purpose::Field if has_value => Ok(Some(ui.text(UIA_ValueValuePropertyId))),
            Purpose::Range | Purpose::Control | Purpose::Choice if has_value => {
                let text = ui.text(UIA_ValueValuePropertyId);
                Ok(if text.is_empty() { None } else { Some(text) })
            }
            Purpose::Field | Purpose::Document | Purpose::Text if !has_value => {
                self.document_text(ui)
            }
            _ => Ok(None),
        }
    }

    /// Word processors and terminals have their text here, and no value.
    fn document_text(&self, ui: &Ui) -> Result<Option<String>> {
        let has_text = ui.is(UIA_IsTextPatternAvailablePropertyId);
        if !has_text || !ui.is(UIA_IsKeyboardFocusablePropertyId) {
            return Ok(None);
        }
        let pattern = ui.pattern::<IUIAutomationTextPattern>(self.permit, UIA_TextPatternId)?;
        let Some(pattern) = pattern else {
            return Ok(None);
        };
        // SAFETY: The objects are alive.
        let text = pattern.query(self.permit, |pattern| unsafe {
            pattern.DocumentRange()?.GetText(Tree::TEXT_LIMIT as i32)
        })?;
        Ok(text.map(|text| String::from_utf16_lossy(&text.into_inner())))
    }

    fn children(&self, parent: &Element, ui: &Ui, has_subtree: bool) -> Result<Vec<Element>> {
        let with_children = if has_subtree {
            Some(ui.clone())
        } else {
            ui.with_children(self.permit)?
        };
        let Some(with_children) = with_children else {
            return Ok(Vec::new());
        };

        let mut children = Vec::new();
        for ui in with_children.children() {
            // A dialog is a root of its own, but is also listed inside the window that owns it.
            if self.is_other_root(&ui, parent.window) {
                continue;
            }
            let position = children.len();
            let key = ui
                .runtime_id()
                .unwrap_or_else(|| format!("{}/{position}", parent.key));
            children.push(Element {
                key,
                window: parent.window,
                target: Target::Automated { ui, has_subtree },
            });
        }
        Ok(children)
    }

    /// Whether an element is one of the app's top-level windows, other than `window`.
    fn is_other_root(&self, ui: &Ui, window: Hwnd) -> bool {
        let Some(handle) = ui.get::<i32>(UIA_NativeWindowHandlePropertyId) else {
            return false;
        };
        let hwnd = Hwnd(handle as u64);
        hwnd != window && self.windows.contains(&hwnd)
    }

    /// Whether an element belongs to the permit's app, or to one of its helpers.
    fn is_own(&mut self, ui: &Ui) -> Result<bool> {
        let Some(pid) = ui.pid() else {
            return Ok(false);
        };
        if let Some(&is_own) = self.is_own_by_pid.get(&pid) {
            return Ok(is_own);
        }
        let is_own = ProcessTree::now()?.is_part_of(pid, self.permit.pid);
        self.is_own_by_pid.insert(pid, is_own);
        Ok(is_own)
    }
}

fn traits(element: &Element, ui: &Ui) -> Traits {
    let has_value = ui.is(UIA_IsValuePatternAvailablePropertyId);
    Traits {
        is_top: matches!(element.target, Target::Window),
        // An element counts as a password unless it says that it is none.
        is_password: ui.get(UIA_IsPasswordPropertyId) != Some(false),
        is_writable: has_value && !ui.is(UIA_ValueIsReadOnlyPropertyId),
        is_horizontal: ui.get(UIA_OrientationPropertyId) == Some(OrientationType_Horizontal.0),
        toggles: ui.is(UIA_IsTogglePatternAvailablePropertyId),
        scrolls: ui.is(UIA_IsScrollPatternAvailablePropertyId),
        is_collapsed: expansion(ui) == Some(ExpandCollapseState_Collapsed),
    }
}

fn states(ui: &Ui, purpose: Purpose, traits: Traits) -> States {
    States {
        disabled: !ui.is(UIA_IsEnabledPropertyId),
        focused: ui.is(UIA_HasKeyboardFocusPropertyId),
        checked: traits.toggles
            && ui.get(UIA_ToggleToggleStatePropertyId) == Some(ToggleState_On.0),
        selected: ui.is(UIA_SelectionItemIsSelectedPropertyId),
        expanded: expansion(ui) == Some(ExpandCollapseState_Expanded),
        editable: purpose == Purpose::Field && traits.is_writable,
        offscreen: ui.is(UIA_IsOffscreenPropertyId),
        ..States::default()
    }
}

fn expansion(ui: &Ui) -> Option<ExpandCollapseState> {
    ui.get(UIA_ExpandCollapseExpandCollapseStatePropertyId)
        .map(ExpandCollapseState)
}

impl Element {
    fn of_window(window: Hwnd) -> Self {
        Self {
            key: window.0.to_string(),
            window,
            target: Target::Window,
        }
    }

    fn of_menu(window: Hwnd, entry: MenuEntry) -> Self {
        Self {
            key: format!("{} {entry:?}", window.0),
            window,
            target: Target::Menu(entry),
        }
    }

    /// Where the element is on the screen, and in which window.
    pub fn place(&self, permit: &Permit) -> Result<Option<Place>> {
        let bounds = self.bounds(permit)?.filter(|bounds| bounds.area() > 0);
        Ok(bounds.map(|bounds| Place {
            window: self.window.0,
            bounds,
        }))
    }

    fn bounds(&self, permit: &Permit) -> Result<Option<Rect>> {
        match &self.target {
            Target::Window => Ok(Some(self.window.bounds())),
            Target::Automated { ui, .. } => {
                // SAFETY: The element is alive.
                let bounds = ui.query(permit, |ui| unsafe { ui.CurrentBoundingRectangle() })?;
                Ok(bounds.map(|bounds| rect(bounds.into_inner())))
            }
            Target::Menu(_) => Ok(None),
        }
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
