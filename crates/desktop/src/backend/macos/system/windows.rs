//! Listing windows through the window server, and managing them through Accessibility.

use std::collections::HashSet;

use objc2_application_services::AXValue;
use objc2_core_foundation::{
    CFArray, CFBoolean, CFDictionary, CFNumber, CFRetained, CFString, CFType, CGPoint, CGRect,
    CGSize,
};
use objc2_core_graphics::{
    CGRectMakeWithDictionaryRepresentation, CGWindowListCopyWindowInfo, CGWindowListOption,
};

use super::ax::{self, Element};
use crate::backend::macos::surfaces::{self, Surface};
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Tree, Window, WindowChange};

type Description = CFDictionary<CFString, CFType>;

/// The front one first.
pub fn on_screen() -> Result<Vec<Surface>> {
    list(CGWindowListOption::OptionOnScreenOnly)
}

/// Only the list of those on the screen comes in order.
pub fn all() -> Result<Vec<Surface>> {
    let mut seen = HashSet::new();
    let both = on_screen()?
        .into_iter()
        .chain(list(CGWindowListOption::OptionAll)?);
    Ok(both.filter(|surface| seen.insert(surface.id)).collect())
}

fn list(which: CGWindowListOption) -> Result<Vec<Surface>> {
    let list = CGWindowListCopyWindowInfo(which | CGWindowListOption::ExcludeDesktopElements, 0)
        .ok_or_else(|| {
            failed!("There is no display: mcptend does not run in a desktop session.")
        })?;
    // SAFETY: The list is documented to hold dictionaries whose keys are strings.
    let list = unsafe { CFRetained::cast_unchecked::<CFArray<Description>>(list) };
    Ok(list
        .iter()
        .filter_map(|description| surface(&description))
        .collect())
}

/// Each key's constant has its own name as its value.
fn surface(description: &Description) -> Option<Surface> {
    let get = |key| description.get(&CFString::from_static_str(key));
    let number = |key| get(key)?.downcast::<CFNumber>().ok()?.as_f64();
    let (bounds, mut frame) = (
        get("kCGWindowBounds")?.downcast::<CFDictionary>().ok()?,
        CGRect::ZERO,
    );
    // SAFETY: The dictionary is the window server's form of a rectangle, and the pointer is to a local one.
    let is_placed = unsafe { CGRectMakeWithDictionaryRepresentation(Some(&bounds), &mut frame) };
    (is_placed && number("kCGWindowAlpha")? > 0.0).then_some(Surface {
        id: number("kCGWindowNumber")? as u64,
        pid: number("kCGWindowOwnerPID")? as u32,
        layer: number("kCGWindowLayer")? as i64,
        title: get("kCGWindowName")
            .and_then(|it| Some(it.downcast::<CFString>().ok()?.to_string()))
            .unwrap_or_default(),
        bounds: surfaces::rect(
            frame.origin.x,
            frame.origin.y,
            frame.size.width,
            frame.size.height,
        ),
        is_on_screen: get("kCGWindowIsOnscreen")
            .is_some_and(|it| it.downcast_ref().is_some_and(CFBoolean::as_bool)),
    })
}

/// Sheets, and windows on other Spaces, have none.
fn element(app: &Element, window: &Window) -> Result<Option<Element>> {
    for element in app.elements("AXWindows", Tree::CHILD_LIMIT)? {
        if element.window_id()? == Some(window.id) {
            return Ok(Some(element));
        }
    }
    Ok(None)
}

/// It gives the app the focus, since macOS puts no window above those of the app that has it.
pub fn raise(permit: &Permit, window: &Window) -> Result<bool> {
    let app = Element::app(permit.pid);
    if let Some(element) = element(&app, window)? {
        element.set(permit, "AXMain", CFBoolean::new(true))?;
        element.act(permit, "AXRaise")?;
    }
    app.set(permit, "AXFrontmost", CFBoolean::new(true))
}

pub fn manage(permit: &Permit, window: &Window, change: WindowChange) -> Result<()> {
    let app = Element::app(permit.pid);
    let element = || {
        element(&app, window)?
            .ok_or_else(|| failed!("The window is a sheet, or on another Space. Raise it first."))
    };
    let set = |name, value: Option<CFRetained<AXValue>>| match value {
        Some(value) => element()?.set(permit, name, &value),
        None => Ok(false),
    };
    let is_accepted = match change {
        WindowChange::Move(to) => set(
            "AXPosition",
            ax::point_value(CGPoint::new(to.x.into(), to.y.into())),
        )?,
        WindowChange::Resize { width, height } => set(
            "AXSize",
            ax::size_value(CGSize::new(width.into(), height.into())),
        )?,
        WindowChange::Minimize => element()?.set(permit, "AXMinimized", CFBoolean::new(true))?,
        WindowChange::Unminimize => {
            app.set(permit, "AXHidden", CFBoolean::new(false))?;
            element()?.set(permit, "AXMinimized", CFBoolean::new(false))?
        }
        WindowChange::Close => match element()?.get("AXCloseButton")?.element() {
            Some(button) => button.act(permit, "AXPress")?,
            None => false,
        },
        WindowChange::Raise => raise(permit, window)?,
    };
    is_accepted
        .then_some(())
        .ok_or_else(|| failed!("The window does not allow that."))
}
