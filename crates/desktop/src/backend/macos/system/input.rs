//! Keys and the pointer. An app that is not in front swallows clicks and disables most shortcuts, so for those it
//! comes forward.

use std::time::Duration;

use mcptend_ipc::tools::Combo;
use objc2_core_graphics::{CGEvent, CGWarpMouseCursorPosition};

use super::ax::Element;
use super::events::{Events, on_screen};
use super::{elements, layout, process, windows};
use crate::backend::macos::{keys, surfaces};
use crate::backend::shared::gesture::{self, Motion, Pointer};
use crate::backend::shared::hidden;
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Delivery, Input, Point, Window};

const KEY_PAUSE: Duration = Duration::from_millis(2);
const POINTER_PAUSE: Duration = Duration::from_millis(10);
/// For the app to take the last event while it still has the focus and the pointer.
const SETTLING: Duration = Duration::from_millis(150);

struct Sender<'a> {
    permit: &'a Permit<'a>,
    window: &'a Window,
    events: Events,
    /// Only then does the real pointer follow, since a drop lands where that is.
    is_in_front: bool,
}

pub fn send(permit: &Permit, window: &Window, input: &Input) -> Result<Delivery> {
    gesture::admit(permit, input, keys::leads_out)?;
    if !window.is_on_screen {
        return Err(hidden());
    }
    let has_menu = has_open_menu(permit)?;
    let is_in_front = match input {
        Input::Keys(_) if has_menu => false,
        _ if has_menu => return Err(gesture::menu_is_open()),
        Input::Keys(keys) => keys.iter().any(|combo| combo.command) || !takes_keys(permit, window)?,
        Input::Wheel { .. } => false,
        Input::Click { .. } | Input::Drag { .. } => true,
    };
    let mut sender = Sender {
        permit,
        window,
        events: Events::to(permit.pid)?,
        is_in_front,
    };
    let mut deliver = || match input {
        Input::Keys(keys) => sender.keys(keys),
        _ => gesture::play(&mut sender, input),
    };
    if is_in_front {
        in_front(permit, window, deliver).map(|()| Delivery::Real)
    } else {
        deliver().map(|()| Delivery::Sent)
    }
}

/// A pop-up counts as a menu unless the app says that it is something else.
fn has_open_menu(permit: &Permit) -> Result<bool> {
    for pop_up in surfaces::pop_ups(&windows::on_screen()?, permit.pid) {
        let Some(inside) = Element::app(permit.pid).at(pop_up.bounds.centre())? else {
            return Ok(true);
        };
        if inside.window_id()? != Some(pop_up.id)
            || inside.get("AXRole")?.text().starts_with("AXMenu")
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn takes_keys(permit: &Permit, window: &Window) -> Result<bool> {
    let Some(focused) = Element::app(permit.pid).get("AXFocusedWindow")?.element() else {
        return Ok(false);
    };
    Ok(focused.window_id()? == Some(window.id))
}

/// Focus and pointer go back afterwards, unless a menu or a window has opened or the user has moved on.
fn in_front(permit: &Permit, window: &Window, deliver: impl FnOnce() -> Result<()>) -> Result<()> {
    let pointer = || CGEvent::location(CGEvent::new(None).as_deref());
    let (before, rest) = (windows::on_screen()?, pointer());
    let previous = before
        .iter()
        .map(|it| it.pid)
        .find(|&pid| pid != std::process::id() && process::is_frontmost(pid));
    windows::raise(permit, window)?;
    if !permit.wait(Duration::from_secs(2), || {
        Ok(process::is_frontmost(permit.pid))
    })? {
        return Err(gesture::stays_behind());
    }
    let delivered = permit.sleep(SETTLING).and_then(|()| deliver());
    std::thread::sleep(SETTLING);

    let now = pointer();
    if now != rest && window.bounds.contains(Point::nearest(now.x, now.y)) {
        CGWarpMouseCursorPosition(rest);
    }
    let has_opened = windows::on_screen()?
        .iter()
        .any(|it| it.pid == permit.pid && before.iter().all(|old| old.id != it.id));
    if let Some(previous) =
        previous.filter(|&it| it != permit.pid && !has_opened && process::is_frontmost(permit.pid))
    {
        Element::app(previous).return_to_front();
    }
    delivered
}

impl Sender<'_> {
    fn keys(&self, combos: &[Combo]) -> Result<()> {
        let layouts = layout::current(self.permit)?;
        for &combo in combos {
            let stroke = keys::stroke(combo, &layouts[usize::from(combo.command)])?;
            if has_open_menu(self.permit)? {
                gesture::admit_in_menu(combo)?;
            }
            self.permit.check_control()?;
            self.events.key(combo, &stroke)?;
            std::thread::sleep(KEY_PAUSE);
        }
        Ok(())
    }

    /// The window server knows other apps' windows, and only Accessibility knows where the Dock really is.
    fn shows_app(&self, at: Point) -> Result<bool> {
        let shown = windows::on_screen()?;
        // Asking Accessibility about our own icon or menu would run AppKit on this thread.
        let is_ours = shown
            .iter()
            .any(|it| it.pid == std::process::id() && it.bounds.contains(at));
        let is_on_top =
            !is_ours && surfaces::top_at(&shown, at).is_some_and(|it| it.pid == self.permit.pid);
        Ok(is_on_top
            && Element::system()
                .at(at)?
                .is_none_or(|element| elements::is_own(self.permit, &element)))
    }
}

impl Pointer for Sender<'_> {
    fn aim(&mut self, at: Point) -> Result<()> {
        if self.is_in_front && !self.shows_app(at)? {
            return Err(gesture::covered(at));
        }
        self.permit.check_control()?;
        if self.is_in_front {
            CGWarpMouseCursorPosition(on_screen(at));
        }
        Ok(())
    }

    fn post(&mut self, at: Point, motion: Motion) -> Result<()> {
        self.events.pointer(self.window, at, motion)?;
        std::thread::sleep(POINTER_PAUSE);
        Ok(())
    }
}
