//! The small pictures: health as a shape, an agent's logo, and a bar of health.

use std::f32::consts::TAU;

use egui::{
    Align2, Color32, ColorImage, Id, Pos2, Rect, Shape, Stroke, TextureHandle, TextureOptions, Ui,
    pos2, vec2,
};
use include_dir::{Dir, include_dir};
use mcptend_model::Health;

use crate::look::{moves, palette, strong};
use crate::panel::outline::AgentSummary;
use crate::text::body;

/// Each is named for its agent's id, and only its alpha counts.
static LOGOS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/logos");

pub(crate) fn shape(ui: &Ui, centre: Pos2, health: Health, is_checking: bool) {
    if is_checking {
        return spinner(ui, centre);
    }
    let (painter, colour) = (ui.painter(), palette(ui).of(health));
    match health {
        Health::Fine => painter.circle_filled(centre, 5.0, colour),
        Health::NotChecked => {
            painter.hline(centre.x - 5.0..=centre.x + 5.0, centre.y, (2.0, colour))
        }
        Health::Broken => {
            let corners = [(0.0, -6.0), (6.0, 0.0), (0.0, 6.0), (-6.0, 0.0)]
                .map(|(x, y)| centre + vec2(x, y));
            painter.add(Shape::convex_polygon(corners.into(), colour, Stroke::NONE))
        }
        _ => painter.circle_stroke(centre, 3.4, (1.8, colour)),
    };
}

/// A shape at the left of a row. Returns the rest of the row.
pub(crate) fn after_shape(ui: &Ui, row: Rect, health: Health, is_checking: bool) -> Rect {
    shape(ui, row.left_center() + vec2(5.0, 0.0), health, is_checking);
    row.with_min_x(row.left() + 20.0)
}

/// A spinner that takes its own room, and what is being waited for.
pub(crate) fn working(ui: &mut Ui, what: &str) {
    ui.horizontal(|ui| {
        let (_, room) = ui.allocate_space(vec2(12.0, 18.0));
        spinner(ui, room.center());
        body(ui, what);
    });
}

pub(crate) fn spinner(ui: &Ui, centre: Pos2) {
    let (mut start, palette) = (-TAU / 4.0, palette(ui));
    if moves(ui) {
        start = ui.input(|input| input.time).fract() as f32 * TAU;
        ui.ctx().request_repaint_after_secs(0.05);
    }
    let arc =
        (0..=8).map(|step| centre + 4.3 * egui::Vec2::angled(start + step as f32 * TAU / 24.0));
    ui.painter()
        .circle_stroke(centre, 3.4, (1.8, palette.dim.gamma_multiply(0.35)));
    ui.painter()
        .add(Shape::line(arc.collect(), (1.8, palette.dim)));
}

/// A tile with the agent's logo, or else two letters of its name.
pub(crate) fn logo(ui: &Ui, tile: Rect, id: &str, name: &str) {
    let palette = palette(ui);
    ui.painter()
        .rect_filled(tile, tile.width() * 0.28, palette.fill);
    match texture(ui, id) {
        Some(texture) => {
            let (whole, ink) = (
                Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                palette.dim.lerp_to_gamma(palette.text, 0.4),
            );
            ui.painter().image(
                texture.id(),
                tile.shrink((tile.width() * 0.18).round()),
                whole,
                ink,
            );
        }
        None => {
            let capitals: String = name
                .chars()
                .filter(char::is_ascii_uppercase)
                .take(2)
                .collect();
            let letters = if capitals.len() == 2 {
                capitals
            } else {
                name.chars().take(2).collect()
            };
            ui.painter().text(
                tile.center(),
                Align2::CENTER_CENTER,
                letters,
                strong(tile.width() * 0.2 + 5.5),
                palette.dim,
            );
        }
    }
}

fn texture(ui: &Ui, agent: &str) -> Option<TextureHandle> {
    let (file, id) = (
        LOGOS.get_file(format!("{agent}.png"))?,
        Id::unique(("logo", agent)),
    );
    ui.ctx().data(|data| data.get_temp(id)).or_else(|| {
        let picture = image::load_from_memory(file.contents()).ok()?.into_rgba8();
        let pixels = picture
            .pixels()
            .map(|pixel| Color32::from_white_alpha(pixel[3]))
            .collect();
        let image = ColorImage::new(
            [picture.width() as usize, picture.height() as usize],
            pixels,
        );
        let options = TextureOptions::LINEAR.with_mipmap_mode(Some(egui::TextureFilter::Linear));
        let texture = ui.ctx().load_texture(agent, image, options);
        ui.ctx()
            .data_mut(|data| data.insert_temp(id, texture.clone()));
        Some(texture)
    })
}

/// A stretch for each colour, as long as its share of the servers. It is pale during a check, and then fills in.
pub(crate) fn health_bar(ui: &Ui, rect: Rect, summary: &AgentSummary) {
    const GAP: f32 = 2.0;
    let (counts, id) = (&summary.counts, Id::unique(("health", summary.index)));
    let filled = ui.ctx().animate_bool_with_time(
        id,
        !summary.is_checking,
        if moves(ui) { 0.35 } else { 0.0 },
    );
    let solid = ui
        .painter()
        .with_clip_rect(rect.expand(1.0).split_left_right_at_fraction(filled).0);
    let mut stretches: Vec<(Color32, f32)> = Vec::new();
    for (&health, &number) in counts {
        let colour = if health.needs_you() || health == Health::Fine {
            palette(ui).of(health)
        } else {
            palette(ui).line
        };
        match stretches.last_mut().filter(|(last, _)| *last == colour) {
            Some((_, share)) => *share += number as f32,
            None => stretches.push((colour, number as f32)),
        }
    }
    // Each is at least a dot, so that one broken server among a hundred shows.
    let spare = rect.width() + GAP - stretches.len() as f32 * (rect.height() + GAP);
    let (total, mut left) = (counts.values().sum::<usize>() as f32, rect.left());
    for (colour, share) in stretches {
        let right = left + rect.height() + spare * share / total;
        let stretch = Rect::from_x_y_ranges(left..=right, rect.y_range());
        ui.painter().rect_filled(
            stretch,
            rect.height() / 2.0,
            colour.gamma_multiply(0.35 * (1.0 - filled)),
        );
        solid.rect_filled(stretch, rect.height() / 2.0, colour);
        left = right + GAP;
    }
}
