//! Text: paragraphs that wrap, and lines that are cut to fit.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, FontId, Frame, Galley, Label, Pos2, Rect, Response, RichText, TextFormat, Ui,
};
use mcptend_model::words::capitalized;

use crate::look::{palette, regular, strong};

type Run<'a> = (&'a str, FontId, Color32);

/// Paints one line, cut with an ellipsis if it is wider than `width`.
pub(crate) fn line(ui: &Ui, at: Pos2, anchor: Align2, width: f32, runs: &[Run<'_>]) -> Rect {
    let galley = layout(ui, width, runs);
    let rect = anchor.anchor_size(at, galley.size());
    ui.painter().galley(rect.min, galley, palette(ui).text);
    rect
}

/// A line from the left of `rect`, which gives way to a dim `ending` at its right.
pub(crate) fn line_across(ui: &Ui, rect: Rect, runs: &[Run<'_>], ending: &str) {
    let right = line(
        ui,
        rect.right_center(),
        Align2::RIGHT_CENTER,
        130.0,
        &[(ending, regular(12.0), palette(ui).dim)],
    );
    line(
        ui,
        rect.left_center(),
        Align2::LEFT_CENTER,
        right.left() - rect.left() - 8.0,
        runs,
    );
}

pub(crate) fn layout(ui: &Ui, width: f32, runs: &[Run<'_>]) -> Arc<Galley> {
    let mut job = LayoutJob {
        wrap: TextWrapping::truncate_at_width(width.max(0.0)),
        ..LayoutJob::default()
    };
    for (index, (text, font, colour)) in runs.iter().enumerate() {
        let format = TextFormat {
            valign: egui::Align::Center,
            ..TextFormat::simple(font.clone(), *colour)
        };
        job.append(text, if index == 0 { 0.0 } else { 5.0 }, format);
    }
    ui.painter().layout_job(job)
}

pub(crate) fn paragraph(
    ui: &mut Ui,
    text: impl Into<String>,
    font: FontId,
    colour: Color32,
) -> Response {
    let height = (font.size * 1.42).round();
    ui.add(
        Label::new(
            RichText::new(text)
                .font(font)
                .color(colour)
                .line_height(Some(height)),
        )
        .wrap(),
    )
}

pub(crate) fn body(ui: &mut Ui, text: impl Into<String>) -> Response {
    paragraph(ui, text, regular(13.0), palette(ui).text)
}

pub(crate) fn aside(ui: &mut Ui, text: impl Into<String>) -> Response {
    paragraph(ui, text, regular(12.0), palette(ui).dim)
}

pub(crate) fn code(ui: &mut Ui, text: impl Into<String>, colour: Color32) -> Response {
    paragraph(ui, text, FontId::monospace(11.0), colour)
}

/// A line of a diff, coloured by its first character.
pub(crate) fn changed_line(ui: &mut Ui, line: &str) {
    let colour = match line.chars().next() {
        Some('+') => palette(ui).fine,
        Some('-') => palette(ui).broken,
        _ => palette(ui).text,
    };
    code(ui, line, colour);
}

pub(crate) fn section(ui: &mut Ui, title: impl Into<String>) {
    ui.add_space(18.0);
    paragraph(ui, title, strong(11.5), palette(ui).dim);
    ui.add_space(6.0);
}

/// A box across the whole width.
pub(crate) fn boxed(ui: &mut Ui, fill: Color32, content: impl FnOnce(&mut Ui)) {
    Frame::new()
        .fill(fill)
        .corner_radius(8)
        .inner_margin(egui::Margin::symmetric(12, 10))
        .show(ui, |ui| {
            ui.take_available_width();
            content(ui);
        });
}

pub(crate) fn warning(ui: &mut Ui, text: impl Into<String>) {
    let palette = palette(ui);
    boxed(ui, palette.tinted(palette.attention), |ui| {
        drop(paragraph(ui, text, regular(12.0), palette.text))
    });
}

/// Messages are written to follow a colon. One that starts with a name or a quotation keeps its case.
pub(crate) fn sentence(message: &str) -> String {
    let is_a_word = message
        .split(' ')
        .next()
        .is_some_and(|first| first.chars().all(|c| c.is_ascii_lowercase()));
    if is_a_word {
        capitalized(message)
    } else {
        message.into()
    }
}

/// With a comma between thousands, and no more digits than an estimate deserves.
pub(crate) fn roughly(number: usize) -> String {
    match number {
        ..995 => (number.div_ceil(10) * 10).to_string(),
        _ => format!("{},{}00", (number + 50) / 1000, (number + 50) % 1000 / 100),
    }
}
