//! A connection to the X server, and the questions that every part asks of it.

use std::time::Duration;

use x11rb::connection::Connection;
use x11rb::errors::{ConnectionError, ReplyError, ReplyOrIdError};
use x11rb::protocol::Event;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt, EventMask,
    GrabMode, GrabStatus, MapState,
};
use x11rb::rust_connection::RustConnection;
use x11rb::{CURRENT_TIME, NONE};

use crate::error::{Error, Result, failed, refused};
use crate::gate::Permit;
use crate::model::{Rect, Window};

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        CLIPBOARD, WM_CHANGE_STATE, WM_PROTOCOLS, _GTK_FRAME_EXTENTS, _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST_STACKING,
        _NET_CLOSE_WINDOW, _NET_MOVERESIZE_WINDOW, _NET_RESTACK_WINDOW, _NET_SUPPORTED, _NET_WM_NAME, _NET_WM_PING,
        _NET_WM_STATE, _NET_WM_STATE_MODAL, _NET_WM_WINDOW_TYPE, _NET_WM_WINDOW_TYPE_DESKTOP, _NET_WM_WINDOW_TYPE_DOCK,
        _NET_WM_WINDOW_TYPE_COMBO, _NET_WM_WINDOW_TYPE_TOOLTIP, _MCPTEND_MENU,
    }
}

pub struct Display {
    pub x: RustConnection,
    pub root: u32,
    pub atoms: Atoms,
}

impl Display {
    pub fn open() -> Result<Self> {
        let (x, screen) =
            x11rb::connect(None).map_err(|error| failed!("There is no display: {error}."))?;
        let (root, atoms) = (x.setup().roots[screen].root, Atoms::new(&x)?.reply()?);
        Ok(Self { x, root, atoms })
    }

    /// The server's own knowledge of who made the window. `_NET_WM_PID` is whatever the window claims.
    pub fn pid(&self, window: u32) -> Result<Option<u32>> {
        let spec = ClientIdSpec {
            client: window,
            mask: ClientIdMask::LOCAL_CLIENT_PID,
        };
        Ok(self
            .x
            .res_query_client_ids(&[spec])?
            .reply()?
            .ids
            .first()
            .and_then(|id| id.value.first().copied()))
    }

    /// Ids are given out again, so the owner is asked for once more.
    pub fn owned(&self, permit: &Permit, window: &Window) -> Result<u32> {
        let id = window.id as u32;
        if self.pid(id)? == Some(permit.pid) {
            Ok(id)
        } else {
            Err(refused!("The window is no longer the app's."))
        }
    }

    pub fn numbers(&self, window: u32, property: Atom) -> Result<Vec<u32>> {
        let reply = self
            .x
            .get_property(false, window, property, AtomEnum::ANY, 0, 4096)?
            .reply()?;
        Ok(reply.value32().into_iter().flatten().collect())
    }

    pub fn active(&self) -> Result<Option<u32>> {
        Ok(self
            .numbers(self.root, self.atoms._NET_ACTIVE_WINDOW)?
            .first()
            .copied()
            .filter(|&it| it != NONE))
    }

    pub fn rect(&self, window: u32) -> Result<Rect> {
        let (size, origin) = (
            self.x.get_geometry(window)?,
            self.x.translate_coordinates(window, self.root, 0, 0)?,
        );
        let (size, origin) = (size.reply()?, origin.reply()?);
        Ok(Rect {
            x: origin.dst_x.into(),
            y: origin.dst_y.into(),
            width: size.width.into(),
            height: size.height.into(),
        })
    }

    /// The app's open menus and tooltips, the lowest first.
    pub fn popups(&self, pid: u32) -> Result<Vec<u32>> {
        let tops = self.x.query_tree(self.root)?.reply()?.children;
        let asked: Vec<_> = tops
            .iter()
            .map(|&top| self.x.get_window_attributes(top))
            .collect();
        let shown = tops.into_iter().zip(asked).filter_map(|(top, asked)| {
            let attributes = asked.ok()?.reply().ok()?;
            let is_drawn = attributes.class == x11rb::protocol::xproto::WindowClass::INPUT_OUTPUT;
            (is_drawn && attributes.override_redirect && attributes.map_state == MapState::VIEWABLE)
                .then_some(top)
        });
        let is_on_screen = |top| {
            self.rect(top)
                .is_ok_and(|rect| rect.area() > 1 && rect.x + rect.width > 0)
        };
        Ok(shown
            .filter(|&top| self.pid(top).is_ok_and(|owner| owner == Some(pid)) && is_on_screen(top))
            .collect())
    }

    pub fn has_type(&self, window: u32, types: &[Atom]) -> Result<bool> {
        Ok(self
            .numbers(window, self.atoms._NET_WM_WINDOW_TYPE)?
            .iter()
            .any(|own| types.contains(own)))
    }

    pub fn is_frameless(&self, window: u32) -> Result<bool> {
        Ok(self.x.query_tree(window)?.reply()?.parent == self.root)
    }

    /// Whether another client has grabbed it, which only a trial shows.
    pub fn is_pointer_held(&self) -> Result<bool> {
        let (x, mode) = (&self.x, GrabMode::ASYNC);
        let trial = x.grab_pointer(
            false,
            self.root,
            EventMask::NO_EVENT,
            mode,
            mode,
            NONE,
            NONE,
            CURRENT_TIME,
        )?;
        x.ungrab_pointer(CURRENT_TIME)?.check()?;
        Ok(trial.reply()?.status != GrabStatus::SUCCESS)
    }

    pub fn tell_manager(&self, window: u32, message: Atom, data: [u32; 5]) -> Result<()> {
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self
            .x
            .send_event(
                false,
                self.root,
                mask,
                ClientMessageEvent::new(32, window, message, data),
            )?
            .check()?)
    }

    /// Waits until the app has dealt with all the events that it has been sent. One that cannot say so gets a moment.
    pub fn catch_up(&self, permit: &Permit, window: u32) -> Result<()> {
        let (protocols, ping) = (self.atoms.WM_PROTOCOLS, self.atoms._NET_WM_PING);
        if !self
            .numbers(window, protocols)
            .unwrap_or_default()
            .contains(&ping)
        {
            return permit.sleep(Duration::from_millis(100));
        }
        // GTK answers under one of these masks, and Qt under the other.
        let listening = ChangeWindowAttributesAux::new()
            .event_mask(EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY);
        self.x.change_window_attributes(self.root, &listening)?;
        let token = self.x.generate_id()?;
        let message = ClientMessageEvent::new(32, window, protocols, [ping, token, window, 0, 0]);
        self.x
            .send_event(false, window, EventMask::NO_EVENT, message)?;
        let has_answered = permit.wait(Duration::from_secs(5), || {
            let is_gone = self.x.get_geometry(window)?.reply().is_err();
            let mut events = std::iter::from_fn(|| self.x.poll_for_event().ok().flatten());
            let is_answer =
                |event| matches!(event, Event::ClientMessage(it) if it.data.as_data32()[..2] == [ping, token]);
            Ok(is_gone || events.any(is_answer))
        });
        match has_answered {
            Ok(false) => Err(failed!(
                "The app does not answer. It may be busy or hung, and may yet take the input."
            )),
            // Input that makes the app quit has arrived.
            Err(Error::Failed(_)) if permit.backend.identity(permit.pid).is_none() => Ok(()),
            other => other.map(drop),
        }
    }
}

impl From<ReplyOrIdError> for Error {
    fn from(error: ReplyOrIdError) -> Self {
        match error {
            ReplyOrIdError::X11Error(error) => {
                failed!(
                    "The display refused a request ({:?}); the window may have closed.",
                    error.error_kind
                )
            }
            error => failed!("The display cannot be used: {error}."),
        }
    }
}

impl From<ReplyError> for Error {
    fn from(error: ReplyError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}

impl From<ConnectionError> for Error {
    fn from(error: ConnectionError) -> Self {
        ReplyOrIdError::from(error).into()
    }
}
