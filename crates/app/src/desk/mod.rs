//! All that the app needs from the desktop besides windows.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod portable;

#[cfg(target_os = "linux")]
pub(crate) use linux::Linux as Current;
#[cfg(not(target_os = "linux"))]
pub(crate) use portable::Portable as Current;

use crate::icon::Badge;
use crate::resident::Events;

pub(crate) trait Desktop: Sized {
    /// Puts the icon in the tray. Clicks, the shortcut and the theme arrive as events, as does the lack of a tray.
    async fn join(events: Events) -> Self;

    async fn show(&self, badge: Badge, tooltip: String);

    /// Returns whether the shortcut now works.
    fn hold_shortcut(&self, is_wanted: bool) -> bool;

    /// Whether a window can be see-through.
    fn is_composited(&self) -> bool;
}
