use crate::error::{Result, failed};
use crate::model::Rect;

/// Two 8K displays. An app may give its window any size.
const PIXEL_LIMIT: i64 = 2 * 7680 * 4320;

pub fn size(window: Rect) -> Result<(u32, u32)> {
    let fits = window.width > 0 && (1..=PIXEL_LIMIT).contains(&window.area());
    let size = (window.width.unsigned_abs(), window.height.unsigned_abs());
    fits.then_some(size).ok_or_else(|| {
        failed!(
            "No picture can be taken of a window of {}x{}.",
            window.width,
            window.height
        )
    })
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
