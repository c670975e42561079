//! An app's input queue, which holds its focus and what it believes to be pressed.

use std::thread;
use std::time::Duration;

use windows::Win32::System::Threading::{AttachThreadInput, GetCurrentThreadId};
use windows::Win32::UI::Input::KeyboardAndMouse::{
    GetKeyboardState, SetKeyboardState, VIRTUAL_KEY,
};
use windows::Win32::UI::WindowsAndMessaging::{
    GUI_INMENUMODE, GUITHREADINFO, GetGUIThreadInfo, SetForegroundWindow, WM_NULL,
};

use super::hwnd::Hwnd;
use crate::backend::shared::{gesture, hung, waiting};
use crate::error::{Result, failed};
use crate::gate::Permit;

// The bits of a key's state.
const IS_DOWN: u8 = 0x80;
const IS_TOGGLED: u8 = 0x01;

const STEP_PAUSE: Duration = Duration::from_millis(2);
/// Enough for a press, its release, and what the app itself posts for them.
const STEPS_TO_DRAIN: usize = 8;
/// How long the request to activate a window may block.
const ACTIVATE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long the window may then take to come to the front.
const RAISE_TIMEOUT: Duration = Duration::from_secs(1);

/// While it lives, this thread shares the queue of a window's thread.
pub struct Queue {
    our_thread: u32,
    their_thread: u32,
    /// Caps Lock and its like, which the shared queue must get back.
    toggles: [u8; 256],
}

impl Queue {
    /// `None` if Windows does not let this thread share the window's queue.
    pub fn join(window: Hwnd) -> Option<Self> {
        // SAFETY: These take only numbers, and an array with an entry for each key.
        unsafe {
            let our_thread = GetCurrentThreadId();
            let their_thread = window.thread();
            if !AttachThreadInput(our_thread, their_thread, true).as_bool() {
                return None;
            }
            let mut state = [0; 256];
            let _ = GetKeyboardState(&mut state);
            Some(Self {
                our_thread,
                their_thread,
                toggles: state.map(|key| key & IS_TOGGLED),
            })
        }
    }

    /// Makes the app believe that just these keys are down.
    ///
    /// Posted messages carry no modifiers, so an app asks its queue for them. The real keyboard and
    /// other apps are not touched.
    pub fn hold(&self, keys: &[VIRTUAL_KEY]) -> Result<()> {
        let state = std::array::from_fn(|code| {
            let is_down = keys.contains(&VIRTUAL_KEY(code as u16));
            if is_down { IS_DOWN } else { 0 }
        });
        // SAFETY: The array has an entry for each key.
        unsafe { SetKeyboardState(&state) }
            .map_err(|error| failed!("The app's keys cannot be set: {error}"))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: These take only numbers, and an array with an entry for each key.
        unsafe {
            let _ = SetKeyboardState(&self.toggles);
            let _ = AttachThreadInput(self.our_thread, self.their_thread, false);
        }
    }
}

/// Lets an app take one posted message.
///
/// Nothing says when its queue is empty, and a sent message overtakes the posted ones. But between
/// two answers the app has taken one. Without this, Return's line break would land after the text
/// that follows.
pub fn step(window: Hwnd) -> Result<()> {
    thread::sleep(STEP_PAUSE);
    window.send(WM_NULL, 0, 0)
}

/// Lets an app take all the messages of one key or click.
pub fn drain(permit: &Permit, window: Hwnd) -> Result<()> {
    for _ in 0..STEPS_TO_DRAIN {
        step(window)?;
        permit.check_grant()?;
    }
    Ok(())
}

/// Where the user's keys would go.
pub struct Focus {
    pub window: Hwnd,
    /// Whether a menu is open there.
    pub is_in_menu: bool,
}

pub fn focus() -> Focus {
    let mut info = GUITHREADINFO {
        cbSize: size_of::<GUITHREADINFO>() as u32,
        ..Default::default()
    };
    // SAFETY: The structure says its own size. Thread 0 is the one in front.
    let _ = unsafe { GetGUIThreadInfo(0, &mut info) };
    let window = if info.hwndFocus.is_invalid() {
        Hwnd::foreground()
    } else {
        Hwnd::of(info.hwndFocus)
    };
    Focus {
        window,
        is_in_menu: info.flags.contains(GUI_INMENUMODE),
    }
}

/// Brings a window of the permit's app to the front, and fails if it stays behind.
pub fn bring_forward(permit: &Permit, window: Hwnd) -> Result<()> {
    if window.is_hung() {
        return Err(hung());
    }
    permit.check_control()?;
    activate(permit, window)?;
    let is_in_front = permit.wait(RAISE_TIMEOUT, || Ok(Hwnd::foreground() == window))?;
    if !is_in_front {
        return Err(gesture::stays_behind());
    }
    Ok(())
}

/// Asks for a window to get the focus. That can wait for either app, so it runs on a thread of its
/// own.
pub fn activate(permit: &Permit, window: Hwnd) -> Result<()> {
    waiting::apart(permit, ACTIVATE_TIMEOUT, move || set_foreground(window))?;
    Ok(())
}

/// Only the app in front may give the focus away. So if asking fails, this thread asks again from
/// within that app's queue.
fn set_foreground(window: Hwnd) {
    // SAFETY: It takes only a handle.
    let ask = || unsafe { SetForegroundWindow(window.raw()) }.as_bool();
    if !ask() && !Hwnd::foreground().is_hung() {
        let _queue = Queue::join(Hwnd::foreground());
        ask();
    }
}
