//! The real keyboard and pointer. Their events name no window, so each one is sent with the server frozen, right after
//! checking who would get it.

use std::time::Duration;

use mcptend_ipc::tools::{Button, Combo, Direction, Key};
use x11rb::CURRENT_TIME;
use x11rb::protocol::xkb::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt, GrabMode, GrabStatus, KEY_PRESS_EVENT,
    KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT, ModMask,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::wrapper::GrabServer;

use super::Display;
use super::keymap::{self, Stroke};
use super::windows::AS_PAGER;
use crate::backend::linux::process;
use crate::error::{Result, failed, refused};
use crate::gate::Permit;
use crate::model::{Input, Point};

const PATIENCE: Duration = Duration::from_secs(2);
/// A window manager is busy for a while after each change to the keyboard map.
const MANAGER_PATIENCE: Duration = Duration::from_secs(25);
const CORE_KEYBOARD: u16 = 0x100;
/// The five buttons in a pointer's state.
const BUTTONS: u16 = 0x1f00;
const KEYBOARD_HELD: &str = "Another app or an open menu holds the keyboard. Click one of a menu's items by ref, or \
    ask the user to close it";
const POINTER_HELD: &str = "Another app or an open menu holds the pointer. Click one of a menu's items by ref, or press \
    escape";

struct Hands<'a> {
    display: &'a Display,
    permit: &'a Permit<'a>,
}

/// Afterwards the pointer and the focus go back to where the user had them.
pub fn send(display: &Display, permit: &Permit, window: u32, input: &Input) -> Result<()> {
    if let Input::Keys(combos) = input
        && combos.iter().any(is_for_the_desktop)
    {
        return Err(refused!(
            "That key is for the desktop, and not for one app."
        ));
    }
    let hands = Hands { display, permit };
    if !permit.wait(PATIENCE, || hands.are_idle())? {
        return Err(failed!("The user is holding a key or a button. Try again."));
    }
    let (focus, pointer, windows) = (display.active()?, hands.pointer()?, permit.windows()?.len());
    permit.check_control()?;
    hands.activate(window)?;
    let sent = hands.send(window, input).and_then(|()| {
        // A release waits until the window manager has passed its press on, and lands where the pointer was last sent.
        permit.wait(MANAGER_PATIENCE, || Ok(!hands.is_button_down()?))?;
        display.catch_up(permit, window)
    });

    let has_opened = !display.popups(permit.pid)?.is_empty() || permit.windows()?.len() > windows;
    if let Input::Click { at, .. } | Input::Wheel { at, .. } | Input::Drag { to: at, .. } = *input
        && hands.pointer()? == at
        && !hands.is_button_down()?
    {
        hands.fake(MOTION_NOTIFY_EVENT, 0, pointer)?;
    }
    // A menu closes when it loses the focus.
    if let Some(focus) = focus.filter(|&focus| focus != window && !has_opened)
        && display.active()? == Some(window)
    {
        let _ = hands.activate(focus);
    }
    sent
}

pub fn wheel_button(direction: Direction) -> u8 {
    match direction {
        Direction::Up => 4,
        Direction::Down => 5,
        Direction::Left => 6,
        Direction::Right => 7,
    }
}

fn button_number(button: Button) -> u8 {
    match button {
        Button::Left => 1,
        Button::Middle => 2,
        Button::Right => 3,
    }
}

/// A desktop may take these in ways that a trial grab does not show.
fn is_for_the_desktop(combo: &Combo) -> bool {
    combo.alt
        && (combo.control
            || matches!(
                combo.key,
                Key::Tab | Key::Escape | Key::Function(_) | Key::Character(' ')
            ))
}

impl Hands<'_> {
    fn send(&self, window: u32, input: &Input) -> Result<()> {
        match *input {
            Input::Keys(ref combos) => {
                keymap::strike_all(self.display, self.permit, window, combos, |it| {
                    self.strike(it)
                })
            }
            Input::Click { at, button, count } => self.click(at, button_number(button), count),
            Input::Wheel {
                at,
                direction,
                notches,
            } => (0..notches).try_for_each(|_| self.click(at, wheel_button(direction), 1)),
            Input::Drag {
                from,
                to,
                button,
                steps,
            } => self.drag(from, to, button_number(button), steps),
        }
    }

    fn activate(&self, window: u32) -> Result<()> {
        self.display.tell_manager(
            window,
            self.display.atoms._NET_ACTIVE_WINDOW,
            [AS_PAGER, 0, 0, 0, 0],
        )?;
        self.permit
            .wait(MANAGER_PATIENCE, || {
                Ok(self.display.active()? == Some(window))
            })
            .map(drop)
    }

    /// Freezes the server once nothing is in the way. The window manager and the app may need a moment to let go.
    fn frozen(
        &self,
        obstacle: impl Fn() -> Result<Option<&'static str>>,
        send: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (mut send, mut last) = (Some(send), None);
        self.permit.wait(PATIENCE, || {
            self.permit.check_control()?;
            let frozen = GrabServer::grab(&self.display.x)?;
            let outcome = obstacle().and_then(|found| {
                last = found;
                send.take_if(|_| found.is_none())
                    .map_or(Ok(()), |send| send())
            });
            drop(frozen);
            self.display.x.get_input_focus()?.reply()?;
            outcome.map(|()| last.is_none())
        })?;
        last.map_or(Ok(()), |obstacle| {
            Err(refused!("No more input was sent. {obstacle}."))
        })
    }

    fn strike(&self, stroke: Stroke) -> Result<()> {
        let (x, root) = (&self.display.x, self.display.root);
        let (key, modifiers) = (stroke.keycode, ModMask::from(u16::from(stroke.modifiers)));
        let obstacle = || {
            let focus = x.get_input_focus()?.reply()?.focus;
            if focus <= 1 || !self.is_the_apps(focus)? {
                return Ok(Some("Another app has the focus"));
            }
            // Whoever has grabbed the keyboard gets the keys, whatever has the focus.
            let status = x
                .grab_keyboard(false, focus, CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC)?
                .reply()?
                .status;
            x.ungrab_keyboard(CURRENT_TIME)?;
            let is_shortcut = x
                .grab_key(
                    false,
                    root,
                    modifiers,
                    key,
                    GrabMode::ASYNC,
                    GrabMode::ASYNC,
                )?
                .check()
                .is_err();
            x.ungrab_key(key, root, modifiers)?;
            Ok(match () {
                () if status != GrabStatus::SUCCESS => Some(KEYBOARD_HELD),
                () if is_shortcut => Some("Another app has taken that key as a shortcut"),
                () if !self.are_idle()? => Some("The user is holding a key or a button"),
                () => None,
            })
        };
        let map = x.get_modifier_mapping()?.reply()?;
        let rows = map
            .keycodes
            .chunks(map.keycodes_per_modifier().max(1).into())
            .enumerate();
        let keys: Vec<u8> = rows
            .filter(|(bit, _)| u16::from(modifiers) & 1 << bit != 0)
            .map(|(_, row)| row[0])
            .chain([key])
            .collect();
        x.xkb_use_extension(1, 0)?.reply()?;
        self.frozen(obstacle, || {
            // Caps Lock or a second layout would turn the key into another.
            let state = x.xkb_get_state(CORE_KEYBOARD)?.reply()?;
            let lock = |caps, layout| {
                x.xkb_latch_lock_state(
                    CORE_KEYBOARD,
                    ModMask::LOCK,
                    caps,
                    true,
                    layout,
                    0u8.into(),
                    false,
                    0,
                )
            };
            lock(0u8.into(), xkb::Group::M1)?;
            keys.iter()
                .try_for_each(|&key| self.fake(KEY_PRESS_EVENT, key, Point::default()))?;
            keys.iter()
                .rev()
                .try_for_each(|&key| self.fake(KEY_RELEASE_EVENT, key, Point::default()))?;
            lock(state.locked_mods & ModMask::LOCK, state.locked_group)?;
            Ok(())
        })
    }

    fn click(&self, at: Point, button: u8, count: u8) -> Result<()> {
        let events = [BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT].repeat(count.into());
        self.frozen(
            || self.press_obstacle(at),
            || {
                events
                    .iter()
                    .try_for_each(|&event| self.fake(event, button, at))
            },
        )
    }

    fn drag(&self, from: Point, to: Point, button: u8, steps: u32) -> Result<()> {
        self.frozen(
            || self.press_obstacle(from),
            || self.fake(BUTTON_PRESS_EVENT, button, from),
        )?;
        let moved = (1..=steps).try_for_each(|step| {
            self.permit.sleep(Duration::from_millis(10))?;
            self.frozen(
                || self.reach(from.towards(to, f64::from(step) / f64::from(steps))),
                || Ok(()),
            )
        });
        let dropped = moved.and_then(|()| {
            self.frozen(
                || self.reach(to),
                || self.fake(BUTTON_RELEASE_EVENT, button, to),
            )
        });
        if dropped.is_err() {
            // The button cannot stay down, and where it was pressed nothing is dropped on another app.
            self.fake(MOTION_NOTIFY_EVENT, 0, from)?;
            self.fake(BUTTON_RELEASE_EVENT, button, from)?;
        }
        dropped
    }

    fn press_obstacle(&self, at: Point) -> Result<Option<&'static str>> {
        match () {
            () if self.display.is_pointer_held()? => Ok(Some(POINTER_HELD)),
            () if !self.are_idle()? => Ok(Some("The user is holding a key or a button")),
            () => self.reach(at),
        }
    }

    /// Moves the pointer, unless that would take it over another app.
    fn reach(&self, at: Point) -> Result<Option<&'static str>> {
        let (x, root) = (&self.display.x, self.display.root);
        let mut leaf = root;
        while let child @ 1.. = x
            .translate_coordinates(root, leaf, at.x as i16, at.y as i16)?
            .reply()?
            .child
        {
            leaf = child;
        }
        if !self.is_the_apps(leaf)? {
            return Ok(Some("Another app's window is on top at that point"));
        }
        self.fake(MOTION_NOTIFY_EVENT, 0, at)?;
        Ok((self.pointer()? != at).then_some("The pointer cannot reach that point"))
    }

    fn is_the_apps(&self, window: u32) -> Result<bool> {
        Ok(window != self.display.root
            && self
                .display
                .pid(window)?
                .is_some_and(|pid| process::is_part_of(pid, self.permit.pid)))
    }

    fn are_idle(&self) -> Result<bool> {
        Ok(self.display.x.query_keymap()?.reply()?.keys == [0; 32] && !self.is_button_down()?)
    }

    fn is_button_down(&self) -> Result<bool> {
        Ok(u16::from(
            self.display
                .x
                .query_pointer(self.display.root)?
                .reply()?
                .mask,
        ) & BUTTONS
            != 0)
    }

    fn pointer(&self) -> Result<Point> {
        let pointer = self.display.x.query_pointer(self.display.root)?.reply()?;
        Ok(Point {
            x: pointer.root_x.into(),
            y: pointer.root_y.into(),
        })
    }

    fn fake(&self, event: u8, detail: u8, at: Point) -> Result<()> {
        let request = self.display.x.xtest_fake_input(
            event,
            detail,
            CURRENT_TIME,
            self.display.root,
            at.x as i16,
            at.y as i16,
            0,
        )?;
        Ok(request.check()?)
    }
}
