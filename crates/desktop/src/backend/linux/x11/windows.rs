//! Listing and managing windows, through the window manager.

use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, Gravity, MapState};

use super::X11;
use crate::backend::linux::Owned;
use crate::error::{Result, failed};
use crate::gate::Permit;
use crate::model::{Rect, Window, WindowChange};

/// Window managers do as a pager asks, where they might refuse an app.
pub const AS_PAGER: u32 = 2;
const ICONIC: u32 = 3;

impl X11 {
    /// The front one first.
    pub fn windows(&self) -> Result<Vec<Owned>> {
        let (display, active) = (&self.display, self.display.active()?);
        let stack = display.numbers(display.root, display.atoms._NET_CLIENT_LIST_STACKING)?;
        // A window may close at any moment.
        Ok(stack
            .into_iter()
            .rev()
            .filter_map(|id| self.window(id, active == Some(id)).ok().flatten())
            .collect())
    }

    fn window(&self, id: u32, is_active: bool) -> Result<Option<Owned>> {
        let (display, atoms) = (&self.display, &self.display.atoms);
        let Some(pid) = display.pid(id)? else {
            return Ok(None);
        };
        let text = |property| -> Result<String> {
            let reply = display
                .x
                .get_property(false, id, property, AtomEnum::ANY, 0, 1024)?
                .reply()?;
            Ok(String::from_utf8_lossy(&reply.value).into_owned())
        };
        let title = text(atoms._NET_WM_NAME)?;
        let (outer, [left, right, top, bottom]) = (display.rect(id)?, self.shadow(id)?);
        let window = Window {
            id: id.into(),
            title: if title.is_empty() {
                text(AtomEnum::WM_NAME.into())?
            } else {
                title
            },
            bounds: Rect {
                x: outer.x + left,
                y: outer.y + top,
                width: (outer.width - left - right).max(1),
                height: (outer.height - top - bottom).max(1),
            },
            is_on_screen: display.x.get_window_attributes(id)?.reply()?.map_state
                == MapState::VIEWABLE,
            is_active,
            is_modal: display
                .numbers(id, atoms._NET_WM_STATE)?
                .contains(&atoms._NET_WM_STATE_MODAL),
            layer: 0,
        };
        let furniture = [
            atoms._NET_WM_WINDOW_TYPE_DOCK,
            atoms._NET_WM_WINDOW_TYPE_DESKTOP,
        ];
        let is_furniture = display.has_type(id, &furniture)?;
        Ok(Some(Owned {
            pid,
            window,
            is_furniture,
        }))
    }

    /// The margins in which a window draws its own shadow: left, right, top and bottom.
    fn shadow(&self, id: u32) -> Result<[i32; 4]> {
        let margins: [u32; 4] = self
            .display
            .numbers(id, self.display.atoms._GTK_FRAME_EXTENTS)?
            .try_into()
            .unwrap_or_default();
        Ok(margins.map(|margin| margin.min(1000) as i32))
    }

    pub fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()> {
        let (display, atoms) = (&self.display, &self.display.atoms);
        let id = display.owned(permit, window)?;
        let [left, right, top, bottom] = self.shadow(id)?;
        let placing = |fields: u32| u32::from(Gravity::STATIC) | fields << 8 | AS_PAGER << 12;
        let (message, data) = match change {
            WindowChange::Move(to) => (
                atoms._NET_MOVERESIZE_WINDOW,
                [
                    placing(0b0011),
                    (to.x - left) as u32,
                    (to.y - top) as u32,
                    0,
                    0,
                ],
            ),
            WindowChange::Resize { width, height } => {
                let (width, height) = (
                    i32::from(width) + left + right,
                    i32::from(height) + top + bottom,
                );
                (
                    atoms._NET_MOVERESIZE_WINDOW,
                    [placing(0b1100), 0, 0, width as u32, height as u32],
                )
            }
            WindowChange::Minimize => (atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0]),
            WindowChange::Unminimize => (atoms._NET_ACTIVE_WINDOW, [AS_PAGER, 0, 0, 0, 0]),
            WindowChange::Close => (atoms._NET_CLOSE_WINDOW, [0, AS_PAGER, 0, 0, 0]),
            WindowChange::Raise => (atoms._NET_RESTACK_WINDOW, [AS_PAGER, 0, 0, 0, 0]),
        };
        if message != atoms.WM_CHANGE_STATE
            && !display
                .numbers(display.root, atoms._NET_SUPPORTED)?
                .contains(&message)
        {
            return Err(failed!("This window manager does not offer that."));
        }
        display.tell_manager(id, message, data)
    }
}
