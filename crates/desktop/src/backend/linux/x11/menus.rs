//! Open menus, which grab the keyboard and the pointer.

use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use super::display::Display;
use crate::error::Result;
use crate::gate::Permit;

pub fn has_open_menu(display: &Display, permit: &Permit) -> Result<bool> {
    Ok(has_ungrabbed_menu(display, permit)? || has_grabbing_menu(display, permit)?)
}

pub fn may_have_open_list(display: &Display, permit: &Permit) -> Result<bool> {
    let tooltip = [display.atoms._NET_WM_WINDOW_TYPE_TOOLTIP];
    let may_be_list = |popup| matches!(display.has_type(popup, &tooltip), Ok(false));
    Ok(display.popups(permit.pid)?.into_iter().any(may_be_list))
}

/// Qt 6 gives its menus no type. But unlike a tooltip or a list of suggestions, a menu grabs the pointer.
fn has_grabbing_menu(display: &Display, permit: &Permit) -> Result<bool> {
    let other_types = [
        display.atoms._NET_WM_WINDOW_TYPE_COMBO,
        display.atoms._NET_WM_WINDOW_TYPE_TOOLTIP,
    ];
    let may_be_menu = |popup| matches!(display.has_type(popup, &other_types), Ok(false));
    if !display.popups(permit.pid)?.into_iter().any(may_be_menu) {
        return Ok(false);
    }
    freeze_server()?.is_pointer_grabbed()
}

/// Whether a menu is still open whose grab [`end_grabs`] has ended.
pub fn has_ungrabbed_menu(display: &Display, permit: &Permit) -> Result<bool> {
    let is_marked = |popup| {
        let mark = display.numbers(popup, display.atoms._MCPTEND_MENU);
        mark.is_ok_and(|mark| !mark.is_empty())
    };
    Ok(display.popups(permit.pid)?.into_iter().any(is_marked))
}

/// GTK 4 takes only real keys, and none is sent during a grab, since the server does not say whose that is. But a
/// grab ends when its window is hidden. So hiding the app's menus for an instant ends theirs, and no other app's.
pub fn end_grabs(display: &Display, permit: &Permit) -> Result<()> {
    if !has_grabbing_menu(display, permit)? {
        return Ok(());
    }
    permit.check_control()?;
    let frozen = freeze_server()?;
    for popup in frozen.popups(permit.pid)? {
        let was_grabbed = frozen.is_pointer_grabbed()?;
        frozen.x.unmap_window(popup)?;
        frozen.x.map_window(popup)?.check()?;
        if was_grabbed && !frozen.is_pointer_grabbed()? {
            mark_as_menu(&frozen, popup)?;
        }
    }
    Ok(())
}

/// Without its grab, nothing else tells the menu from other popups.
fn mark_as_menu(display: &Display, popup: u32) -> Result<()> {
    let mark = display.atoms._MCPTEND_MENU;
    display
        .x
        .change_property32(PropMode::REPLACE, popup, mark, AtomEnum::CARDINAL, &[1])?
        .check()?;
    Ok(())
}

/// Opens a connection that has the server to itself until it is dropped. Meanwhile no app can open or close a menu, and
/// our attempts at a grab cannot make a menu's own fail.
fn freeze_server() -> Result<Display> {
    let display = Display::open()?;
    display.x.grab_server()?;
    Ok(display)
}
