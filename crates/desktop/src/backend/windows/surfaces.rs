//! Which top-level windows are an app's, and how their pixels lie.

use image::{RgbImage, imageops};

use crate::backend::shared::identity::is_among;
use crate::backend::shared::picture;
use crate::model::Rect;

/// Explorer also draws the taskbar with our icon in it, the desktop and the task switcher.
const OF_EXPLORER: &str = "cabinetwclass operationstatuswindow #32770 #32768";
const DECORATIONS: &str = "sysshadow tooltips_class32 ghost";
/// These read the system's input queue, and nothing that is posted to them.
const XAML: &str = "applicationframewindow windows.ui.* microsoft.ui.* inputsitewindowclass";
pub const FRAME: &str = "ApplicationFrameWindow";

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
    pub fn is_window(self) -> bool {
        let is_furniture = is_among(self.program, "explorer") && !is_among(self.class, OF_EXPLORER);
        let is_dormant =
            self.is_cloaked && (!self.has_title || self.class == "Windows.UI.Core.CoreWindow");
        self.has_area
            && !self.is_clear
            && !is_furniture
            && !is_dormant
            && !is_among(self.class, DECORATIONS)
    }
}

pub fn takes_messages(class: &str) -> bool {
    !is_among(class, XAML)
}

/// The outer rectangle to ask for, so that the part that shows comes to be `wanted`. A frame has unseen edges.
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

/// Lays what a window has drawn onto the picture of `canvas`. `outer` is where the window is in real pixels, which is
/// larger than its drawing if the system stretches it for the display.
pub fn lay(picture: &mut RgbImage, canvas: Rect, drawing: RgbImage, outer: Rect) {
    let Ok((width, height)) = picture::size(outer) else {
        return;
    };
    let drawing = match drawing.dimensions() == (width, height) {
        true => drawing,
        false => imageops::resize(&drawing, width, height, imageops::FilterType::Triangle),
    };
    let (x, y) = (
        i64::from(outer.x) - i64::from(canvas.x),
        i64::from(outer.y) - i64::from(canvas.y),
    );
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
        assert!(
            usual.is_window()
                && Surface {
                    is_cloaked: true,
                    ..usual
                }
                .is_window()
        );
        assert!(
            !Surface {
                class: "Shell_TrayWnd",
                ..usual
            }
            .is_window()
        );
        assert!(
            !Surface {
                class: "Windows.UI.Core.CoreWindow",
                program: "Calculator",
                is_cloaked: true,
                ..usual
            }
            .is_window()
        );
        assert!(
            takes_messages("RichEditD2DPT")
                && !takes_messages("Microsoft.UI.Content.DesktopChildSiteBridge")
        );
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
        lay(&mut picture, SHOWN, half_white, OUTER);
        assert_eq!(
            [90, 96, 185].map(|x| picture.get_pixel(x, 92)[0]),
            [0, 255, 255]
        );
    }
}
