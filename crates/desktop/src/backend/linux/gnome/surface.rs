//! What the Shell says of each window and popup.

use serde::Deserialize;
use serde_json::json;

use crate::backend::linux::owned_window::OwnedWindow;
use crate::error::Result;
use crate::gate::Permit;
use crate::gnome::{Link, LinkError};
use crate::model::{Rect, Window};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Surface {
    pub id: u64,
    pub pid: u32,
    parent: Option<u64>,
    title: String,
    /// With the title bar, which most apps draw themselves.
    pub bounds: Rect,
    /// With the shadow too.
    #[serde(rename = "surface")]
    pub outer: Rect,
    pub is_on_screen: bool,
    pub has_focus: bool,
    is_modal: bool,
    /// A menu, a tooltip or the like, which counts as a part of its window.
    pub is_popup: bool,
    pub is_menu: bool,
    is_part_of_desktop: bool,
    /// Whether the app runs under Xwayland.
    pub is_x11: bool,
    /// The window's id in Xwayland.
    pub x11_id: Option<u32>,
}

/// The front one first.
pub fn list(link: &mut Link) -> std::result::Result<Vec<Surface>, LinkError> {
    link.call("windows", json!({}))
}

pub fn of(link: &mut Link, permit: &Permit) -> Result<Vec<Surface>> {
    let mut surfaces = list(link)?;
    surfaces.retain(|surface| surface.pid == permit.pid);
    Ok(surfaces)
}

/// Leaves out the popups. A window whose menu has the focus is active.
pub fn windows(surfaces: &[Surface]) -> Vec<OwnedWindow> {
    let focus = surfaces.iter().find(|surface| surface.has_focus);
    let active = focus.map(|focus| focus.window_id(surfaces));
    let owned = |surface: &Surface| OwnedWindow {
        pid: surface.pid,
        window: surface.window(active == Some(surface.id)),
        is_part_of_desktop: surface.is_part_of_desktop,
    };
    let top_level = surfaces.iter().filter(|surface| !surface.is_popup);
    top_level.map(owned).collect()
}

impl Surface {
    pub fn window(&self, is_active: bool) -> Window {
        Window {
            id: self.id,
            title: self.title.clone(),
            bounds: self.bounds,
            is_on_screen: self.is_on_screen,
            is_active,
            is_modal: self.is_modal,
            layer: 0,
        }
    }

    /// The id of the window that this is a popup of, or else its own.
    pub fn window_id(&self, all: &[Self]) -> u64 {
        let parent = |surface: &&Self| {
            let id = surface.parent.filter(|_| surface.is_popup)?;
            all.iter()
                .find(|other| other.id == id && other.pid == self.pid)
        };
        // An X11 app may name its windows' parents in a circle.
        let chain = std::iter::successors(Some(self), parent).take(all.len());
        chain.last().map_or(self.id, |window| window.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_submenu_with_the_focus_makes_its_window_active_and_is_no_window_itself() {
        let surface = |id, parent: Option<u64>| Surface {
            id,
            parent,
            is_popup: parent.is_some(),
            has_focus: id == 3,
            ..Surface::default()
        };
        let surfaces = [
            surface(3, Some(2)),
            surface(2, Some(1)),
            surface(1, None),
            surface(9, None),
        ];
        let windows = windows(&surfaces);
        let seen = windows
            .iter()
            .map(|owned| (owned.window.id, owned.window.is_active));
        assert_eq!(Vec::from_iter(seen), [(1, true), (9, false)]);
    }
}
