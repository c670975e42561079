//! The icon: two servers in a rack, with a small ring, diamond or dot at its corner. It is light with a dark edge, so
//! that it shows on any tray.

use mcptend_model::Health;

type Rgb = [u8; 3];

const LIGHT: Rgb = [0xec, 0xee, 0xf2];
const DARK: Rgb = [0x2a, 0x2d, 0x34];
const AMBER: Rgb = [0xed, 0xa9, 0x3a];
const RED: Rgb = [0xe5, 0x48, 0x4d];
const BLUE: Rgb = [0x4c, 0x80, 0xee];
/// Each pixel is the mean of this many samples each way.
const SAMPLES: usize = 4;
/// The drawing is a square with this side, whatever the size in pixels.
const SIDE: f32 = 24.0;
const BADGE_CENTRE: f32 = 17.5;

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

/// The icon in the form that the tray of macOS or Windows takes.
#[cfg(any(target_os = "macos", windows))]
pub(crate) fn picture(
    badge: Badge,
    draw: fn(Badge, usize) -> Vec<u8>,
    size: u8,
) -> Result<tray_icon::Icon, tray_icon::BadIcon> {
    tray_icon::Icon::from_rgba(draw(badge, size.into()), size.into(), size.into())
}

/// `colour` gives the colour at a point of the drawing, or none where that is clear.
fn draw(size: usize, colour: impl Fn(f32, f32) -> Option<Rgb>) -> Vec<u8> {
    let place = |pixel: usize, sample: usize| {
        (pixel * SAMPLES + sample) as f32 * SIDE / (size * SAMPLES) as f32
    };
    let mut picture = Vec::new();
    for row in 0..size {
        for column in 0..size {
            let mut inked = Vec::new();
            for sample in 0..SAMPLES * SAMPLES {
                let x = place(column, sample % SAMPLES);
                let y = place(row, sample / SAMPLES);
                inked.extend(colour(x, y));
            }
            picture.extend(blend(&inked));
        }
    }
    picture
}

/// One pixel in RGBA, from those of its samples that have a colour.
fn blend(inked: &[Rgb]) -> [u8; 4] {
    let mean = |channel: usize| {
        let sum: usize = inked.iter().map(|ink| usize::from(ink[channel])).sum();
        (sum / inked.len().max(1)) as u8
    };
    let alpha = 255 * inked.len() / (SAMPLES * SAMPLES);
    [mean(0), mean(1), mean(2), alpha as u8]
}

fn colour(badge: Badge, x: f32, y: f32) -> Option<Rgb> {
    let across = (x - BADGE_CENTRE).abs();
    let down = (y - BADGE_CENTRE).abs();
    // The points at one such distance from the centre form a circle, and a diamond.
    let round = across.hypot(down);
    let pointed = across + down;
    match badge {
        Badge::Ring if (2.9..5.2).contains(&round) => Some(AMBER),
        Badge::Dot if round < 5.2 => Some(BLUE),
        Badge::Diamond if pointed < 6.3 => Some(RED),
        // A clear gap sets the badge off from the rack.
        Badge::Ring | Badge::Dot if round < 6.4 => None,
        Badge::Diamond if pointed < 8.0 => None,
        _ => rack_colour(x, y),
    }
}

/// Two rounded boxes, mirrored about the middle, each with a lamp.
fn rack_colour(x: f32, y: f32) -> Option<Rgb> {
    let middle = SIDE / 2.0;
    let from_box_axis = ((y - middle).abs() - 4.5).abs();
    let past_side = ((x - middle).abs() - 7.5).max(0.0);
    let past_top = (from_box_axis - 1.5).max(0.0);
    let depth = 2.5 - past_side.hypot(past_top);
    if depth <= 0.0 {
        return None;
    }
    let is_edge = depth < 1.0;
    let is_lamp = (x - 6.5).hypot(from_box_axis) < 1.3;
    Some(if is_edge || is_lamp { DARK } else { LIGHT })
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
