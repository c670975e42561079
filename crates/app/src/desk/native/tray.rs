//! The icon, its menu and the shortcut. They live on the main thread. Type-checked, not run.

use std::sync::Arc;

use global_hotkey::hotkey::{Code, HotKey};
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use tray_icon::menu::{Menu, MenuEvent, MenuItem};
use tray_icon::{MouseButton, TrayIcon, TrayIconEvent};

use super::{Current, Gesture, Order, System, order};
use crate::event::Event;
use crate::icon::{Badge, picture, pixels};
use crate::placement::Anchor;
use crate::protocol::Opening;

const MENU: [(&str, Gesture); 3] = [
    ("Open", Gesture::Open),
    ("Settings", Gesture::Settings),
    ("Quit", Gesture::Quit),
];

pub(super) struct Tray {
    icon: TrayIcon,
    shortcuts: Option<GlobalHotKeyManager>,
}

impl Tray {
    pub fn new() -> anyhow::Result<Self> {
        // The handlers run inside the icon's own calls, so they leave all else to the event loop.
        let relay = |gesture| order(Order::Relay(gesture));
        MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
            for (label, gesture) in MENU {
                if event.id.0 == label {
                    relay(gesture);
                }
            }
        })));
        TrayIconEvent::set_event_handler(Some(move |event| {
            if let TrayIconEvent::Click {
                button: MouseButton::Left,
                button_state: Current::CLICK,
                ..
            } = event
            {
                relay(Gesture::Toggle);
            }
        }));
        GlobalHotKeyEvent::set_event_handler(Some(move |event: GlobalHotKeyEvent| {
            if event.state == HotKeyState::Pressed {
                relay(Gesture::Toggle);
            }
        }));
        Ok(Self {
            icon: icon(Badge::None, "mcptend")?,
            shortcuts: GlobalHotKeyManager::new().ok(),
        })
    }

    /// Windows refuses a change while there is no taskbar, as at login. A new icon waits for one.
    pub fn show(&mut self, badge: Badge, tooltip: &str) {
        let tooltip = format!("mcptend: {tooltip}");
        let is_refused = Current::paint(&self.icon, badge).is_err()
            || self.icon.set_tooltip(Some(&tooltip)).is_err();
        if is_refused && let Ok(new) = icon(badge, &tooltip) {
            self.icon = new;
        }
    }

    /// Returns whether it now works.
    pub fn hold_shortcut(&self, is_wanted: bool) -> bool {
        // Windows allows ids up to 0xBFFF, which the usual one exceeds.
        let keys = HotKey {
            id: 1,
            ..HotKey::new(Some(Current::SHORTCUT), Code::KeyM)
        };
        self.shortcuts.as_ref().is_some_and(|shortcuts| {
            let _ = shortcuts.unregister(keys);
            is_wanted && shortcuts.register(keys).is_ok()
        })
    }

    pub fn meaning(&self, gesture: Gesture) -> Event {
        let unit = Current::pixels_per_unit(&self.icon);
        let anchor = self.icon.rect().map(|rect| Anchor {
            corner: <[f32; 2]>::from(rect.position).map(|pixels| pixels / unit),
            size: <[f32; 2]>::from(rect.size).map(|pixels| pixels / unit),
        });
        match gesture {
            Gesture::Toggle => Event::Toggled(anchor),
            Gesture::Open => Event::Opened(Opening {
                anchor,
                ..Opening::default()
            }),
            Gesture::Settings => Event::Opened(Opening {
                anchor,
                at_settings: true,
                ..Opening::default()
            }),
            Gesture::Quit => Event::Quit,
        }
    }
}

fn icon(badge: Badge, tooltip: &str) -> anyhow::Result<TrayIcon> {
    let menu = Menu::new();
    for (label, _) in MENU {
        menu.append(&MenuItem::with_id(label, label, true, None))?;
    }
    let builder = TrayIcon::builder()
        .with_menu(Box::new(menu))
        .with_menu_on_left_click(false);
    Ok(builder
        .with_icon(picture(badge, pixels, Current::ICON_SIZE)?)
        .with_tooltip(tooltip)
        .build()?)
}
