//! Decides which top-level windows are an app's, and where their pixels lie.

use image::RgbImage;
use image::imageops::{self, FilterType};

use crate::backend::shared::identity::is_among;
use crate::backend::shared::picture;
use crate::model::Rect;

/// The classes of Explorer's folder windows, progress windows, dialogs and menus. It also draws the
/// taskbar with our icon in it, the desktop and the task switcher, which are left out.
const EXPLORER_WINDOWS: &str = "cabinetwclass operationstatuswindow #32770 #32768";
/// Shadows, tips, and the stand-in for a window that hangs.
const DECORATIONS: &str = "sysshadow tooltips_class32 ghost";
/// Windows of these classes read the system's input queue, and nothing that is posted to them.
const XAML_WINDOWS: &str =
    "applicationframewindow windows.ui.* microsoft.ui.* inputsitewindowclass";
/// The class of the frame that the system puts around a Store app.
pub const FRAME: &str = "ApplicationFrameWindow";

/// Any top-level window, which may also be a shadow, a tip or the taskbar.
#[derive(Clone, Copy, Default)]
pub struct Surface<'a> {
    pub class: &'a str,
    pub program: &'a str,
    pub has_title: bool,
    pub has_area: bool,
    /// Clicks pass through it.
    pub is_clear: bool,
    /// It is on another desktop, or a Store app's that is suspended or not in its frame.
    pub is_cloaked: bool,
}

impl Surface<'_> {
    /// Whether it is what a person would call a window.
    pub fn is_window(self) -> bool {
        let is_part_of_desktop =
            is_among(self.program, "explorer") && !is_among(self.class, EXPLORER_WINDOWS);
        let is_dormant =
            self.is_cloaked && (!self.has_title || self.class == "Windows.UI.Core.CoreWindow");
        self.has_area
            && !self.is_clear
            && !is_part_of_desktop
            && !is_dormant
            && !is_among(self.class, DECORATIONS)
    }
}

/// Whether a window of this class acts on input that is posted to it.
pub fn takes_messages(class: &str) -> bool {
    !is_among(class, XAML_WINDOWS)
}

/// The outer rectangle to ask for, so that the part that shows comes to be `wanted`. A frame has
/// unseen edges, which are the difference between its present `shown` and `outer`.
pub fn outer_for(wanted: Rect, shown: Rect, outer: Rect) -> Rect {
    let shifted =
        |wanted: i32, shown: i32, outer: i32| wanted.saturating_add(outer.saturating_sub(shown));
    Rect {
        x: shifted(wanted.x, shown.x, outer.x),
        y: shifted(wanted.y, shown.y, outer.y),
        width: shifted(wanted.width, shown.width, outer.width),
        height: shifted(wanted.height, shown.height, outer.height),
    }
}

/// Pastes what a window has drawn into `picture`, which shows the part `canvas` of the screen.
///
/// `outer` is where the window is in real pixels. That is larger than its drawing if the system
/// stretches it for the display.
pub fn paste(picture: &mut RgbImage, canvas: Rect, mut drawing: RgbImage, outer: Rect) {
    let Ok((width, height)) = picture::size(outer) else {
        return;
    };
    if drawing.dimensions() != (width, height) {
        drawing = imageops::resize(&drawing, width, height, FilterType::Triangle);
    }
    let x = i64::from(outer.x) - i64::from(canvas.x);
    let y = i64::from(outer.y) - i64::from(canvas.y);
    imageops::replace(picture, &drawing, x, y);
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn the_taskbar_and_dormant_windows_are_nobodys() {
        let usual = Surface {
            class: "CabinetWClass",
            program: "Explorer",
            has_title: true,
            has_area: true,
            ..Surface::default()
        };
        let on_another_desktop = Surface {
            is_cloaked: true,
            ..usual
        };
        let taskbar = Surface {
            class: "Shell_TrayWnd",
            ..usual
        };
        let suspended = Surface {
            class: "Windows.UI.Core.CoreWindow",
            program: "Calculator",
            is_cloaked: true,
            ..usual
        };
        assert!(usual.is_window());
        assert!(on_another_desktop.is_window());
        assert!(!taskbar.is_window());
        assert!(!suspended.is_window());

        assert!(takes_messages("RichEditD2DPT"));
        assert!(!takes_messages(
            "Microsoft.UI.Content.DesktopChildSiteBridge"
        ));
    }

    const SHOWN: Rect = Rect {
        x: -93,
        y: 100,
        width: 186,
        height: 93,
    };
    const OUTER: Rect = Rect {
        x: -100,
        y: 100,
        width: 200,
        height: 100,
    };

    #[test]
    fn a_window_is_placed_by_the_part_that_shows() {
        let wanted = Rect {
            x: 0,
            y: 0,
            width: 500,
            height: 400,
        };
        assert_eq!(
            outer_for(wanted, SHOWN, OUTER),
            Rect {
                x: -7,
                y: 0,
                width: 514,
                height: 407
            }
        );
    }

    #[test]
    fn a_stretched_window_is_pictured_as_it_shows() {
        let half_white = RgbImage::from_fn(100, 50, |x, _| Rgb([if x < 50 { 0 } else { 255 }; 3]));
        let mut picture = RgbImage::new(186, 93);
        paste(&mut picture, SHOWN, half_white, OUTER);
        assert_eq!(
            [90, 96, 185].map(|x| picture.get_pixel(x, 92)[0]),
            [0, 255, 255]
        );
    }
}
