//! A classic menu bar, read and chosen from while it is closed. UI Automation sees only what is open.

use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::PWSTR;

use super::hwnd::{Hwnd, text};
use crate::backend::shared::walk::Reading;
use crate::backend::shared::{gone, hung};
use crate::backend::windows::roles::{MENU, MENU_BAR, MENU_ITEM, menu_label};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Node, States};

/// A menu's handle, which the system checks at each call, and a position in it. The bar itself has none.
#[derive(Clone, Copy, Debug)]
pub struct Entry(usize, Option<u32>);

impl Entry {
    pub fn bar(window: Hwnd) -> Option<Self> {
        // SAFETY: It takes only a handle.
        let bar = unsafe { GetMenu(window.raw()) };
        (!entries(bar).is_empty()).then_some(Self(bar.0 as usize, None))
    }

    pub fn read<E>(
        self,
        permit: &Permit,
        window: Hwnd,
        element: impl Fn(Self) -> E,
    ) -> Result<Option<Reading<E>>> {
        let reading = |role, name, states, entries: Vec<Self>| {
            let children = entries.into_iter().map(&element).collect();
            Reading {
                role,
                name,
                value: None,
                states,
                bounds: None,
                children,
            }
        };
        let Some(position) = self.1 else {
            // With a grant to view only, the app is told nothing.
            if permit.check_control().is_ok() {
                window
                    .tell(WM_INITMENU, self.0, 0)
                    .then_some(())
                    .ok_or_else(hung)?;
            }
            return Ok(Some(reading(
                MENU_BAR,
                String::new(),
                States::default(),
                entries(HMENU(self.0 as _)),
            )));
        };
        let Some((item, name)) = self
            .item()
            .filter(|(item, _)| !item.fType.contains(MFT_SEPARATOR))
        else {
            return Ok(None);
        };
        let (disabled, checked) = (
            item.fState.0 & MFS_DISABLED.0 != 0,
            item.fState.contains(MFS_CHECKED),
        );
        let states = States {
            disabled,
            checked,
            ..States::default()
        };
        if item.hSubMenu.is_invalid() {
            return Ok(Some(reading(MENU_ITEM, name, states, Vec::new())));
        }
        // An app fills a menu, and enables its items, when it is told that the menu is about to open.
        permit.check_control()?;
        window
            .tell(WM_INITMENUPOPUP, item.hSubMenu.0 as usize, position)
            .then_some(())
            .ok_or_else(hung)?;
        Ok(Some(reading(MENU, name, states, entries(item.hSubMenu))))
    }

    pub fn choose(self, permit: &Permit, window: Hwnd, node: &Node) -> Result<bool> {
        let (item, _) = self
            .item()
            .filter(|(_, name)| *name == node.name)
            .ok_or_else(gone)?;
        if !item.hSubMenu.is_invalid() {
            return Ok(false);
        }
        permit.check_control()?;
        let mut bar = MENUINFO {
            cbSize: size_of::<MENUINFO>() as u32,
            fMask: MIM_STYLE,
            ..Default::default()
        };
        // SAFETY: The structure says its own size.
        let _ = unsafe { GetMenuInfo(GetMenu(window.raw()), &mut bar) };
        match self.1.filter(|_| bar.dwStyle.contains(MNS_NOTIFYBYPOS)) {
            Some(position) => window.post(WM_MENUCOMMAND, position as usize, self.0 as u32),
            None => window.post(WM_COMMAND, item.wID as usize & 0xffff, 0),
        }
        .map(|()| true)
    }

    fn item(self) -> Option<(MENUITEMINFOW, String)> {
        let (position, mut item) = (self.1?, None);
        let label = text(|buffer| {
            let mut info = MENUITEMINFOW {
                cbSize: size_of::<MENUITEMINFOW>() as u32,
                fMask: MIIM_FTYPE | MIIM_ID | MIIM_STATE | MIIM_STRING | MIIM_SUBMENU,
                dwTypeData: PWSTR(buffer.as_mut_ptr()),
                cch: buffer.len() as u32,
                ..Default::default()
            };
            // SAFETY: The structure says its own size and that of the buffer. Its pointer is not used afterwards.
            item = unsafe { GetMenuItemInfoW(HMENU(self.0 as _), position, true, &mut info) }
                .ok()
                .map(|()| info);
        });
        Some((item?, menu_label(&label)))
    }
}

fn entries(menu: HMENU) -> Vec<Entry> {
    // SAFETY: It takes only a handle.
    let count = unsafe { GetMenuItemCount(Some(menu)) };
    (0..count.max(0) as u32)
        .map(|position| Entry(menu.0 as usize, Some(position)))
        .collect()
}
