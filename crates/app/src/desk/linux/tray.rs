//! The icon and its menu, as a StatusNotifierItem.

use ksni::menu::{CheckmarkItem, StandardItem};
use ksni::{Icon, MenuItem, OfflineReason, ToolTip};

use super::menu::{Choice, SECTIONS};
use crate::event::{Event, Events};
use crate::icon::{Badge, pixels};
use crate::icon_state::IconState;
use crate::placement::Anchor;

pub(super) struct TrayItem {
    events: Events,
    pub state: IconState,
}

impl TrayItem {
    pub fn new(events: Events) -> Self {
        Self {
            events,
            state: IconState::default(),
        }
    }

    fn menu_item(&self, choice: Choice) -> MenuItem<Self> {
        let label = choice.label().into();
        let activate = Box::new(move |tray: &mut Self| tray.events.send(choice.event()));
        match choice.is_checked(&self.state) {
            Some(checked) => MenuItem::from(CheckmarkItem {
                label,
                checked,
                activate,
                ..CheckmarkItem::default()
            }),
            None => MenuItem::from(StandardItem {
                label,
                activate,
                ..StandardItem::default()
            }),
        }
    }
}

impl ksni::Tray for TrayItem {
    fn id(&self) -> String {
        "mcptend".into()
    }

    fn title(&self) -> String {
        self.id()
    }

    fn activate(&mut self, x: i32, y: i32) {
        let click = Anchor {
            corner: [x as f32, y as f32],
            size: [0.0; 2],
        };
        self.events.send(Event::Toggled(Some(click)));
    }

    fn icon_pixmap(&self) -> Vec<Icon> {
        vec![icon(self.state.badge, 24), icon(self.state.badge, 48)]
    }

    fn tool_tip(&self) -> ToolTip {
        ToolTip {
            title: self.id(),
            description: self.state.tooltip.clone(),
            ..ToolTip::default()
        }
    }

    fn menu(&self) -> Vec<MenuItem<Self>> {
        let mut items = Vec::new();
        for section in SECTIONS {
            if !items.is_empty() {
                items.push(MenuItem::Separator);
            }
            items.extend(section.iter().map(|&choice| self.menu_item(choice)));
        }
        items
    }

    /// Returning `true` keeps the item waiting for a tray.
    fn watcher_offline(&self, _: OfflineReason) -> bool {
        self.events.send(Event::NoTray);
        true
    }
}

fn icon(badge: Badge, size: u8) -> Icon {
    let mut data = pixels(badge, size.into());
    // The tray wants ARGB.
    for rgba in data.chunks_exact_mut(4) {
        rgba.rotate_right(1);
    }
    Icon {
        width: size.into(),
        height: size.into(),
        data,
    }
}
