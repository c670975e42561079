//! Events addressed to one window. They need no focus and fire no global shortcut, but only some toolkits heed them.

use mcptend_ipc::tools::Combo;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ButtonPressEvent, ConnectionExt, EventMask,
    FOCUS_IN_EVENT, FOCUS_OUT_EVENT, FocusInEvent, KEY_PRESS_EVENT, KEY_RELEASE_EVENT,
    KeyPressEvent, NotifyDetail, NotifyMode,
};

use super::{Display, keymap};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::Point;

pub fn keys(
    display: &Display,
    permit: &Permit,
    window: u32,
    combos: &[Combo],
    needs_focus: bool,
) -> Result<()> {
    // Chromium drops keys, and Qt its shortcuts, unless it believes that it has the focus.
    let pretend = |response_type| -> Result<()> {
        if needs_focus && display.active()? != Some(window) {
            let (detail, mode) = (NotifyDetail::NONLINEAR, NotifyMode::NORMAL);
            post(
                display,
                window,
                FocusInEvent {
                    response_type,
                    detail,
                    sequence: 0,
                    event: window,
                    mode,
                },
            )?;
            display.catch_up(permit, window)?;
        }
        Ok(())
    };
    permit.check_control()?;
    let typed = pretend(FOCUS_IN_EVENT).and_then(|()| {
        keymap::strike_all(display, permit, window, combos, |stroke| {
            permit.check_control()?;
            let (detail, state, root) = (stroke.keycode, stroke.modifiers, display.root);
            let event = KeyPressEvent {
                detail,
                state,
                root,
                event: window,
                same_screen: true,
                ..Default::default()
            };
            post(
                display,
                window,
                KeyPressEvent {
                    response_type: KEY_PRESS_EVENT,
                    ..event
                },
            )?;
            // The press may have closed the window.
            let _ = post(
                display,
                window,
                KeyPressEvent {
                    response_type: KEY_RELEASE_EVENT,
                    ..event
                },
            );
            Ok(())
        })
    });
    let _ = pretend(FOCUS_OUT_EVENT);
    typed
}

pub fn wheel(
    display: &Display,
    permit: &Permit,
    window: u32,
    at: Point,
    button: u8,
    notches: u32,
) -> Result<()> {
    let origin = display.rect(window)?;
    let event = ButtonPressEvent {
        detail: button,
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
        post(
            display,
            window,
            ButtonPressEvent {
                response_type: BUTTON_PRESS_EVENT,
                ..event
            },
        )?;
        post(
            display,
            window,
            ButtonPressEvent {
                response_type: BUTTON_RELEASE_EVENT,
                ..event
            },
        )?;
    }
    display.catch_up(permit, window)
}

/// With no mask, the event goes to the client that made the window and to no other.
fn post(display: &Display, window: u32, event: impl Into<[u8; 32]>) -> Result<()> {
    Ok(display
        .x
        .send_event(false, window, EventMask::NO_EVENT, event)?
        .check()?)
}
