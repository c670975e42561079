//! An app's input queue, which holds its focus and what it believes to be pressed.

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

/// While it lives, this thread shares the queue of a window's thread.
pub struct Queue {
    ours: u32,
    theirs: u32,
    /// Caps Lock and its like, which the shared queue must get back.
    toggles: [u8; 256],
}

impl Queue {
    pub fn join(window: Hwnd) -> Option<Self> {
        // SAFETY: These take only numbers, and an array with an entry for each key.
        unsafe {
            let (ours, theirs, mut state) = (GetCurrentThreadId(), window.thread(), [0; 256]);
            AttachThreadInput(ours, theirs, true).ok().ok()?;
            let _ = GetKeyboardState(&mut state);
            Some(Self {
                ours,
                theirs,
                toggles: state.map(|key| key & 1),
            })
        }
    }

    /// Posted messages carry no modifiers: an app asks its queue. The real keyboard and other apps are not touched.
    pub fn hold(&self, keys: &[VIRTUAL_KEY]) -> Result<()> {
        let state = std::array::from_fn(|code| {
            if keys.contains(&VIRTUAL_KEY(code as u16)) {
                0x80
            } else {
                0
            }
        });
        // SAFETY: The array has an entry for each key.
        unsafe { SetKeyboardState(&state) }
            .map_err(|error| failed!("The app's keys cannot be set: {error}"))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: These take only numbers, and an array with an entry for each key.
        let _ = unsafe {
            (
                SetKeyboardState(&self.toggles),
                AttachThreadInput(self.ours, self.theirs, false),
            )
        };
    }
}

/// Lets an app take one posted message. Nothing says when its queue is empty, and a question overtakes what waits,
/// but between two answers it has taken one. Without this, Return's line break would land after the text that follows.
pub fn step(window: Hwnd) -> Result<()> {
    std::thread::sleep(Duration::from_millis(2));
    window.tell(WM_NULL, 0, 0).then_some(()).ok_or_else(hung)
}

/// Enough for a press, its release, and what the app itself posts for them.
pub fn drain(permit: &Permit, window: Hwnd) -> Result<()> {
    (0..8).try_for_each(|_| step(window).and_then(|()| permit.check_grant()))
}

/// The window that would take the user's keys, and whether a menu is open there.
pub fn focus() -> (Hwnd, bool) {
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
    (window, info.flags.contains(GUI_INMENUMODE))
}

pub fn bring_forward(permit: &Permit, window: Hwnd) -> Result<()> {
    if window.is_hung() {
        return Err(hung());
    }
    permit.check_control()?;
    waiting::apart(permit, Duration::from_secs(2), move || activate(window))?;
    let is_in_front = permit.wait(Duration::from_secs(1), || Ok(Hwnd::foreground() == window))?;
    is_in_front.then_some(()).ok_or_else(gesture::stays_behind)
}

/// Only the app in front may give the focus away, so if asking fails, this thread asks from within that app's queue.
/// It can wait for either app.
pub fn activate(window: Hwnd) {
    // SAFETY: It takes only a handle.
    let ask = || unsafe { SetForegroundWindow(window.raw()) }.as_bool();
    if !ask() && !Hwnd::foreground().is_hung() {
        let _queue = Queue::join(Hwnd::foreground());
        ask();
    }
}
