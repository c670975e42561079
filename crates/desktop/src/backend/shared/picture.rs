//! Bounds the memory that a picture may take.

use crate::error::{Result, failed};
use crate::model::Rect;

/// Two 8K displays. An app may give its window any size.
const PIXEL_LIMIT: i64 = 2 * 7680 * 4320;

/// The width and height of a window's picture. It fails if the window is empty or far too large.
pub fn size(window: Rect) -> Result<(u32, u32)> {
    let Rect { width, height, .. } = window;
    if width <= 0 || height <= 0 || window.area() > PIXEL_LIMIT {
        return Err(failed!(
            "No picture can be taken of a window of {width}x{height}."
        ));
    }
    Ok((width.unsigned_abs(), height.unsigned_abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_window_of_a_sane_size_is_pictured() {
        let sizes = [(800, 600), (0, 9), (-8, -6), (8, -6), (i32::MAX, i32::MAX)];
        let sizes = sizes.map(|(width, height)| {
            size(Rect {
                x: -5,
                y: 0,
                width,
                height,
            })
            .ok()
        });
        assert_eq!(sizes, [Some((800, 600)), None, None, None, None]);
    }
}
