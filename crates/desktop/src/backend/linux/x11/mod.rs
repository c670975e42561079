//! Windows, pixels and input on X11.

mod buttons;
mod capture;
mod display;
mod keymap;
mod loans;
mod menus;
mod pixels;
mod real;
mod sent;
mod windows;

use std::sync::Mutex;

use image::RgbImage;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

use self::capture::Offscreen;
use self::display::Display;
use super::owned_window::OwnedWindow;
use super::toolkit::Toolkit;
use crate::backend::Selection;
use crate::error::{Error, Result, failed, refused};
use crate::gate::Permit;
use crate::model::{Delivery, Input, Window, WindowChange};

pub struct X11 {
    /// For queries, and for what must outlast a call. Whatever waits for events or grabs opens its own.
    display: Display,
    offscreen: Offscreen,
    /// There is one keyboard map and one pointer, so agents take turns.
    input: Mutex<()>,
}

impl X11 {
    pub fn connect() -> Result<Self> {
        Ok(Self {
            display: Display::open()?,
            offscreen: Offscreen::default(),
            input: Mutex::default(),
        })
    }

    /// The front one first.
    pub fn windows(&self) -> Result<Vec<OwnedWindow>> {
        windows::list(&self.display)
    }

    pub fn manage(&self, permit: &Permit, window: &Window, change: WindowChange) -> Result<()> {
        windows::manage(&self.display, permit, window, change)
    }

    pub fn has_open_menu(&self, permit: &Permit) -> Result<bool> {
        menus::has_open_menu(&self.display, permit)
    }

    pub fn may_have_open_list(&self, permit: &Permit) -> Result<bool> {
        menus::may_have_open_list(&self.display, permit)
    }

    /// Has the app's windows drawn even where they are covered.
    pub fn keep_drawn(&self, permit: &Permit) -> Result<()> {
        self.offscreen.keep_drawn(&self.display, permit)
    }

    /// Does ahead of time what would make the first picture slow.
    pub fn prepare(&self, permit: &Permit) -> Result<()> {
        self.offscreen.prepare(&self.display, permit)
    }

    /// Stops drawing off the screen the windows of the apps that `keep` turns down.
    pub fn release(&self, keep: &dyn Fn(u32) -> bool) {
        self.offscreen.release(&self.display, keep);
    }

    pub fn capture(&self, permit: &Permit, window: &Window) -> Result<RgbImage> {
        if !window.is_on_screen {
            return Err(hidden());
        }
        self.offscreen.capture(&self.display, permit, window)
    }

    /// The process that holds the selection. `None` if it is empty.
    pub fn selection_owner(&self, selection: Selection) -> Result<Option<u32>> {
        let atom = match selection {
            Selection::Clipboard => self.display.atoms.CLIPBOARD,
            Selection::Primary => AtomEnum::PRIMARY.into(),
        };
        let owner = self.display.x.get_selection_owner(atom)?.reply()?.owner;
        if owner == x11rb::NONE {
            return Ok(None);
        }
        match self.display.pid(owner)? {
            Some(pid) => Ok(Some(pid)),
            None => Err(failed!("The clipboard's owner is unknown.")),
        }
    }

    /// Addresses the input to the window where its toolkit heeds that, and otherwise uses the real devices.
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
        if self.try_addressed(&display, permit, target, input, toolkit)? {
            return Ok(Delivery::Sent);
        }

        if !window.is_on_screen {
            return Err(hidden());
        }
        if toolkit == Some(Toolkit::Gtk4) {
            self.deal_with_gtk4_menus(permit, input)?;
        }
        real::send(&display, permit, target, input)?;
        Ok(Delivery::Real)
    }

    /// For a window under Xwayland, where only addressed events are sure to stay in the app. False, with nothing sent,
    /// if the app would ignore those.
    pub fn send_addressed(
        &self,
        permit: &Permit,
        window: &Window,
        input: &Input,
        toolkit: Option<Toolkit>,
    ) -> Result<bool> {
        let target = self.display.owned(permit, window)?;
        self.try_addressed(&self.display, permit, target, input, toolkit)
    }

    /// Sends the input as events addressed to the window. False, with nothing sent, if the app would ignore those.
    fn try_addressed(
        &self,
        display: &Display,
        permit: &Permit,
        window: u32,
        input: &Input,
        toolkit: Option<Toolkit>,
    ) -> Result<bool> {
        match *input {
            Input::Keys(ref keys) => {
                let needs_focus = match toolkit {
                    Some(Toolkit::Qt | Toolkit::Chromium) => true,
                    Some(Toolkit::Gtk3) => false,
                    // An open menu holds the keyboard, so real keys would be refused and nothing could close it.
                    None if self.has_open_menu(permit)? => false,
                    _ => return Ok(false),
                };
                sent::keys(display, permit, window, keys, needs_focus)?;
                Ok(true)
            }
            Input::Wheel {
                at,
                direction,
                notches,
            } if toolkit == Some(Toolkit::Chromium) => {
                sent::wheel(display, permit, window, at, direction, notches)?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Before keys, an open menu is made to let go of the keyboard. While such a menu is open, the pointer is refused.
    fn deal_with_gtk4_menus(&self, permit: &Permit, input: &Input) -> Result<()> {
        if matches!(input, Input::Keys(_)) {
            return menus::end_grabs(&self.display, permit);
        }
        // A click could choose Paste unseen.
        if menus::has_ungrabbed_menu(&self.display, permit)? {
            return Err(refused!(
                "A menu is open. Click one of its items by ref, work it with keys, or press escape."
            ));
        }
        Ok(())
    }
}

fn hidden() -> Error {
    failed!("The window is minimized or on another workspace. desktop_window can unminimize it.")
}
