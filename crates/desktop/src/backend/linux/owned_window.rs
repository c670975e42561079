//! What each kind of display says about a window.

use crate::model::Window;

/// A window with the process that the display itself says made it.
pub struct OwnedWindow {
    pub pid: u32,
    pub window: Window,
    /// Whether it is a panel, or the desktop's background.
    pub is_part_of_desktop: bool,
}
