//! Brings a window to the front for input, and puts the user's focus and pointer back afterwards.
//!
//! The Shell checks who would get each event in the turn in which it delivers that. Here an obstacle is waited out.

use std::time::Duration;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::pace::Pace;
use super::surface::{self, Surface};
use super::{keyboard, pointer};
use crate::error::{Error, Result, failed, refused};
use crate::gate::Permit;
use crate::gnome::Link;
use crate::model::{Input, Window};

const OBSTACLE_TIMEOUT: Duration = Duration::from_secs(2);
/// The time that an app gets to open a menu or to read the clipboard, which it can do only while it has the focus.
const AFTERMATH: Duration = Duration::from_millis(150);

/// One thing that the Shell's keyboard or pointer does.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Step {
    Move {
        to: [i32; 2],
    },
    Button {
        button: u8,
        is_down: bool,
    },
    Wheel {
        wheel: &'static str,
    },
    /// The key that has this symbol in the user's layout.
    Symbol {
        keysym: u32,
        is_down: bool,
    },
    /// The key with this number of the kernel's, whatever the layout.
    Code {
        keycode: u32,
        is_down: bool,
    },
}

/// Why the Shell has sent nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Obstacle {
    User,
    Shell,
    Menu,
    Focus,
    Covered,
    Moving,
    Unreachable,
    Shortcut,
    X11,
    NoKey,
    NoInputMethod,
}

/// The Shell's keyboard and pointer, aimed at one app.
pub struct Devices<'a> {
    link: Link,
    pub permit: &'a Permit<'a>,
}

pub fn send(permit: &Permit, window: &Window, input: &Input) -> Result<()> {
    let mut link = Link::connect()?;
    let before = surface::list(&mut link)?;
    let pointer_before: [i32; 2] = link.call("pointer", json!({}))?;

    let mut devices = Devices { link, permit };
    if let Some(obstacle) = devices.attempt("activate", json!({"id": window.id}))? {
        return Err(obstacle.into());
    }
    let outcome = deliver(&mut devices, input);
    // This ends a drag that has failed.
    drop(devices);

    std::thread::sleep(AFTERMATH);
    let mut link = Link::connect()?;
    match *input {
        // What a hover shows lasts only while the pointer stays over the window.
        Input::Hover { .. } if outcome.is_ok() => return outcome,
        Input::Click { at, .. } | Input::Wheel { at, .. } | Input::Drag { to: at, .. } => {
            let way_back = json!({"from": [at.x, at.y], "to": pointer_before});
            link.call::<IgnoredAny>("restorePointer", way_back)?;
        }
        Input::Keys(_) | Input::Hover { .. } => {}
    }
    restore_focus(&mut link, permit, &before)?;
    outcome
}

/// Does `work` while the window has the focus and has just had a key. Only then does Mutter let an app open a menu or
/// use the clipboard.
pub fn with_focus<T>(permit: &Permit, window: u64, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut link = Link::connect()?;
    let before = surface::list(&mut link)?;
    let mut devices = Devices { link, permit };
    if let Some(obstacle) = devices.attempt("activate", json!({"id": window}))? {
        return Err(obstacle.into());
    }
    let outcome = keyboard::tap_shift(&mut devices).and_then(|()| {
        let pace = Pace::of(permit);
        let done = work()?;
        // An app may answer first, and act afterwards.
        permit.sleep(AFTERMATH)?;
        pace.map_or(Ok(()), |pace| pace.catch_up(permit))?;
        Ok(done)
    });
    restore_focus(&mut devices.link, permit, &before)?;
    outcome
}

fn deliver(devices: &mut Devices, input: &Input) -> Result<()> {
    match *input {
        Input::Keys(ref combos) => keyboard::press_all(devices, combos),
        Input::Hover { at } => pointer::hover(devices, at),
        Input::Click {
            at,
            button,
            count,
            modifiers,
        } => pointer::click(devices, at, button, count, modifiers),
        Input::Wheel {
            at,
            direction,
            notches,
        } => pointer::scroll(devices, at, direction, notches),
        Input::Drag {
            from,
            ref via,
            to,
            button,
            modifiers,
        } => pointer::drag(devices, from, via, to, button, modifiers),
    }
}

/// Gives the focus back, unless the user has moved it, or the app has opened a menu or a dialog.
fn restore_focus(link: &mut Link, permit: &Permit, before: &[Surface]) -> Result<()> {
    let now = surface::of(link, permit)?;
    let is_new = |surface: &Surface| before.iter().all(|old| old.id != surface.id);
    let has_opened_something = now.iter().any(|surface| surface.is_menu || is_new(surface));
    let has_focus = now.iter().any(|surface| surface.has_focus);
    let focus = before
        .iter()
        .find(|surface| surface.has_focus && surface.pid != permit.pid);
    if let Some(focus) = focus
        && has_focus
        && !has_opened_something
    {
        // The window may have closed.
        let _ = link.call::<IgnoredAny>("activate", json!({"pid": focus.pid, "id": focus.id}));
    }
    Ok(())
}

impl Devices<'_> {
    /// Sends the steps, and waits until the app has dealt with them.
    pub fn send(&mut self, steps: &[Step]) -> Result<()> {
        match self.offer("send", json!({"steps": steps}))? {
            Some(obstacle) => Err(obstacle.into()),
            None => Ok(()),
        }
    }

    /// For steps that may leave the app asleep, such as a move to where the pointer is.
    pub fn send_without_waiting(&mut self, steps: &[Step]) -> Result<()> {
        match self.attempt("send", json!({"steps": steps}))? {
            Some(obstacle) => Err(obstacle.into()),
            None => Ok(()),
        }
    }

    /// Makes a call that sends input, and waits until the app has dealt with that. An obstacle is no error.
    pub fn offer(&mut self, call: &str, arguments: Value) -> Result<Option<Obstacle>> {
        let pace = Pace::of(self.permit);
        let obstacle = self.attempt(call, arguments)?;
        if let (None, Some(pace)) = (obstacle, pace) {
            pace.catch_up(self.permit)?;
        }
        Ok(obstacle)
    }

    /// Repeats the call while an obstacle may pass.
    fn attempt(&mut self, call: &str, mut arguments: Value) -> Result<Option<Obstacle>> {
        let Self { link, permit } = self;
        arguments["pid"] = permit.pid.into();
        let mut obstacle: Option<Obstacle> = None;
        permit.wait(OBSTACLE_TIMEOUT, || {
            permit.check_control()?;
            obstacle = link.call(call, arguments.clone())?;
            Ok(!obstacle.is_some_and(Obstacle::may_pass))
        })?;
        Ok(obstacle)
    }
}

impl Obstacle {
    fn may_pass(self) -> bool {
        !matches!(
            self,
            Self::Shortcut | Self::X11 | Self::NoKey | Self::NoInputMethod
        )
    }
}

impl From<Obstacle> for Error {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::User => failed!("The user is holding a key or a button. Try again."),
            Obstacle::Shell => refused!(
                "GNOME Shell holds the keyboard and the pointer, for its overview, a menu or a dialog. Ask the user \
                to close that, or press elements by ref."
            ),
            Obstacle::Menu => refused!(
                "Another app has a menu open, which holds the keyboard and the pointer. Ask the user to close it, or \
                press elements by ref."
            ),
            Obstacle::Focus => refused!("Another app has the focus. Try again."),
            Obstacle::Covered => refused!(
                "Another app's window or a part of the desktop is on top at that point. desktop_window can move this one."
            ),
            Obstacle::Moving => failed!("The window is still opening or moving. Try again."),
            Obstacle::Unreachable => failed!("The pointer cannot reach that point."),
            Obstacle::Shortcut => refused!(
                "That key is for the desktop, or another app has taken it as a shortcut. Use desktop_menu."
            ),
            Obstacle::X11 => refused!(
                "The app runs under Xwayland, where another X11 app could take real keys and clicks unseen. Press \
                elements and set fields by ref, and use desktop_menu. Keys work in Chromium, Electron, Qt and GTK 3. \
                For the rest, have the user start it on Wayland: with --ozone-platform=wayland (Chromium, Electron), \
                QT_QPA_PLATFORM=wayland (Qt), GDK_BACKEND=wayland (GTK) or MOZ_ENABLE_WAYLAND=1 (Firefox)."
            ),
            Obstacle::NoKey => failed!("The user's keyboard layout has no such key."),
            Obstacle::NoInputMethod => failed!(
                "The user's keyboard layout lacks a character, and the app takes no text from an input method here. \
                What came before it was typed. Set the field's text by ref."
            ),
        }
    }
}
