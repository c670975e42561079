//! The icon: two servers in a rack, with a small ring, diamond or dot at its corner. It is light with a dark edge, so
//! that it shows on any tray.

use mcptend_model::Health;

const LIGHT: [u8; 3] = [0xec, 0xee, 0xf2];
const DARK: [u8; 3] = [0x2a, 0x2d, 0x34];
const AMBER: [u8; 3] = [0xed, 0xa9, 0x3a];
const RED: [u8; 3] = [0xe5, 0x48, 0x4d];
const BLUE: [u8; 3] = [0x4c, 0x80, 0xee];
/// Each pixel is the mean of this many samples each way.
const SAMPLES: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Badge {
    #[default]
    None,
    Ring,
    Diamond,
    /// An agent is using a desktop app.
    Dot,
}

impl From<Health> for Badge {
    fn from(worst: Health) -> Self {
        match worst {
            Health::Broken => Self::Diamond,
            health if health.needs_you() => Self::Ring,
            _ => Self::None,
        }
    }
}

/// In RGBA, row by row.
pub(crate) fn pixels(badge: Badge, size: usize) -> Vec<u8> {
    draw(size, |x, y| colour(badge, x, y))
}

/// For the menu bar of macOS, which inks a picture's opaque parts in a colour of its own. What was dark is left out.
#[cfg(any(target_os = "macos", test))]
pub(crate) fn stencil(badge: Badge, size: usize) -> Vec<u8> {
    draw(size, |x, y| colour(badge, x, y).filter(|ink| *ink != DARK))
}

fn draw(size: usize, colour: impl Fn(f32, f32) -> Option<[u8; 3]>) -> Vec<u8> {
    let pixel = |index: usize| {
        let place = |pixel: usize, sample: usize| {
            (pixel * SAMPLES + sample) as f32 * 24.0 / (size * SAMPLES) as f32
        };
        let sample = |at: usize| {
            colour(
                place(index % size, at % SAMPLES),
                place(index / size, at / SAMPLES),
            )
        };
        let inked: Vec<[u8; 3]> = (0..SAMPLES * SAMPLES).filter_map(sample).collect();
        let mean = |channel: usize| {
            (inked
                .iter()
                .map(|ink| usize::from(ink[channel]))
                .sum::<usize>()
                / inked.len().max(1)) as u8
        };
        [
            mean(0),
            mean(1),
            mean(2),
            (255 * inked.len() / (SAMPLES * SAMPLES)) as u8,
        ]
    };
    (0..size * size).flat_map(pixel).collect()
}

/// On a square of 24.
fn colour(badge: Badge, x: f32, y: f32) -> Option<[u8; 3]> {
    let (across, down) = ((x - 17.5).abs(), (y - 17.5).abs());
    match (badge, across.hypot(down), across + down) {
        (Badge::Ring, 2.9..5.2, _) => return Some(AMBER),
        (Badge::Diamond, _, ..6.3) => return Some(RED),
        (Badge::Dot, ..5.2, _) => return Some(BLUE),
        (Badge::Ring | Badge::Dot, ..6.4, _) | (Badge::Diamond, _, ..8.0) => return None,
        _ => {}
    }
    let from_middle = ((y - 12.0).abs() - 4.5).abs();
    let outside = ((x - 12.0).abs() - 7.5)
        .max(0.0)
        .hypot((from_middle - 1.5).max(0.0))
        - 2.5;
    let is_lamp = (x - 6.5).hypot(from_middle) < 1.3;
    (outside < 0.0).then_some(if outside > -1.0 || is_lamp {
        DARK
    } else {
        LIGHT
    })
}

#[test]
fn without_colour_each_badge_still_has_a_shape_of_its_own() {
    let shape = |badge| {
        stencil(badge, 44)
            .into_iter()
            .skip(3)
            .step_by(4)
            .collect::<Vec<u8>>()
    };
    let shapes = [Badge::None, Badge::Ring, Badge::Diamond, Badge::Dot].map(shape);
    assert_eq!(std::collections::HashSet::from(shapes).len(), 4);
}
