//! Where the panel goes for an icon on any edge of any screen.
//!
//! All is in the units in which the system lays out its screens: points on macOS, and pixels elsewhere.

use eframe::egui::{Pos2, Rect, Vec2};
use mcptend_launch::Platform;
use mcptend_ui::PANEL_SIZE;
use serde::{Deserialize, Serialize};
use winit::dpi::{LogicalPosition, PhysicalPosition, Position};

/// In points, between the panel and the icon or the screen's edge.
const GAP: f32 = 8.0;
/// In points. A tray that tells only where it was clicked is taken to have an icon of this size there.
const USUAL_ICON: f32 = 32.0;

/// The tray's icon, or with no size a click on it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Anchor {
    pub corner: [f32; 2],
    pub size: [f32; 2],
}

#[derive(Clone, Copy)]
pub(crate) struct Screen {
    area: Rect,
    units_per_point: f32,
}

impl Screen {
    /// From winit's pixels. On macOS it multiplies each screen by its own scale, which makes them overlap.
    pub fn new(corner: [f32; 2], size: [f32; 2], scale: f64, platform: Platform) -> Self {
        let area = Rect::from_min_size(corner.into(), size.into());
        let scale = scale as f32;
        match platform {
            Platform::Macos => Self {
                area: area / scale,
                units_per_point: 1.0,
            },
            _ => Self {
                area,
                units_per_point: scale,
            },
        }
    }
}

/// The panel's top left corner, on the side of the icon that faces the middle of its screen.
pub(crate) fn beside(anchor: Anchor, screens: &[Screen]) -> Option<Pos2> {
    let mut icon = Rect::from_min_size(anchor.corner.into(), anchor.size.into());
    let middle = icon.center();
    let distance = |screen: &Screen| screen.area.distance_to_pos(middle);
    let screen = screens
        .iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    let unit = screen.units_per_point;
    if !icon.is_positive() {
        icon = Rect::from_center_size(middle, Vec2::splat(USUAL_ICON * unit));
    }

    let size = Vec2::from(PANEL_SIZE) * unit;
    let around = icon.expand(GAP * unit);
    let from_centre = middle - screen.area.center();
    let to_edge = screen.area.size() / 2.0 - from_centre.abs();
    // In a corner, a bar along the top or bottom is the likelier.
    let is_at_a_side = 2.0 * to_edge.x < to_edge.y;

    let mut corner = middle - size / 2.0;
    if is_at_a_side && from_centre.x < 0.0 {
        corner.x = around.right();
    } else if is_at_a_side {
        corner.x = around.left() - size.x;
    } else if from_centre.y < 0.0 {
        corner.y = around.bottom();
    } else {
        corner.y = around.top() - size.y;
    }
    let room = screen.area.shrink(GAP * unit);
    Some(corner.min(room.max - size).max(room.min))
}

pub(crate) fn position(corner: Pos2, platform: Platform) -> Position {
    match platform {
        Platform::Macos => LogicalPosition::new(corner.x, corner.y).into(),
        _ => PhysicalPosition::new(corner.x, corner.y).into(),
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::Pos2;
    use mcptend_launch::Platform;
    use winit::dpi::Position;

    use super::{Anchor, Screen, beside, position};

    fn place(screens: &[Screen], [x, y, width, height]: [i16; 4]) -> [i16; 2] {
        let anchor = Anchor {
            corner: [x, y].map(f32::from),
            size: [width, height].map(f32::from),
        };
        <[f32; 2]>::from(beside(anchor, screens).unwrap()).map(|unit| unit as i16)
    }

    fn screen(platform: Platform, [x, y, width, height]: [i16; 4], scale: f64) -> Screen {
        Screen::new(
            [x, y].map(f32::from),
            [width, height].map(f32::from),
            scale,
            platform,
        )
    }

    #[test]
    fn the_panel_faces_inward_from_each_edge_and_stays_on_the_screen() {
        let screens = [screen(Platform::Linux, [0, 0, 1600, 1000], 1.0)];
        for (icon, corner) in [
            ([800, 12, 0, 0], [610, 36]),
            ([1590, 12, 0, 0], [1212, 36]),
            ([1400, 952, 32, 48], [1212, 384]),
            ([0, 484, 48, 32], [56, 220]),
            ([1552, 860, 48, 32], [1164, 432]),
            // In the box of icons that do not fit the taskbar, and in a taskbar that has slid away.
            ([1300, 880, 40, 40], [1130, 312]),
            ([1300, 1000, 32, 48], [1126, 432]),
        ] {
            assert_eq!(place(&screens, icon), corner, "{icon:?}");
        }
    }

    #[test]
    fn on_windows_each_screen_has_its_own_size_and_scale() {
        let screens = [
            ([0, 0, 1920, 1080], 1.0),
            ([-3840, -500, 3840, 2160], 2.0),
            ([1920, 0, 300, 400], 1.0),
        ];
        let screens = screens.map(|(area, scale)| screen(Platform::Windows, area, scale));
        assert_eq!(place(&screens, [1880, 1032, 32, 48]), [1532, 464]);
        assert_eq!(place(&screens, [-300, 1564, 64, 96]), [-776, 428]);
        assert_eq!(place(&screens, [2100, 352, 32, 48]), [1928, 8]);
        assert!(matches!(
            position(Pos2::ZERO, Platform::Windows),
            Position::Physical(_)
        ));
    }

    #[test]
    fn on_macos_a_retina_screen_does_not_cover_its_neighbour() {
        let screens = [([0, 0, 2880, 1800], 2.0), ([1440, 0, 1280, 1024], 1.0)];
        let screens = screens.map(|(area, scale)| screen(Platform::Macos, area, scale));
        assert_eq!(place(&screens, [1380, 0, 30, 24]), [1052, 32]);
        assert_eq!(place(&screens, [2660, 0, 30, 24]), [2332, 32]);
        assert!(matches!(
            position(Pos2::ZERO, Platform::Macos),
            Position::Logical(_)
        ));
    }
}
