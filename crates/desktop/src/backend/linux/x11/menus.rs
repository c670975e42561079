//! Open menus, which hold the keyboard and the pointer.

use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use super::{Display, X11};
use crate::error::Result;
use crate::gate::Permit;

impl X11 {
    pub fn has_open_menu(&self, permit: &Permit) -> Result<bool> {
        Ok(self.has_loose_menu(permit)? || self.has_holding_menu(permit)?)
    }

    /// Qt 6 gives its menus no type. But unlike a tooltip or a list of suggestions, a menu holds the pointer.
    fn has_holding_menu(&self, permit: &Permit) -> Result<bool> {
        let (display, atoms) = (&self.display, &self.display.atoms);
        let others = [
            atoms._NET_WM_WINDOW_TYPE_COMBO,
            atoms._NET_WM_WINDOW_TYPE_TOOLTIP,
        ];
        let may_be_one = |popup| {
            display
                .has_type(popup, &others)
                .is_ok_and(|is_other| !is_other)
        };
        Ok(display.popups(permit.pid)?.into_iter().any(may_be_one)
            && frozen()?.is_pointer_held()?)
    }

    /// One that `loosen_menus` has made let go.
    pub fn has_loose_menu(&self, permit: &Permit) -> Result<bool> {
        let is_marked = |popup| {
            self.display
                .numbers(popup, self.display.atoms._MCPTEND_MENU)
                .is_ok_and(|it| !it.is_empty())
        };
        Ok(self.display.popups(permit.pid)?.into_iter().any(is_marked))
    }

    /// GTK 4 takes only real keys, and none is sent during a grab, since the server does not say whose that is. But a
    /// grab ends when its window is hidden. So hiding the app's menus for an instant ends theirs, and no other app's.
    pub fn loosen_menus(&self, permit: &Permit) -> Result<()> {
        if !self.has_holding_menu(permit)? {
            return Ok(());
        }
        permit.check_control()?;
        let display = frozen()?;
        for popup in display.popups(permit.pid)? {
            let was_held = display.is_pointer_held()?;
            display.x.unmap_window(popup)?;
            display.x.map_window(popup)?.check()?;
            if was_held && !display.is_pointer_held()? {
                let mark = display.atoms._MCPTEND_MENU;
                display
                    .x
                    .change_property32(PropMode::REPLACE, popup, mark, AtomEnum::CARDINAL, &[1])?
                    .check()?;
            }
        }
        Ok(())
    }
}

/// While it lives, no app can open or close a menu, and a trial grab cannot make a menu's own fail.
fn frozen() -> Result<Display> {
    let display = Display::open()?;
    display.x.grab_server()?;
    Ok(display)
}
