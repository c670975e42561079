//! Text: paragraphs that wrap, and lines that are cut to fit.

use std::borrow::Cow;
use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Color32, FontFamily, FontId, Frame, Galley, Label, Margin, Pos2, Rect, RichText,
    TextFormat, Ui,
};
use mcptend_model::words::capitalized;

use crate::look::{palette, regular, strong};

/// The space between two spans of a line.
const SPAN_GAP: f32 = 5.0;
/// The most room that the ending of a line may take.
const ENDING_WIDTH: f32 = 130.0;
/// The height of a paragraph's line, as a multiple of its font's size.
const LINE_SPACING: f32 = 1.42;

/// A part of a line, in one font and colour.
pub(crate) struct Span<'a> {
    text: &'a str,
    font: FontId,
    colour: Color32,
}

impl<'a> Span<'a> {
    pub fn new(text: &'a str, font: FontId, colour: Color32) -> Self {
        Self { text, font, colour }
    }
}

/// Messages put a command between backticks, as in a terminal. In prose it gets quotation marks, and code stays exact.
fn typeset<'a>(text: &'a str, font: &FontId) -> Cow<'a, str> {
    if font.family == FontFamily::Monospace || !text.contains('`') {
        return text.into();
    }
    let mut set = String::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once('`')
        && let Some((command, after)) = opened.split_once('`')
    {
        set += &format!("{before}“{command}”");
        rest = after;
    }
    (set + rest).into()
}

/// Lays out one line, cut with an ellipsis if it is wider than `width`.
pub(crate) fn layout(ui: &Ui, width: f32, spans: &[Span<'_>]) -> Arc<Galley> {
    let mut job = LayoutJob {
        wrap: TextWrapping::truncate_at_width(width.max(0.0)),
        ..LayoutJob::default()
    };
    for (index, span) in spans.iter().enumerate() {
        let gap = if index == 0 { 0.0 } else { SPAN_GAP };
        let format = TextFormat {
            valign: Align::Center,
            ..TextFormat::simple(span.font.clone(), span.colour)
        };
        job.append(&typeset(span.text, &span.font), gap, format);
    }
    ui.painter().layout_job(job)
}

/// Paints one line with its `anchor` point at `at`, and returns the room that it took.
pub(crate) fn line(ui: &Ui, at: Pos2, anchor: Align2, width: f32, spans: &[Span<'_>]) -> Rect {
    let galley = layout(ui, width, spans);
    let rect = anchor.anchor_size(at, galley.size());
    ui.painter().galley(rect.min, galley, palette(ui).text);
    rect
}

/// Paints one line that starts at `at`, and is centred on it vertically.
pub(crate) fn line_from(ui: &Ui, at: Pos2, width: f32, spans: &[Span<'_>]) -> Rect {
    line(ui, at, Align2::LEFT_CENTER, width, spans)
}

/// Paints one line at the left of `rect`.
pub(crate) fn line_in(ui: &Ui, rect: Rect, spans: &[Span<'_>]) {
    line_from(ui, rect.left_center(), rect.width(), spans);
}

/// Paints a dim `ending` at the right of `rect`, and a line in the room that is left.
pub(crate) fn line_with_ending(ui: &Ui, rect: Rect, spans: &[Span<'_>], ending: &str) {
    let ending = Span::new(ending, regular(12.0), palette(ui).dim);
    let right = rect.right_center();
    let taken = line(ui, right, Align2::RIGHT_CENTER, ENDING_WIDTH, &[ending]);
    let width = taken.left() - rect.left() - 8.0;
    line_from(ui, rect.left_center(), width, spans);
}

/// Paints a name with a dim detail below it.
pub(crate) fn stacked_lines(ui: &Ui, rect: Rect, name: &str, detail: &str) {
    let palette = palette(ui);
    let at = |offset: f32| Pos2::new(rect.left(), rect.center().y + offset);
    let name = Span::new(name, regular(13.5), palette.text);
    let detail = Span::new(detail, regular(12.0), palette.dim);
    line_from(ui, at(-8.5), rect.width(), &[name]);
    line_from(ui, at(9.0), rect.width(), &[detail]);
}

pub(crate) fn paragraph(ui: &mut Ui, text: impl Into<String>, font: FontId, colour: Color32) {
    let line_height = (font.size * LINE_SPACING).round();
    let text = RichText::new(typeset(&text.into(), &font))
        .font(font)
        .color(colour)
        .line_height(Some(line_height));
    ui.add(Label::new(text).wrap());
}

/// A paragraph in bold.
pub(crate) fn heading(ui: &mut Ui, text: impl Into<String>, size: f32) {
    paragraph(ui, text, strong(size), palette(ui).text);
}

/// A finding's title in bold, and its message below unless that says the same.
pub(crate) fn title_and_detail(ui: &mut Ui, title: &str, message: &str) {
    heading(ui, sentence(title), 13.0);
    if message != title {
        body(ui, sentence(message));
    }
}

/// An ordinary paragraph.
pub(crate) fn body(ui: &mut Ui, text: impl Into<String>) {
    paragraph(ui, text, regular(13.0), palette(ui).text);
}

/// A small, dim paragraph.
pub(crate) fn aside(ui: &mut Ui, text: impl Into<String>) {
    paragraph(ui, text, regular(12.0), palette(ui).dim);
}

pub(crate) fn code(ui: &mut Ui, text: impl Into<String>, colour: Color32) {
    paragraph(ui, text, FontId::monospace(11.0), colour);
}

/// A line of a diff, coloured by its first character.
pub(crate) fn diff_line(ui: &mut Ui, line: &str) {
    let colour = match line.chars().next() {
        Some('+') => palette(ui).fine,
        Some('-') => palette(ui).broken,
        _ => palette(ui).text,
    };
    code(ui, line, colour);
}

/// The title of a part of a page, with the space around it.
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
        .inner_margin(Margin::symmetric(12, 10))
        .show(ui, |ui| {
            ui.take_available_width();
            content(ui);
        });
}

/// A paragraph in an amber box.
pub(crate) fn warning(ui: &mut Ui, text: impl Into<String>) {
    let palette = palette(ui);
    boxed(ui, palette.tinted(palette.attention), |ui| {
        paragraph(ui, text, regular(12.0), palette.text);
    });
}

/// Gives a message a capital, since messages are written to follow a colon. One that starts with a name or a
/// quotation keeps its case.
pub(crate) fn sentence(message: &str) -> String {
    let first_word = message.split(' ').next().unwrap_or_default();
    if first_word.chars().all(|c| c.is_ascii_lowercase()) {
        capitalized(message)
    } else {
        message.into()
    }
}

/// Writes an estimate: rounded up to tens, or from a thousand on to the nearest hundred, as in "2,100".
pub(crate) fn roughly(number: usize) -> String {
    if number < 995 {
        return (number.div_ceil(10) * 10).to_string();
    }
    let hundreds = (number + 50) / 100;
    format!("{},{}00", hundreds / 10, hundreds % 10)
}
