//! The tray is a StatusNotifierItem, the theme comes from the settings portal, and the shortcut is an X11 key grab.
//! The usual crate for shortcuts polls twenty times a second, which an idle app must not.

use std::sync::Arc;

use futures_util::StreamExt;
use ksni::menu::StandardItem;
use ksni::{Handle, MenuItem, OfflineReason, ToolTip, TrayMethods};
use tokio::sync::watch;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, Grab, GrabMode, ModMask};
use x11rb::rust_connection::RustConnection;
use zbus::zvariant::OwnedValue;

use super::Desktop;
use crate::event::{Event, Events};
use crate::icon::{Badge, pixels};
use crate::placement::Anchor;
use crate::windows::Opening;

const APPEARANCE: &str = "org.freedesktop.appearance";

pub(crate) struct Linux {
    events: Events,
    tray: Option<Handle<Item>>,
    /// `None` under Wayland, where a grab would see only the keys of X11 programs.
    x11: Option<(Arc<RustConnection>, usize)>,
}

struct Item {
    events: Events,
    badge: Badge,
    tooltip: String,
}

impl Desktop for Linux {
    async fn join(events: Events) -> Self {
        let item = Item {
            events: events.clone(),
            badge: Badge::None,
            tooltip: String::new(),
        };
        // At login the tray may come after us.
        let tray = item
            .assume_sni_available(true)
            .spawn()
            .await
            .inspect_err(|_| drop(events.send(Event::NoTray)))
            .ok();
        tokio::task::spawn_local(follow_appearance(events.clone()));
        let x11 = RustConnection::connect(None)
            .ok()
            .filter(|_| std::env::var_os("WAYLAND_DISPLAY").is_none());
        let x11 = x11.map(|(connection, screen)| (Arc::new(connection), screen));
        if let Some((connection, _)) = x11.clone() {
            let events = events.clone();
            std::thread::spawn(move || {
                while let Ok(event) = connection.wait_for_event() {
                    if matches!(event, x11rb::protocol::Event::KeyPress(_)) {
                        let _ = events.send(Event::Toggled(None));
                    }
                }
                // The desktop has ended.
                let _ = events.send(Event::Quit);
            });
        }
        Self { events, tray, x11 }
    }

    async fn show(&self, badge: Badge, tooltip: String) {
        if let Some(tray) = &self.tray {
            tray.update(|item| (item.badge, item.tooltip) = (badge, tooltip))
                .await;
        }
    }

    fn hold_shortcut(&self, is_wanted: bool) {
        let held = || {
            let (connection, screen) = self.x11.as_ref()?;
            let (setup, root) = (connection.setup(), connection.setup().roots[*screen].root);
            connection
                .ungrab_key(Grab::ANY, root, ModMask::ANY)
                .ok()?
                .check()
                .ok()
                .filter(|()| is_wanted)?;
            let keys = setup.max_keycode - setup.min_keycode + 1;
            let map = connection
                .get_keyboard_mapping(setup.min_keycode, keys)
                .ok()?
                .reply()
                .ok()?;
            let index = map
                .keysyms
                .iter()
                .position(|symbol| *symbol == u32::from('m'))?;
            let key = setup.min_keycode + (index / usize::from(map.keysyms_per_keycode)) as u8;
            // Caps Lock and Num Lock count as modifiers.
            [
                0_u16.into(),
                ModMask::LOCK,
                ModMask::M2,
                ModMask::LOCK | ModMask::M2,
            ]
            .into_iter()
            .try_for_each(|locks| {
                let modifiers = ModMask::CONTROL | ModMask::M1 | locks;
                connection
                    .grab_key(
                        false,
                        root,
                        modifiers,
                        key,
                        GrabMode::ASYNC,
                        GrabMode::ASYNC,
                    )
                    .ok()?
                    .check()
                    .ok()
            })
        };
        let _ = self.events.send(Event::Shortcut {
            is_held: held().is_some(),
        });
    }

    fn is_composited(&self) -> bool {
        self.x11.as_ref().is_none_or(|(connection, screen)| {
            let owner = || {
                let selection = connection
                    .intern_atom(false, format!("_NET_WM_CM_S{screen}").as_bytes())
                    .ok()?
                    .reply()
                    .ok()?;
                Some(
                    connection
                        .get_selection_owner(selection.atom)
                        .ok()?
                        .reply()
                        .ok()?
                        .owner,
                )
            };
            owner().is_some_and(|owner| owner != x11rb::NONE)
        })
    }
}

impl Drop for Linux {
    /// ksni panics when its handle and the bus are both gone, unless it was told to stop.
    fn drop(&mut self) {
        drop(self.tray.as_ref().map(Handle::shutdown));
    }
}

async fn follow_appearance(events: Events) -> zbus::Result<()> {
    let (bus, name) = (
        zbus::Connection::session().await?,
        "org.freedesktop.portal.Desktop",
    );
    let portal = zbus::Proxy::new(
        &bus,
        name,
        "/org/freedesktop/portal/desktop",
        "org.freedesktop.portal.Settings",
    )
    .await?;
    // Unread signals would hold up the replies, so another task drains them.
    let (mut signals, (changed, mut changes)) = (
        portal.receive_signal("SettingChanged").await?,
        watch::channel(()),
    );
    tokio::task::spawn_local(async move {
        while signals.next().await.is_some() && changed.send(()).is_ok() {}
    });
    // A portal answers with an error for a key that it does not know.
    let read = async |namespace: &str, key: &str| {
        portal
            .call::<_, _, OwnedValue>("Read", &(namespace, key))
            .await
            .ok()
    };
    let is_on = async |key| {
        read(APPEARANCE, key)
            .await
            .is_some_and(|value| value.downcast_ref::<u32>() == Ok(1))
    };
    loop {
        let _ = events.send(Event::Theme {
            is_dark: is_on("color-scheme").await,
        });
        // Before the portal had a key for this, GNOME had its own.
        let animates = read("org.gnome.desktop.interface", "enable-animations").await;
        let is_still = animates.is_some_and(|value| value.downcast_ref::<bool>() == Ok(false));
        let _ = events.send(Event::Motion {
            is_reduced: is_still || is_on("reduced-motion").await,
        });
        if changes.changed().await.is_err() {
            return Ok(());
        }
    }
}

impl ksni::Tray for Item {
    fn id(&self) -> String {
        "mcptend".into()
    }

    fn title(&self) -> String {
        self.id()
    }

    fn activate(&mut self, x: i32, y: i32) {
        let _ = self.events.send(Event::Toggled(Some(Anchor {
            corner: [x as f32, y as f32],
            size: [0.0; 2],
        })));
    }

    fn icon_pixmap(&self) -> Vec<ksni::Icon> {
        let icon = |size: u8| {
            let mut data = pixels(self.badge, size.into());
            data.chunks_exact_mut(4)
                .for_each(|rgba| rgba.rotate_right(1));
            ksni::Icon {
                width: size.into(),
                height: size.into(),
                data,
            }
        };
        [24, 48].map(icon).into()
    }

    fn tool_tip(&self) -> ToolTip {
        ToolTip {
            title: self.id(),
            description: self.tooltip.clone(),
            ..ToolTip::default()
        }
    }

    fn menu(&self) -> Vec<MenuItem<Self>> {
        let item = |label: &str, event: fn() -> Event| {
            let activate = Box::new(move |item: &mut Self| drop(item.events.send(event())));
            StandardItem {
                label: label.into(),
                activate,
                ..StandardItem::default()
            }
            .into()
        };
        vec![
            // Some trays show the menu on any click.
            item("Open", || Event::Opened(Opening::default())),
            item("Settings", || {
                Event::Opened(Opening {
                    at_settings: true,
                    ..Opening::default()
                })
            }),
            item("Quit", || Event::Quit),
        ]
    }

    fn watcher_offline(&self, _: OfflineReason) -> bool {
        let _ = self.events.send(Event::NoTray);
        true
    }
}
