//! For systems with no back end of their own: there is no tray, so the panel is a window. It has not been run.

use super::Desktop;
use crate::icon::Badge;
use crate::resident::{Event, Events};

pub(crate) struct Portable;

impl Desktop for Portable {
    async fn join(events: Events) -> Self {
        let _ = events.send(Event::NoTray);
        Self
    }

    async fn show(&self, _: Badge, _: String) {}

    fn hold_shortcut(&self, _: bool) -> bool {
        false
    }

    fn is_composited(&self) -> bool {
        true
    }
}
