//! Reading an app's elements.

use super::ax::{self, Element};
use super::process;
use crate::backend::macos::apps::is_lodger;
use crate::backend::macos::roles::{self, Meaning};
use crate::backend::shared::known::Known;
use crate::backend::shared::walk::{self, Reading};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Place, Purpose, Reach, States, Tree};

/// The menu bar belongs to the app and not to a window, so it is a root of its own, and read only for its menus.
pub fn tree(known: &Known<Element>, permit: &Permit, reach: Reach) -> Result<Option<Tree>> {
    let app = Element::app(permit.pid);
    // Chromium builds its tree once it is asked for its role, and Electron once it is woken.
    let [role, focused, bar] = app.get_each(["AXRole", "AXFocusedUIElement", "AXMenuBar"])?;
    if role.string().is_none() {
        return Ok(None);
    }
    if app.get("AXManualAccessibility")?.flag() == Some(false) {
        app.wake()?;
    }
    let mut roots = app.elements("AXWindows", Tree::CHILD_LIMIT)?;
    match reach {
        // An open context menu is among these.
        Reach::Shown => roots.extend(app.elements("AXChildren", Tree::CHILD_LIMIT)?),
        Reach::Menus => roots.extend(bar.element()),
    }
    let focused = focused.element();
    let tree = walk::read(known, permit.pid, roots, |element| {
        permit.check()?;
        if is_own(permit, element) {
            read(element, reach, focused.as_ref() == Some(element))
        } else {
            Ok(None)
        }
    })?;
    Ok(Some(tree))
}

pub fn is_own(permit: &Permit, element: &Element) -> bool {
    element
        .pid()
        .is_some_and(|pid| pid == permit.pid || process::find(pid).is_some_and(|it| is_lodger(&it)))
}

fn read(element: &Element, reach: Reach, is_focused: bool) -> Result<Option<Reading<Element>>> {
    #[rustfmt::skip]
    let [
        kind, subrole, orientation, identifier, title, description, label, placeholder,
        enabled, selected, expanded, modal, mark, position, size,
    ] = element.get_each([
        "AXRole", "AXSubrole", "AXOrientation", "AXIdentifier", "AXTitle", "AXDescription", "AXTitleUIElement",
        "AXPlaceholderValue", "AXEnabled", "AXSelected", "AXExpanded", "AXModal", "AXMenuItemMarkChar", "AXPosition",
        "AXSize",
    ])?;
    let Some(kind) = kind.string() else {
        return Ok(None);
    };
    let role = roles::role(
        &kind,
        &subrole.text(),
        orientation.text() == "AXHorizontalOrientation",
    );
    match role.purpose {
        Purpose::MenuBar if reach == Reach::Shown => return Ok(None),
        Purpose::MenuItem if roles::is_foreign_item(&title.text(), &identifier.text()) => {
            return Ok(None);
        }
        _ => {}
    }

    let meaning = roles::meaning(role);
    let value = if meaning == Meaning::Nothing {
        ax::Value::default()
    } else {
        element.get("AXValue")?
    };
    let own_text = if meaning == Meaning::Name {
        value.text()
    } else {
        String::new()
    };
    let name = match [own_text, title.text(), description.text()]
        .into_iter()
        .find(|name| !name.is_empty())
    {
        Some(name) => name,
        None => label
            .element()
            .map(|label| label_text(&label))
            .transpose()?
            .flatten()
            .unwrap_or(placeholder.text()),
    };
    let states = States {
        disabled: enabled.flag() == Some(false)
            && !matches!(role.purpose, Purpose::Group | Purpose::Window),
        focused: is_focused,
        checked: (meaning == Meaning::Checked && value.flag() == Some(true))
            || !mark.text().is_empty(),
        selected: (meaning == Meaning::Selected && value.flag() == Some(true))
            || selected.flag() == Some(true),
        expanded: expanded.flag() == Some(true),
        editable: role.purpose == Purpose::Field && element.is_settable("AXValue")?,
        modal: modal.flag() == Some(true),
        ..States::default()
    };
    let children = match (role.purpose, reach) {
        (Purpose::Window, Reach::Menus) => Vec::new(),
        _ => roles::own_children(
            &kind,
            element.elements("AXChildren", Tree::CHILD_LIMIT + 1)?,
        ),
    };
    let value = value
        .string()
        .or_else(|| value.number().map(|it| it.to_string()))
        .filter(|_| meaning == Meaning::Value);
    Ok(Some(Reading {
        role,
        name,
        value,
        states,
        bounds: ax::rect(&position, &size),
        children,
    }))
}

/// A label may be any element, and only plain text is safe to read.
fn label_text(label: &Element) -> Result<Option<String>> {
    if label.get("AXRole")?.text() == "AXStaticText" {
        Ok(label.get("AXValue")?.string())
    } else {
        Ok(None)
    }
}

/// A sheet is a window of its own to the window server, and a lodger's element may not know its window.
pub fn place(element: &Element, root: &Element) -> Result<Option<Place>> {
    let [position, size] = element.get_each(["AXPosition", "AXSize"])?;
    let Some(bounds) = ax::rect(&position, &size).filter(|bounds| bounds.area() > 0) else {
        return Ok(None);
    };
    let own = if element.pid() == root.pid() {
        element.window_id()?
    } else {
        None
    };
    let window = if own.is_some() {
        own
    } else {
        root.window_id()?
    };
    Ok(window.map(|window| Place { window, bounds }))
}
