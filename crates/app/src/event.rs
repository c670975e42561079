//! All that wakes the resident.

use mcptend_ui::Action;
use tokio::sync::mpsc;

use crate::placement::Anchor;
use crate::repairing::Progress;
use crate::updating::Outcome;
use crate::windows::{Kind, Opening};

pub(crate) type Events = mpsc::UnboundedSender<Event>;

pub(crate) enum Event {
    /// By the shortcut, or by a click on the icon.
    Toggled(Option<Anchor>),
    Opened(Opening),
    NoTray,
    Theme {
        is_dark: bool,
    },
    Motion {
        is_reduced: bool,
    },
    Shortcut {
        is_held: bool,
    },
    Acted(Kind, Action),
    Closed(Kind),
    Repair(Progress),
    Update(Result<Outcome, mcptend_update::Error>),
    /// The desktop broker has something new to show.
    Broker,
    /// The apps that ran when the panel opened.
    Apps(mcptend_desktop::view::Overview),
    Notice(String),
    /// The monitor cannot run, until some file changes.
    MonitorFailed(mcptend_monitor::Error),
    Restart,
    Quit,
}
