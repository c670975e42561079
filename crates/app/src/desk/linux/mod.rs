//! The Linux desktop. The tray is a StatusNotifierItem, the theme comes from the settings portal, and the shortcut is
//! an X11 key grab. On GNOME, mcptend's extension stands in for the tray and the grab.

mod appearance;
mod gnome;
mod menu;
mod tray;
mod x11;

use std::cell::RefCell;
use std::rc::Rc;

use ksni::{Handle, TrayMethods};
use mcptend_desktop::gnome::{extension, session_socket};

use self::gnome::Indicator;
use self::tray::TrayItem;
use self::x11::X11;
use super::Desktop;
use crate::event::{Event, Events};
use crate::icon_state::IconState;
use crate::placement::Anchor;

pub(crate) struct Linux {
    events: Events,
    tray: Option<Handle<TrayItem>>,
    /// `None` under Wayland, where a grab would see only the keys of X11 programs.
    x11: Option<X11>,
    gnome: Option<Rc<RefCell<Indicator>>>,
}

impl Desktop for Linux {
    async fn join(events: Events) -> Self {
        // At login the tray may come after us.
        let item = TrayItem::new(events.clone()).assume_sni_available(true);
        let tray = item.spawn().await.ok();
        if tray.is_none() {
            events.send(Event::NoTray);
        }
        tokio::task::spawn_local(appearance::follow(events.clone()));

        let x11 = if std::env::var_os("WAYLAND_DISPLAY").is_some() {
            None
        } else {
            X11::connect(events.clone()).ok()
        };
        let gnome = session_socket().map(|socket| Indicator::start(socket, events.clone()));
        Self {
            events,
            tray,
            x11,
            gnome,
        }
    }

    async fn show(&self, icon: IconState) {
        if let Some(gnome) = &self.gnome {
            gnome.borrow_mut().show(icon.clone());
        }
        if let Some(tray) = &self.tray {
            tray.update(|item| item.state = icon).await;
        }
    }

    fn hold_shortcut(&self, is_wanted: bool) {
        if let Some(gnome) = &self.gnome {
            gnome.borrow_mut().hold_shortcut(is_wanted);
            return;
        }
        let is_held = match &self.x11 {
            Some(x11) => x11.hold_shortcut(is_wanted).unwrap_or(false),
            None => false,
        };
        self.events.send(Event::Shortcut { is_held });
    }

    fn is_composited(&self) -> bool {
        match &self.x11 {
            Some(x11) => x11.has_compositor().unwrap_or(false),
            None => true,
        }
    }

    fn keep_on_top(under: Option<Anchor>) {
        gnome::bring_forward(true, under);
    }

    fn raise(_: &eframe::Frame) {
        gnome::bring_forward(false, None);
    }

    fn set_extension(is_wanted: bool) -> anyhow::Result<String> {
        if !is_wanted {
            extension::remove()?;
            return Ok("mcptend's extension for GNOME Shell is removed.".into());
        }
        extension::install(&std::env::current_exe()?)?;
        Ok(format!(
            "Installed mcptend's extension for GNOME Shell in {}.\n\
            Log out and in, since the Shell finds a new extension only then.",
            extension::folder()?.display()
        ))
    }
}

impl Drop for Linux {
    /// ksni panics when its handle and the bus are both gone, unless it was told to stop.
    fn drop(&mut self) {
        if let Some(tray) = &self.tray {
            drop(tray.shutdown());
        }
    }
}
