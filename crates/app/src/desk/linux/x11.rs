//! The shortcut, as an X11 key grab. The usual crate for shortcuts polls twenty times a second, which an idle app must
//! not.

use std::sync::Arc;

use x11rb::connection::Connection;
use x11rb::errors::{ConnectError, ReplyError};
use x11rb::protocol::xproto::{ConnectionExt, Grab, GrabMode, Keycode, ModMask};
use x11rb::rust_connection::RustConnection;

use crate::event::{Event, Events};

pub(super) struct X11 {
    connection: Arc<RustConnection>,
    screen: usize,
}

impl X11 {
    /// From now on, the shortcut and the end of the desktop arrive as events.
    pub fn connect(events: Events) -> Result<Self, ConnectError> {
        let (connection, screen) = RustConnection::connect(None)?;
        let connection = Arc::new(connection);
        let listener = Arc::clone(&connection);
        std::thread::spawn(move || {
            while let Ok(event) = listener.wait_for_event() {
                // The shortcut is the only key that this connection hears.
                if matches!(event, x11rb::protocol::Event::KeyPress(_)) {
                    events.send(Event::Toggled(None));
                }
            }
            events.send(Event::Quit);
        });
        Ok(Self { connection, screen })
    }

    /// Grabs or releases Ctrl+Alt+M. Returns whether it is now held.
    pub fn hold_shortcut(&self, is_wanted: bool) -> Result<bool, ReplyError> {
        let connection = &self.connection;
        let root = connection.setup().roots[self.screen].root;
        connection
            .ungrab_key(Grab::ANY, root, ModMask::ANY)?
            .check()?;
        if !is_wanted {
            return Ok(false);
        }
        let Some(key) = self.key_of('m')? else {
            return Ok(false);
        };

        // Caps Lock and Num Lock count as modifiers, so each of their states needs a grab.
        let caps_lock = ModMask::LOCK;
        let num_lock = ModMask::M2;
        for locks in [0_u16.into(), caps_lock, num_lock, caps_lock | num_lock] {
            let modifiers = ModMask::CONTROL | ModMask::M1 | locks;
            let mode = GrabMode::ASYNC;
            connection
                .grab_key(false, root, modifiers, key, mode, mode)?
                .check()?;
        }
        Ok(true)
    }

    /// The key that types this letter in the user's layout.
    fn key_of(&self, letter: char) -> Result<Option<Keycode>, ReplyError> {
        let setup = self.connection.setup();
        let count = setup.max_keycode - setup.min_keycode + 1;
        let mapping = self
            .connection
            .get_keyboard_mapping(setup.min_keycode, count)?
            .reply()?;
        let mut keys = mapping.keysyms.chunks(mapping.keysyms_per_keycode.into());
        let index = keys.position(|symbols| symbols.contains(&letter.into()));
        Ok(index.map(|index| setup.min_keycode + index as u8))
    }

    /// A compositor announces itself by owning a selection.
    pub fn has_compositor(&self) -> Result<bool, ReplyError> {
        let connection = &self.connection;
        let name = format!("_NET_WM_CM_S{}", self.screen);
        let selection = connection.intern_atom(false, name.as_bytes())?.reply()?;
        let reply = connection.get_selection_owner(selection.atom)?.reply()?;
        Ok(reply.owner != x11rb::NONE)
    }
}
