//! Keys and the pointer, as messages to one of the app's windows. Apps check such a message against the focus and the
//! real pointer, and pass it on by them, so the window comes forward and the pointer follows.

use std::time::Duration;

use mcptend_ipc::tools::{Button, Combo, Direction};
use windows::Win32::Foundation::POINT;
use windows::Win32::Graphics::Gdi::MapWindowPoints;
use windows::Win32::UI::HiDpi::PhysicalToLogicalPointForPerMonitorDPI;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::hwnd::{Hwnd, Scale};
use super::process::Family;
use super::queue::{self, Queue};
use super::top_level;
use crate::backend::Selection;
use crate::backend::shared::gesture::{self, Motion, Pointer};
use crate::backend::shared::{hidden, waiting};
use crate::backend::windows::keys::{self, Stroke};
use crate::backend::windows::surfaces;
use crate::error::{Result, failed, refused};
use crate::gate::Permit;
use crate::model::{Input, Point};

pub const NO_MESSAGES: &str = "Controls of UWP and WinUI take only the system's own input, which cannot be kept from \
    reaching another app. Pressing them and setting their text by ref work, and so does scrolling by a scroll bar.";

struct Sender<'a> {
    permit: &'a Permit<'a>,
    family: Family,
    /// What the pointer is aimed at. From a press to its release, that stays the same window.
    target: Option<(Hwnd, Option<Queue>)>,
    is_pressed: bool,
}

pub fn send(permit: &Permit, window: Hwnd, input: &Input) -> Result<()> {
    gesture::admit(permit, input, keys::leads_out)?;
    if !window.is_on_screen() {
        return Err(hidden());
    }
    require_messages(window)?;
    top_level::require_enabled(window)?;
    let (previous, rest, before) = (Hwnd::foreground(), pointer(), permit.windows()?);
    // A menu or a drop-down closes if it is activated.
    let is_popup_of_front = previous.pid() == permit.pid && window.is_popup_of(previous);
    // Chromium, Qt and WPF draw their own menus, of which Windows knows nothing.
    let is_escape = matches!(input, Input::Keys(keys) if keys.iter().all(|&combo| gesture::admit_in_menu(combo).is_ok()));
    if !is_escape
        && (is_popup_of_front
            || before
                .iter()
                .any(|other| Hwnd(other.id).is_popup_of(window)))
    {
        permit.check_paste(Selection::Clipboard)?;
    }
    if previous != window && !is_popup_of_front {
        queue::bring_forward(permit, window)?;
        queue::drain(permit, window)?;
    }

    let mut sender = Sender {
        permit,
        family: Family::now()?,
        target: None,
        is_pressed: false,
    };
    let sent = match input {
        Input::Keys(keys) => {
            let is_text = keys.iter().any(|combo| *combo != keys[0]);
            keys.iter()
                .try_for_each(|&combo| sender.key(combo, is_text))
        }
        _ if queue::focus().1 => Err(gesture::menu_is_open()),
        _ => gesture::play(&mut sender, input),
    };
    std::thread::sleep(Duration::from_millis(100));
    drop(sender);

    if !matches!(input, Input::Keys(_)) && Hwnd::at(pointer()).root().pid() == permit.pid {
        park(rest);
    }
    let has_opened = permit
        .windows()?
        .iter()
        .any(|window| before.iter().all(|old| old.id != window.id));
    if previous.pid() != permit.pid
        && Hwnd::foreground().pid() == permit.pid
        && !has_opened
        && !queue::focus().1
    {
        waiting::apart(permit, Duration::from_secs(2), move || {
            queue::activate(previous)
        })?;
    }
    sent
}

fn require_messages(window: Hwnd) -> Result<()> {
    if surfaces::takes_messages(&window.class()) {
        Ok(())
    } else {
        Err(failed!("{NO_MESSAGES}"))
    }
}

fn pointer() -> Point {
    let (_scale, mut at) = (Scale::real_pixels(), POINT::default());
    // SAFETY: The pointer is to a local.
    let _ = unsafe { GetCursorPos(&mut at) };
    Point { x: at.x, y: at.y }
}

fn park(at: Point) {
    let _scale = Scale::real_pixels();
    // SAFETY: It takes only numbers.
    let _ = unsafe { SetCursorPos(at.x, at.y) };
}

impl Sender<'_> {
    fn is_own(&self, window: Hwnd) -> bool {
        let is_part = |pid| self.family.is_part_of(pid, self.permit.pid);
        is_part(window.pid())
            && top_level::maker(window.root()).is_some_and(|maker| is_part(maker.pid))
    }

    fn key(&self, combo: Combo, is_in_text: bool) -> Result<()> {
        let (focus, is_in_menu) = queue::focus();
        if !self.is_own(focus) {
            return Err(refused!(
                "Another app has the focus, so no more keys were sent."
            ));
        }
        require_messages(focus)?;
        if is_in_menu {
            gesture::admit_in_menu(combo)?;
        }
        // SAFETY: These take only numbers and the handle of a layout.
        let (stroke, messages) = unsafe {
            let layout = GetKeyboardLayout(focus.thread());
            let stroke = keys::stroke(combo, is_in_text, |unit| VkKeyScanExW(unit, layout))?;
            let messages = keys::messages(combo, &stroke, |code| {
                MapVirtualKeyExW(code.into(), MAPVK_VK_TO_VSC, Some(layout))
            });
            (stroke, messages)
        };
        let post = || {
            self.permit.check_control()?;
            messages
                .iter()
                .try_for_each(|&(message, word, long)| focus.post(message, word, long))?;
            messages.iter().try_for_each(|_| queue::step(focus))
        };
        let Stroke::Key { shift, .. } = stroke else {
            return post();
        };
        let modifiers = [
            (combo.control, [VK_CONTROL, VK_LCONTROL]),
            (shift, [VK_SHIFT, VK_LSHIFT]),
            (combo.alt, [VK_MENU, VK_LMENU]),
        ];
        let held: Vec<_> = modifiers
            .into_iter()
            .filter(|(is_held, _)| *is_held)
            .flat_map(|(_, keys)| keys)
            .collect();
        queue::drain(self.permit, focus)?;
        let joined = Queue::join(focus);
        match &joined {
            Some(queue) => queue.hold(&held)?,
            None if held.is_empty() => {}
            None => {
                return Err(failed!(
                    "This window takes no keys with modifiers from another program."
                ));
            }
        }
        post().and_then(|()| queue::drain(self.permit, focus))
    }
}

impl Pointer for Sender<'_> {
    fn aim(&mut self, at: Point) -> Result<()> {
        let window = Hwnd::at(at);
        if !self.is_own(window) {
            return Err(gesture::covered(at));
        }
        if !self.is_pressed
            && self
                .target
                .as_ref()
                .is_none_or(|(target, _)| *target != window)
        {
            require_messages(window)?;
            self.target = None;
            self.target = Some((window, Queue::join(window)));
        }
        self.permit.check_control()?;
        // The system's own message of a move would come after the next press, and turn it into a drag.
        if pointer() != at {
            park(at);
            queue::step(window)?;
        }
        Ok(())
    }

    fn post(&mut self, at: Point, motion: Motion) -> Result<()> {
        let Some((window, queue)) = &self.target else {
            return Ok(());
        };
        // Its key, its bit in a message, and the message of its press. Those of its release and double click follow.
        let of = |button| match button {
            Button::Left => (VK_LBUTTON, 0x01, WM_LBUTTONDOWN),
            Button::Right => (VK_RBUTTON, 0x02, WM_RBUTTONDOWN),
            Button::Middle => (VK_MBUTTON, 0x10, WM_MBUTTONDOWN),
        };
        let held = if let Motion::Down(button, _) | Motion::Drag(button) = motion {
            Some(of(button))
        } else {
            None
        };
        self.is_pressed = held.is_some();
        queue
            .iter()
            .try_for_each(|queue| queue.hold(held.map(|(key, ..)| key).as_slice()))?;

        let (_scale, mut on_screen) = (Scale::of(*window), POINT { x: at.x, y: at.y });
        // SAFETY: These take a handle, and pointers to locals.
        let (inside, style) = unsafe {
            let _ =
                PhysicalToLogicalPointForPerMonitorDPI(Some(window.root().raw()), &mut on_screen);
            let mut inside = on_screen;
            MapWindowPoints(None, Some(window.raw()), std::slice::from_mut(&mut inside));
            (
                inside,
                WNDCLASS_STYLES(GetClassLongW(window.raw(), GCL_STYLE)),
            )
        };
        let buttons = held.map_or(0, |(_, bit, _)| bit);
        let turn = |notches: u32, sign: i32| {
            usize::from((sign * (notches * WHEEL_DELTA) as i32) as u16) << 16
        };
        let (message, word, point) = match motion {
            Motion::Move | Motion::Drag(_) => (WM_MOUSEMOVE, buttons, inside),
            Motion::Down(button, 2) if style.contains(CS_DBLCLKS) => {
                (of(button).2 + 2, buttons, inside)
            }
            Motion::Down(button, _) => (of(button).2, buttons, inside),
            Motion::Up(button, _) => (of(button).2 + 1, buttons, inside),
            Motion::Wheel(Direction::Up, notches) => (WM_MOUSEWHEEL, turn(notches, 1), on_screen),
            Motion::Wheel(Direction::Down, notches) => {
                (WM_MOUSEWHEEL, turn(notches, -1), on_screen)
            }
            Motion::Wheel(Direction::Right, notches) => {
                (WM_MOUSEHWHEEL, turn(notches, 1), on_screen)
            }
            Motion::Wheel(Direction::Left, notches) => {
                (WM_MOUSEHWHEEL, turn(notches, -1), on_screen)
            }
        };
        window.post(
            message,
            word,
            u32::from(point.x as u16) | u32::from(point.y as u16) << 16,
        )?;
        queue::drain(self.permit, *window)
    }
}
