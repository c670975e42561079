//! Windows, pixels and input on GNOME, through mcptend's extension for its Shell.

mod capture;
mod input;
mod keyboard;
mod pace;
mod pointer;
mod surface;

use std::collections::HashSet;
use std::sync::Mutex;

use image::RgbImage;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use self::input::Obstacle;
use self::surface::Surface;
use super::atspi::Frames;
use super::owned_window::OwnedWindow;
use super::toolkit::Toolkit;
use super::x11::X11;
use crate::backend::Selection;
use crate::error::{Error, Result, failed, refused};
use crate::gate::Permit;
use crate::gnome::{Link, LinkError};
use crate::locks::lock;
use crate::model::{Delivery, Input, Node, Purpose, Window, WindowChange};

#[derive(Default)]
pub struct Gnome {
    /// The processes whose windows are kept drawing while they are covered.
    kept_drawn: Mutex<HashSet<u32>>,
    /// There is one focus and one pointer, so agents take turns.
    input: Mutex<()>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SelectionOwner {
    is_empty: bool,
    pid: Option<u32>,
}

impl From<LinkError> for Error {
    fn from(error: LinkError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl Gnome {
    /// Why the extension does not serve this program, if it does not.
    pub fn missing_part(&self) -> Option<String> {
        all_surfaces().err().map(|error| error.to_string())
    }

    /// The front one first. `None` without the extension.
    pub fn windows(&self) -> Result<Option<Vec<OwnedWindow>>> {
        Ok(known_surfaces()?.map(|surfaces| surface::windows(&surfaces)))
    }

    /// What the app's elements are measured against: its windows, and its popups under their windows' ids.
    pub fn frames(&self, permit: &Permit, toolkit: Option<Toolkit>) -> Result<Frames> {
        let surfaces = self.surfaces(permit)?;
        let is_x11 = surfaces.iter().any(|surface| surface.is_x11);
        let counts_shadow = !is_x11 && !matches!(toolkit, Some(Toolkit::Gtk4 | Toolkit::Qt));
        let frame = |surface: &Surface| Window {
            id: surface.window_id(&surfaces),
            bounds: if counts_shadow {
                surface.outer
            } else {
                surface.bounds
            },
            ..surface.window(false)
        };
        let windows = surfaces.iter().map(frame).collect();
        Ok(Frames { windows, is_x11 })
    }

    /// The app's windows and popups, the front one first.
    fn surfaces(&self, permit: &Permit) -> Result<Vec<Surface>> {
        let mut surfaces = known_surfaces()?.unwrap_or_default();
        surfaces.retain(|surface| surface.pid == permit.pid);
        Ok(surfaces)
    }

    pub fn has_open_menu(&self, permit: &Permit) -> Result<bool> {
        Ok(self.surfaces(permit)?.iter().any(|surface| surface.is_menu))
    }

    pub fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()> {
        let mut request = match change {
            WindowChange::Move(to) => json!({"change": "move", "x": to.x, "y": to.y}),
            WindowChange::Resize { width, height } => {
                json!({"change": "resize", "width": width, "height": height})
            }
            WindowChange::Minimize => json!({"change": "minimize"}),
            WindowChange::Unminimize => json!({"change": "unminimize"}),
            WindowChange::Maximize => json!({"change": "maximize"}),
            WindowChange::Unmaximize => json!({"change": "unmaximize"}),
            WindowChange::Close => json!({"change": "close"}),
            WindowChange::Raise => json!({"change": "raise"}),
        };
        request["pid"] = permit.pid.into();
        request["id"] = window.id.into();
        Ok(Link::connect()?.call("manage", request)?)
    }

    /// Has the app's windows drawn even where they are covered, and returns whether they are up to date.
    pub fn keep_drawn(&self, permit: &Permit) -> Result<bool> {
        lock(&self.kept_drawn).insert(permit.pid);
        Ok(Link::connect()?.call("keepDrawn", json!({"pid": permit.pid}))?)
    }

    /// Lets the covered windows of the apps that `keep` turns down stop drawing.
    pub fn release(&self, keep: &dyn Fn(u32) -> bool) {
        lock(&self.kept_drawn).retain(|&pid| {
            let is_kept = keep(pid);
            if !is_kept && let Ok(mut link) = Link::connect() {
                let _ = link.call::<IgnoredAny>("letRest", json!({"pid": pid}));
            }
            is_kept
        });
    }

    pub fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage> {
        if !window.is_on_screen {
            return Err(hidden());
        }
        permit.wait(capture::WAKING_LIMIT, || self.keep_drawn(permit))?;
        capture::take(permit, window)
    }

    /// The process that has filled the selection. `None` if it is empty.
    pub fn selection_owner(&self, selection: Selection) -> Result<Option<u32>> {
        let name = match selection {
            Selection::Clipboard => "clipboard",
            Selection::Primary => "primary",
        };
        let owner: SelectionOwner =
            Link::connect()?.call("selectionOwner", json!({"selection": name}))?;
        if owner.is_empty {
            return Ok(None);
        }
        let unknown = || {
            refused!(
                "That would paste what was copied in an app that has no grant, or that GNOME cannot name. Use \
                desktop_type."
            )
        };
        owner.pid.map(Some).ok_or_else(unknown)
    }

    /// Has `press` press the element. One that may open a menu or use the clipboard gets the focus meanwhile.
    pub fn press(
        &self,
        permit: &Permit,
        node: &Node,
        press: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        if !needs_focus(node) {
            return press();
        }
        let surfaces = self.surfaces(permit)?;
        let is_window =
            |surface: &&Surface| surface.is_on_screen && !surface.is_popup && !surface.is_x11;
        let Some(front) = surfaces.iter().find(is_window) else {
            return press();
        };
        let _turn = permit.take_turn(&self.input)?;
        input::with_focus(permit, front.id, press)
    }

    /// Wayland has no events that are addressed to a window, so all input is real, but for that to Xwayland.
    pub fn send(
        &self,
        permit: &Permit,
        window: &Window,
        input: &Input,
        toolkit: Option<Toolkit>,
    ) -> Result<Delivery> {
        let _turn = permit.take_turn(&self.input)?;
        let surfaces = self.surfaces(permit)?;
        let surface = surfaces.iter().find(|surface| surface.id == window.id);
        if let Some(surface) = surface.filter(|surface| surface.is_x11) {
            return send_to_xwayland(permit, surface, input, toolkit);
        }
        if !window.is_on_screen {
            return Err(hidden());
        }
        input::send(permit, window, input)?;
        Ok(Delivery::Real)
    }
}

/// The Shell cannot see which X11 app would get a real event. An addressed one goes to the window's maker alone.
fn send_to_xwayland(
    permit: &Permit,
    surface: &Surface,
    input: &Input,
    toolkit: Option<Toolkit>,
) -> Result<Delivery> {
    if let Some(id) = surface.x11_id
        && matches!(input, Input::Keys(_))
        // A connection that lasted would keep Xwayland running.
        && let Ok(x11) = X11::connect()
    {
        let window = Window {
            id: id.into(),
            ..surface.window(false)
        };
        if x11.send_addressed(permit, &window, input, toolkit)? {
            return Ok(Delivery::Sent);
        }
    }
    Err(Obstacle::X11.into())
}

fn needs_focus(node: &Node) -> bool {
    let label = node.name.trim().to_lowercase();
    let uses_clipboard = ["copy", "cut", "paste"]
        .iter()
        .any(|word| label.starts_with(word));
    let opens_menu = node.role.purpose == Purpose::Menu
        || matches!(node.role.name, "combo box" | "toggle button");
    uses_clipboard || opens_menu
}

fn all_surfaces() -> std::result::Result<Vec<Surface>, LinkError> {
    surface::list(&mut Link::connect()?)
}

/// `None` without the extension. Elements can be used even then.
fn known_surfaces() -> Result<Option<Vec<Surface>>> {
    match all_surfaces() {
        Ok(surfaces) => Ok(Some(surfaces)),
        Err(error @ (LinkError::Broken(_) | LinkError::Failed(_))) => Err(error.into()),
        Err(_) => Ok(None),
    }
}

fn hidden() -> Error {
    failed!("The window is minimized or on another workspace. desktop_window can unminimize it.")
}
