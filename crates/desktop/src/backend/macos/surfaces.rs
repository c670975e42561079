//! Which of the window server's many windows are what a person would call one.

use crate::model::{Point, Rect, Window};

/// From `CGWindowLevel.h`. The Dock, the menu bar and their like start at `DOCK`.
const NORMAL: i64 = 0;
const MODAL_PANEL: i64 = 8;
const DOCK: i64 = 20;
const POP_UP_MENU: i64 = 101;

pub struct Surface {
    pub id: u64,
    pub pid: u32,
    pub layer: i64,
    /// Without Screen Recording, no other app's window has one.
    pub title: String,
    pub bounds: Rect,
    pub is_on_screen: bool,
}

/// In points from the top left of the main display, as the window server and Accessibility both count.
pub fn rect(x: f64, y: f64, width: f64, height: f64) -> Rect {
    let (origin, size) = (Point::nearest(x, y), Point::nearest(width, height));
    Rect {
        x: origin.x,
        y: origin.y,
        width: size.x,
        height: size.y,
    }
}

pub fn from_corner(window: Rect, at: Point) -> Point {
    Point {
        x: at.x.saturating_sub(window.x),
        y: at.y.saturating_sub(window.y),
    }
}

/// Apps keep many untitled windows that never show, so one that is off the screen has to earn its place.
pub fn windows(
    surfaces: &[Surface],
    pid: u32,
    is_frontmost: bool,
    has_titles: bool,
) -> Vec<Window> {
    let is_window = |it: &&Surface| {
        let is_large = it.bounds.width.min(it.bounds.height) > 100;
        let is_real = it.is_on_screen
            || (it.layer == NORMAL
                && if has_titles {
                    !it.title.is_empty()
                } else {
                    is_large
                });
        it.pid == pid && (NORMAL..DOCK).contains(&it.layer) && it.bounds.area() > 1 && is_real
    };
    let own = || surfaces.iter().filter(is_window);
    let main = own()
        .find(|it| it.is_on_screen && matches!(it.layer, NORMAL | MODAL_PANEL))
        .map(|it| it.id);
    let window = |it: &Surface| Window {
        id: it.id,
        title: it.title.clone(),
        bounds: it.bounds,
        is_on_screen: it.is_on_screen,
        is_active: is_frontmost && main == Some(it.id),
        is_modal: it.layer == MODAL_PANEL,
        layer: it.layer,
    };
    own().map(window).collect()
}

/// The Dock and its like keep clear windows over the whole screen, so they do not count here.
pub fn top_at(surfaces: &[Surface], at: Point) -> Option<&Surface> {
    surfaces
        .iter()
        .find(|it| it.is_on_screen && (NORMAL..DOCK).contains(&it.layer) && it.bounds.contains(at))
}

/// Open menus, and lists of suggestions.
pub fn pop_ups(surfaces: &[Surface], pid: u32) -> impl Iterator<Item = &Surface> {
    surfaces
        .iter()
        .filter(move |it| it.pid == pid && it.is_on_screen && it.layer == POP_UP_MENU)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn screen() -> Vec<Surface> {
        let rows = [
            (1, 25, "status item", 20, true),
            (2, DOCK, "Dock", 900, true),
            (3, 3, "another app's panel", 50, true),
            (1, 3, "Fonts", 60, true),
            (1, NORMAL, "Notes", 400, true),
            (1, NORMAL, "Minimized", 400, false),
            (1, NORMAL, "", 500, false),
            (1, NORMAL, "", 30, false),
            (1, -9, "desktop", 900, true),
        ];
        let surface = |(id, (pid, layer, title, side, is_on_screen)): (u64, (_, _, &str, _, _))| {
            let bounds = Rect {
                x: 0,
                y: 0,
                width: side,
                height: side,
            };
            Surface {
                id,
                pid,
                layer,
                title: title.into(),
                bounds,
                is_on_screen,
            }
        };
        (0..).zip(rows).map(surface).collect()
    }

    #[test]
    fn only_real_windows_are_listed() {
        let listed = |has_titles| -> Vec<_> {
            windows(&screen(), 1, true, has_titles)
                .iter()
                .map(|it| (it.id, it.is_active))
                .collect()
        };
        assert_eq!(listed(true), [(3, false), (4, true), (5, false)]);
        assert_eq!(
            listed(false),
            [(3, false), (4, true), (5, false), (6, false)]
        );
    }

    #[test]
    fn a_display_left_of_the_main_one_counts_like_any_other() {
        assert_eq!(
            from_corner(rect(-1439.6, 25.0, 800.0, 600.0), Point { x: -1400, y: 30 }),
            Point { x: 40, y: 5 }
        );
    }

    #[test]
    fn a_point_belongs_to_the_window_on_top() {
        let owners = [10, 200, 800].map(|x| top_at(&screen(), Point { x, y: x }).map(|it| it.pid));
        assert_eq!(owners, [Some(3), Some(1), None]);
    }
}
