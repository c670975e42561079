//! The Linux desktop. The tray is a StatusNotifierItem, the theme comes from the settings portal, and the shortcut is
//! an X11 key grab.

mod appearance;
mod tray;
mod x11;

use ksni::{Handle, TrayMethods};

use self::tray::TrayItem;
use self::x11::X11;
use super::Desktop;
use crate::event::{Event, Events};
use crate::icon::Badge;

pub(crate) struct Linux {
    events: Events,
    tray: Option<Handle<TrayItem>>,
    /// `None` under Wayland, where a grab would see only the keys of X11 programs.
    x11: Option<X11>,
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
        Self { events, tray, x11 }
    }

    async fn show(&self, badge: Badge, tooltip: String) {
        if let Some(tray) = &self.tray {
            tray.update(|item| item.show(badge, tooltip)).await;
        }
    }

    fn hold_shortcut(&self, is_wanted: bool) {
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
}

impl Drop for Linux {
    /// ksni panics when its handle and the bus are both gone, unless it was told to stop.
    fn drop(&mut self) {
        if let Some(tray) = &self.tray {
            drop(tray.shutdown());
        }
    }
}
