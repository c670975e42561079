//! Windows, pixels and input on X11.

mod capture;
mod display;
mod keymap;
mod menus;
mod real;
mod sent;
mod windows;

use std::collections::HashMap;
use std::sync::Mutex;

use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

use self::display::Display;
use super::atspi::Toolkit;
use crate::backend::Selection;
use crate::error::{Result, failed, refused};
use crate::gate::Permit;
use crate::model::{Delivery, Input, Window};

pub struct X11 {
    /// For questions, and for what must outlast a call. Whatever waits for events or grabs opens its own.
    display: Display,
    /// The windows that are drawn off the screen, each with its process.
    held: Mutex<HashMap<u32, capture::Held>>,
    /// There is one keyboard map and one pointer, so agents take turns.
    input: Mutex<()>,
}

impl X11 {
    pub fn connect() -> Result<Self> {
        Ok(Self {
            display: Display::open()?,
            held: Mutex::default(),
            input: Mutex::default(),
        })
    }

    pub fn owner(&self, selection: Selection) -> Result<Option<u32>> {
        let atom = match selection {
            Selection::Clipboard => self.display.atoms.CLIPBOARD,
            Selection::Primary => AtomEnum::PRIMARY.into(),
        };
        match self.display.x.get_selection_owner(atom)?.reply()?.owner {
            x11rb::NONE => Ok(None),
            owner => self
                .display
                .pid(owner)?
                .map(Some)
                .ok_or_else(|| failed!("The clipboard's owner is unknown.")),
        }
    }

    pub fn send(
        &self,
        permit: &Permit,
        window: &Window,
        input: &Input,
        toolkit: Option<Toolkit>,
    ) -> Result<Delivery> {
        let _turn = permit.take_turn(&self.input)?;
        let display = Display::open()?;
        let target = display.owned(permit, window)?;
        match (input, toolkit) {
            (
                Input::Keys(keys),
                Some(toolkit @ (Toolkit::Gtk3 | Toolkit::Qt | Toolkit::Chromium)),
            ) => sent::keys(&display, permit, target, keys, toolkit != Toolkit::Gtk3)
                .map(|()| Delivery::Sent),
            // An open menu holds the keyboard, so real keys would be refused and nothing could close it.
            (Input::Keys(keys), None) if self.has_open_menu(permit)? => {
                sent::keys(&display, permit, target, keys, false).map(|()| Delivery::Sent)
            }
            (
                &Input::Wheel {
                    at,
                    direction,
                    notches,
                },
                Some(Toolkit::Chromium),
            ) => sent::wheel(
                &display,
                permit,
                target,
                at,
                real::wheel_button(direction),
                notches,
            )
            .map(|()| Delivery::Sent),
            _ if !window.is_on_screen => Err(hidden()),
            (Input::Keys(_), Some(Toolkit::Gtk4)) => {
                self.loosen_menus(permit)?;
                real::send(&display, permit, target, input).map(|()| Delivery::Real)
            }
            // A click could choose Paste unseen.
            (_, Some(Toolkit::Gtk4)) if self.has_loose_menu(permit)? => Err(refused!(
                "A menu is open. Click one of its items by ref, work it with keys, or press escape."
            )),
            _ => real::send(&display, permit, target, input).map(|()| Delivery::Real),
        }
    }
}

fn hidden() -> crate::error::Error {
    failed!("The window is minimized or on another workspace. desktop_window can unminimize it.")
}
