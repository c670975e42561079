//! Events addressed to one window. They need no focus and fire no global shortcut, but only some toolkits heed them.

use mcptend_ipc::tools::{Combo, Direction};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ButtonPressEvent, FOCUS_IN_EVENT, FOCUS_OUT_EVENT,
    FocusInEvent, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, KeyPressEvent, NotifyDetail, NotifyMode,
};

use super::buttons::wheel_button;
use super::display::Display;
use super::keymap::{self, Stroke};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::Point;

/// `needs_focus` is for an app that must believe that it has the focus. Otherwise Chromium drops keys, and Qt its
/// shortcuts.
pub fn keys(
    display: &Display,
    permit: &Permit,
    window: u32,
    combos: &[Combo],
    needs_focus: bool,
) -> Result<()> {
    permit.check_control()?;
    if !needs_focus {
        return press_all(display, permit, window, combos);
    }
    let outcome = pretend_focus(display, permit, window, FOCUS_IN_EVENT)
        .and_then(|()| press_all(display, permit, window, combos));
    // The pretence ends after a failure too.
    let _ = pretend_focus(display, permit, window, FOCUS_OUT_EVENT);
    outcome
}

/// Tells the window that it has gained or lost the focus, unless it really has it.
fn pretend_focus(display: &Display, permit: &Permit, window: u32, response_type: u8) -> Result<()> {
    if display.active()? == Some(window) {
        return Ok(());
    }
    let event = FocusInEvent {
        response_type,
        detail: NotifyDetail::NONLINEAR,
        sequence: 0,
        event: window,
        mode: NotifyMode::NORMAL,
    };
    display.send_to_owner(window, event)?;
    display.catch_up(permit, window)
}

fn press_all(display: &Display, permit: &Permit, window: u32, combos: &[Combo]) -> Result<()> {
    keymap::press_all(display, permit, window, combos, |stroke| {
        permit.check_control()?;
        press(display, window, stroke)
    })
}

fn press(display: &Display, window: u32, stroke: Stroke) -> Result<()> {
    let event = |response_type| KeyPressEvent {
        response_type,
        detail: stroke.keycode,
        state: stroke.modifiers,
        root: display.root,
        event: window,
        same_screen: true,
        ..Default::default()
    };
    display.send_to_owner(window, event(KEY_PRESS_EVENT))?;
    // The press may have closed the window.
    let _ = display.send_to_owner(window, event(KEY_RELEASE_EVENT));
    Ok(())
}

/// Turns the wheel as if the pointer were at that point of the screen.
pub fn wheel(
    display: &Display,
    permit: &Permit,
    window: u32,
    at: Point,
    direction: Direction,
    notches: u32,
) -> Result<()> {
    let origin = display.rect(window)?;
    let event = |response_type| ButtonPressEvent {
        response_type,
        detail: wheel_button(direction),
        root: display.root,
        event: window,
        root_x: at.x as i16,
        root_y: at.y as i16,
        event_x: (at.x - origin.x) as i16,
        event_y: (at.y - origin.y) as i16,
        same_screen: true,
        ..Default::default()
    };
    for _ in 0..notches {
        permit.check_control()?;
        display.send_to_owner(window, event(BUTTON_PRESS_EVENT))?;
        display.send_to_owner(window, event(BUTTON_RELEASE_EVENT))?;
    }
    display.catch_up(permit, window)
}
