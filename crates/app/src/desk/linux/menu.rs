//! The icon's menu, which a tray and the extension for GNOME Shell both show.

use crate::event::Event;
use crate::icon_state::{Activity, IconState};
use crate::protocol::Opening;

#[derive(Clone, Copy)]
pub(super) enum Choice {
    Open,
    Settings,
    Pause(Activity),
    Quit,
}

/// A line parts each section from the next. It has "Open", since some trays show the menu on any click.
pub(super) const SECTIONS: [&[Choice]; 3] = [
    &[Choice::Open, Choice::Settings],
    &[
        Choice::Pause(Activity::Checks),
        Choice::Pause(Activity::DesktopControl),
    ],
    &[Choice::Quit],
];

impl Choice {
    pub fn labelled(label: &str) -> Option<Self> {
        let mut choices = SECTIONS.into_iter().flatten().copied();
        choices.find(|choice| choice.label() == label)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Settings => "Settings",
            Self::Pause(activity) => activity.menu_label(),
            Self::Quit => "Quit",
        }
    }

    /// `None` unless it is a switch.
    pub fn is_checked(self, state: &IconState) -> Option<bool> {
        match self {
            Self::Pause(activity) => Some(state.paused.contains(&activity)),
            _ => None,
        }
    }

    pub fn event(self) -> Event {
        match self {
            Self::Open => Event::Opened(Opening::default()),
            Self::Settings => Event::Opened(Opening {
                at_settings: true,
                ..Opening::default()
            }),
            Self::Pause(activity) => Event::TogglePause(activity),
            Self::Quit => Event::Quit,
        }
    }
}
