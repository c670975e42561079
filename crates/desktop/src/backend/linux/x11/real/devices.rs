//! What the keyboard and the pointer share: their state, raw events, and the check that goes before each event.

use std::time::Duration;

use x11rb::CURRENT_TIME;
use x11rb::protocol::xproto::{ConnectionExt, MOTION_NOTIFY_EVENT};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::wrapper::GrabServer;

use crate::backend::linux::process;
use crate::backend::linux::x11::display::Display;
use crate::error::{Result, refused};
use crate::gate::Permit;
use crate::model::Point;

/// How long an obstacle may take to go away.
pub const OBSTACLE_TIMEOUT: Duration = Duration::from_secs(2);
/// The five buttons in a pointer's state.
const BUTTONS: u16 = 0x1f00;

/// Why an event cannot be sent now: a sentence for the agent, without its full stop.
pub type Obstacle = &'static str;

pub const USER_IS_BUSY: Obstacle = "The user is holding a key or a button";

/// The real keyboard and pointer, as one call may use them.
#[derive(Clone, Copy)]
pub struct Devices<'a> {
    pub display: &'a Display,
    pub permit: &'a Permit<'a>,
}

impl Devices<'_> {
    /// Calls `send` once, as soon as there is no obstacle. The window manager and the app may need a moment to let go.
    ///
    /// The server is frozen from the check until after `send`, so no other client can change who gets the events.
    pub fn send_when_clear(
        &self,
        find_obstacle: impl Fn() -> Result<Option<Obstacle>>,
        send: impl Fn() -> Result<()>,
    ) -> Result<()> {
        let attempt = || -> Result<Option<Obstacle>> {
            let obstacle = find_obstacle()?;
            if obstacle.is_none() {
                send()?;
            }
            Ok(obstacle)
        };

        let mut obstacle = None;
        self.permit.wait(OBSTACLE_TIMEOUT, || {
            self.permit.check_control()?;
            obstacle = self.with_server_frozen(attempt)?;
            Ok(obstacle.is_none())
        })?;
        match obstacle {
            Some(obstacle) => Err(refused!("No more input was sent. {obstacle}.")),
            None => Ok(()),
        }
    }

    fn with_server_frozen<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let grab = GrabServer::grab(&self.display.x)?;
        let outcome = work();
        drop(grab);
        // Dropping only queues the request that ends the grab. A round trip makes sure that the server has it.
        self.display.x.get_input_focus()?.reply()?;
        outcome
    }

    /// Whether the window belongs to the permit's app or to one of its helpers.
    pub fn is_the_apps(&self, window: u32) -> Result<bool> {
        if window == self.display.root {
            return Ok(false);
        }
        let owner = self.display.pid(window)?;
        Ok(owner.is_some_and(|pid| process::is_part_of(pid, self.permit.pid)))
    }

    /// Whether no key and no button is down.
    pub fn are_idle(&self) -> Result<bool> {
        let keys_down = self.display.x.query_keymap()?.reply()?.keys;
        Ok(keys_down == [0; 32] && !self.is_button_down()?)
    }

    pub fn is_button_down(&self) -> Result<bool> {
        let pointer = self.display.x.query_pointer(self.display.root)?.reply()?;
        Ok(u16::from(pointer.mask) & BUTTONS != 0)
    }

    /// Where the pointer is on the screen.
    pub fn pointer(&self) -> Result<Point> {
        let pointer = self.display.x.query_pointer(self.display.root)?.reply()?;
        Ok(Point {
            x: pointer.root_x.into(),
            y: pointer.root_y.into(),
        })
    }

    pub fn move_pointer(&self, to: Point) -> Result<()> {
        self.fake_input(MOTION_NOTIFY_EVENT, 0, to)
    }

    /// Makes an event through XTEST, with no check. `detail` is the key's code or the button's number.
    pub fn fake_input(&self, event: u8, detail: u8, at: Point) -> Result<()> {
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
