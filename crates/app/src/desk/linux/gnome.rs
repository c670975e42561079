//! What GNOME leaves to an extension of its Shell: an icon in the top bar with its menu, the shortcut, and placing a window.

use std::cell::RefCell;
use std::io::Cursor;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use image::{ImageFormat, RgbaImage};
use mcptend_desktop::gnome::{Link, extension};
use mcptend_monitor::Watcher;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::menu::{Choice, SECTIONS};
use crate::event::{Event, Events};
use crate::icon::{Badge, pixels};
use crate::icon_state::IconState;
use crate::placement::Anchor;

/// In pixels. The Shell scales it down to fit.
const ICON_SIZE: u32 = 48;
/// The extension's socket is there a moment before it listens.
const LISTEN_DELAY: Duration = Duration::from_millis(100);

/// The icon and the shortcut, as the extension shows and holds them.
pub(super) struct Indicator {
    events: Events,
    /// `None` while the extension does not run.
    link: Option<Link>,
    state: IconState,
    wants_shortcut: bool,
}

/// What the extension writes to an indicator.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    /// Whether the shortcut is held.
    Ok(bool),
    Event(Use),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Use {
    Shortcut,
    Click(Anchor),
    /// The label of an item in the menu.
    Choice(String),
}

impl Indicator {
    /// The Shell stops its extensions while the screen is locked, so this joins again whenever the socket is new.
    pub fn start(socket: PathBuf, events: Events) -> Rc<RefCell<Self>> {
        if let Err(error) = std::env::current_exe().and_then(|own| extension::refresh(&own)) {
            tracing::warn!("the extension for GNOME Shell cannot be updated: {error}");
        }
        let indicator = Rc::new(RefCell::new(Self {
            events,
            link: None,
            state: IconState::default(),
            wants_shortcut: false,
        }));
        let joining = Rc::clone(&indicator);
        tokio::task::spawn_local(async move {
            let mut watcher = Watcher::default();
            let _ = watcher.follow([socket.clone()].into(), &socket);
            loop {
                joining.borrow_mut().join();
                watcher.changes.notified().await;
                tokio::time::sleep(LISTEN_DELAY).await;
            }
        });
        indicator
    }

    pub fn show(&mut self, state: IconState) {
        self.state = state;
        self.update();
    }

    pub fn hold_shortcut(&mut self, is_wanted: bool) {
        self.wants_shortcut = is_wanted;
        self.update();
    }

    fn join(&mut self) {
        self.update();
        if self.link.is_some() {
            return;
        }
        let Ok(link) = Link::connect() else { return };
        let Ok(listener) = link.listener() else {
            return;
        };
        let events = self.events.clone();
        std::thread::spawn(move || relay(listener, &events));
        self.link = Some(link);
        self.update();
    }

    fn update(&mut self) {
        let Some(link) = &self.link else { return };
        let state = &self.state;
        let item = |choice: &Choice| json!({"label": choice.label(), "isChecked": choice.is_checked(state)});
        let look = json!({
            "icon": icon(state.badge),
            "tooltip": state.tooltip,
            "menu": SECTIONS.map(|section| Vec::from_iter(section.iter().map(item))),
            "wantsShortcut": self.wants_shortcut,
        });
        if link.tell("indicate", look).is_err() {
            self.link = None;
        }
    }
}

/// Ends when the extension stops, or turns this program down.
fn relay(mut link: Link, events: &Events) {
    while let Ok(message) = link.receive() {
        events.send(match message {
            Message::Ok(is_held) => Event::Shortcut { is_held },
            Message::Event(Use::Shortcut) => Event::Toggled(None),
            Message::Event(Use::Click(icon)) => Event::Toggled(Some(icon)),
            Message::Event(Use::Choice(label)) => match Choice::labelled(&label) {
                Some(choice) => choice.event(),
                None => continue,
            },
        });
    }
    events.send(Event::Shortcut { is_held: false });
}

/// A PNG in base 64.
fn icon(badge: Badge) -> Option<String> {
    let picture = RgbaImage::from_raw(ICON_SIZE, ICON_SIZE, pixels(badge, ICON_SIZE as usize))?;
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png).ok()?;
    Some(BASE64.encode(png.into_inner()))
}

/// In a window's process, has the window raised and given the focus. Without the extension, it does nothing.
pub(super) fn bring_forward(stays_on_top: bool, under: Option<Anchor>) {
    let middle = |icon: Anchor| [0, 1].map(|axis| icon.corner[axis] + icon.size[axis] / 2.0);
    if let Ok(mut link) = Link::connect() {
        let _ = link.call::<IgnoredAny>(
            "place",
            json!({"staysOnTop": stays_on_top, "under": under.map(middle)}),
        );
    }
}
