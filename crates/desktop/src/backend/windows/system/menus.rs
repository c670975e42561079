//! Reads a classic menu bar, and chooses from it, while it is closed. UI Automation sees only the
//! menus that are open.

use windows::Win32::UI::WindowsAndMessaging::{
    GetMenu, GetMenuInfo, GetMenuItemCount, GetMenuItemInfoW, HMENU, MENUINFO, MENUITEMINFOW,
    MFS_CHECKED, MFS_DISABLED, MFT_SEPARATOR, MIIM_FTYPE, MIIM_ID, MIIM_STATE, MIIM_STRING,
    MIIM_SUBMENU, MIM_STYLE, MNS_NOTIFYBYPOS, WM_COMMAND, WM_INITMENU, WM_INITMENUPOPUP,
    WM_MENUCOMMAND,
};
use windows::core::PWSTR;

use super::hwnd::{Hwnd, read_text};
use crate::backend::shared::gone;
use crate::backend::shared::walk::Reading;
use crate::backend::windows::roles::{MENU, MENU_BAR, MENU_ITEM, menu_label};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Node, States};

/// A menu bar, or one position in a bar or a menu.
#[derive(Clone, Copy, Debug)]
pub struct MenuEntry {
    /// The handle of the bar or menu, which the system checks at each call.
    menu: usize,
    /// `None` for the bar itself.
    position: Option<u32>,
}

/// What stands at one position of a menu.
struct Item {
    info: MENUITEMINFOW,
    label: String,
}

impl MenuEntry {
    /// The menu bar of a window, if it has one with any entries.
    pub fn bar(window: Hwnd) -> Option<Self> {
        // SAFETY: It takes only a handle.
        let bar = unsafe { GetMenu(window.raw()) };
        if entries(bar).is_empty() {
            return None;
        }
        Some(Self {
            menu: bar.0 as usize,
            position: None,
        })
    }

    /// Describes the entry, with each child made into an element by `to_element`. Returns `None`
    /// for a separator, or an entry that is gone.
    pub fn read<E>(
        self,
        permit: &Permit,
        window: Hwnd,
        to_element: impl Fn(Self) -> E,
    ) -> Result<Option<Reading<E>>> {
        let reading = |role, name, states, children: Vec<Self>| Reading {
            role,
            name,
            value: None,
            states,
            bounds: None,
            children: children.into_iter().map(&to_element).collect(),
        };
        let Some(position) = self.position else {
            let menus = self.open_bar(permit, window)?;
            return Ok(Some(reading(
                MENU_BAR,
                String::new(),
                States::default(),
                menus,
            )));
        };
        let Some(Item { info, label }) = self.item() else {
            return Ok(None);
        };
        if info.fType.contains(MFT_SEPARATOR) {
            return Ok(None);
        }
        let states = States {
            disabled: info.fState.0 & MFS_DISABLED.0 != 0,
            checked: info.fState.contains(MFS_CHECKED),
            ..States::default()
        };
        if info.hSubMenu.is_invalid() {
            return Ok(Some(reading(MENU_ITEM, label, states, Vec::new())));
        }
        let items = open_submenu(permit, window, info.hSubMenu, position)?;
        Ok(Some(reading(MENU, label, states, items)))
    }

    /// Sends the command of this item. Returns false if it is a menu and has none.
    pub fn choose(self, permit: &Permit, window: Hwnd, node: &Node) -> Result<bool> {
        // The app may have put another item at this position since it was read.
        let Item { info, .. } = self
            .item()
            .filter(|item| item.label == node.name)
            .ok_or_else(gone)?;
        if !info.hSubMenu.is_invalid() {
            return Ok(false);
        }
        permit.check_control()?;
        if is_notified_by_position(window)
            && let Some(position) = self.position
        {
            window.post(WM_MENUCOMMAND, position as usize, self.menu as u32)?;
        } else {
            window.post(WM_COMMAND, info.wID as usize & 0xffff, 0)?;
        }
        Ok(true)
    }

    /// The entries of the bar, after the app has been told that it is about to be used.
    fn open_bar(self, permit: &Permit, window: Hwnd) -> Result<Vec<Self>> {
        // With a grant to view only, the app is told nothing.
        if permit.check_control().is_ok() {
            window.send(WM_INITMENU, self.menu, 0)?;
        }
        Ok(entries(self.handle()))
    }

    fn item(self) -> Option<Item> {
        let position = self.position?;
        let mut found = None;
        let text = read_text(|buffer| {
            let mut info = MENUITEMINFOW {
                cbSize: size_of::<MENUITEMINFOW>() as u32,
                fMask: MIIM_FTYPE | MIIM_ID | MIIM_STATE | MIIM_STRING | MIIM_SUBMENU,
                dwTypeData: PWSTR(buffer.as_mut_ptr()),
                cch: buffer.len() as u32,
                ..Default::default()
            };
            // SAFETY: The structure says its own size and that of the buffer. Its pointer is not
            // used afterwards.
            if unsafe { GetMenuItemInfoW(self.handle(), position, true, &mut info) }.is_ok() {
                found = Some(info);
            }
        });
        Some(Item {
            info: found?,
            label: menu_label(&text),
        })
    }

    fn handle(self) -> HMENU {
        HMENU(self.menu as _)
    }
}

/// The entries of a menu, after the app has been told that it is about to open. Only then does an
/// app fill a menu, and enable its items.
fn open_submenu(
    permit: &Permit,
    window: Hwnd,
    submenu: HMENU,
    position: u32,
) -> Result<Vec<MenuEntry>> {
    permit.check_control()?;
    window.send(WM_INITMENUPOPUP, submenu.0 as usize, position)?;
    Ok(entries(submenu))
}

/// Whether the window wants to be told an item's position, rather than its id.
fn is_notified_by_position(window: Hwnd) -> bool {
    let mut bar = MENUINFO {
        cbSize: size_of::<MENUINFO>() as u32,
        fMask: MIM_STYLE,
        ..Default::default()
    };
    // SAFETY: The structure says its own size.
    let _ = unsafe { GetMenuInfo(GetMenu(window.raw()), &mut bar) };
    bar.dwStyle.contains(MNS_NOTIFYBYPOS)
}

fn entries(menu: HMENU) -> Vec<MenuEntry> {
    // SAFETY: It takes only a handle.
    let count = unsafe { GetMenuItemCount(Some(menu)) };
    // A failure gives -1.
    (0..count.max(0) as u32)
        .map(|position| MenuEntry {
            menu: menu.0 as usize,
            position: Some(position),
        })
        .collect()
}
