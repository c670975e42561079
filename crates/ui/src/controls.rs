//! What can be clicked. Each control has a name for screen readers, takes the focus, and shows that it has it.

use egui::{
    Align, Align2, Color32, FontId, Frame, Layout, Margin, Rect, Response, Role, Sense, StrokeKind,
    Ui, Vec2, WidgetInfo, vec2,
};

use crate::look::{palette, regular, strong};
use crate::text::{Span, layout, line, line_from};

const BUTTON_PADDING: Vec2 = vec2(10.0, 6.5);

/// Names a control for screen readers, and draws a ring around it while it has the focus.
pub(crate) fn announce(
    ui: &Ui,
    response: &Response,
    role: Role,
    name: &str,
    selected: Option<bool>,
) {
    response.widget_info(|| WidgetInfo {
        selected,
        ..WidgetInfo::labeled(role, ui.is_enabled(), name)
    });
    if response.has_focus() {
        let ring = response.rect.expand(1.0);
        let stroke = (1.5, palette(ui).accent);
        ui.painter()
            .rect_stroke(ring, 8, stroke, StrokeKind::Outside);
    }
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
}

/// Names something that takes no focus for screen readers.
pub(crate) fn describe(response: &Response, role: Role, name: &str) {
    response.widget_info(|| WidgetInfo::labeled(role, true, name));
}

/// Takes a row across the whole width.
pub(crate) fn allocate_row(ui: &mut Ui, height: f32, sense: Sense) -> (Rect, Response) {
    ui.allocate_exact_size(vec2(ui.available_width(), height), sense)
}

/// How one kind of button looks.
struct ButtonStyle {
    font: FontId,
    padding: Vec2,
    fill: Color32,
    hovered_fill: Color32,
    text: Color32,
    hovered_text: Color32,
}

fn styled_button(ui: &mut Ui, label: &str, style: ButtonStyle) -> Response {
    let padding = style.padding;
    let width = ui.max_rect().width() - 2.0 * padding.x;
    // The colour depends on the pointer, which is known only once the text has been measured.
    let span = Span::new(label, style.font, Color32::PLACEHOLDER);
    let galley = layout(ui, width, &[span]);
    let (rect, response) = ui.allocate_exact_size(galley.size() + 2.0 * padding, Sense::click());
    if response.hovered() {
        ui.painter().rect_filled(rect, 7, style.hovered_fill);
        ui.painter()
            .galley(rect.min + padding, galley, style.hovered_text);
    } else {
        ui.painter().rect_filled(rect, 7, style.fill);
        ui.painter().galley(rect.min + padding, galley, style.text);
    }
    announce(ui, &response, Role::Button, label, None);
    response
}

pub(crate) fn button(ui: &mut Ui, label: &str) -> Response {
    let palette = palette(ui);
    let style = ButtonStyle {
        font: regular(12.5),
        padding: BUTTON_PADDING,
        fill: palette.fill,
        hovered_fill: palette.fill.lerp_to_gamma(palette.text, 0.08),
        text: palette.text,
        hovered_text: palette.text,
    };
    styled_button(ui, label, style)
}

/// The button that invites a click.
pub(crate) fn primary_button(ui: &mut Ui, label: &str) -> Response {
    let palette = palette(ui);
    let style = ButtonStyle {
        font: strong(12.5),
        padding: BUTTON_PADDING,
        fill: palette.accent,
        hovered_fill: palette.accent.lerp_to_gamma(Color32::BLACK, 0.12),
        text: Color32::WHITE,
        hovered_text: Color32::WHITE,
    };
    styled_button(ui, label, style)
}

/// A button that is only dim text, as in a footer.
pub(crate) fn quiet_button(ui: &mut Ui, label: &str) -> Response {
    let palette = palette(ui);
    let style = ButtonStyle {
        font: regular(12.5),
        padding: vec2(3.0, 4.0),
        fill: Color32::TRANSPARENT,
        hovered_fill: Color32::TRANSPARENT,
        text: palette.dim,
        hovered_text: palette.text,
    };
    styled_button(ui, label, style)
}

pub(crate) fn link(ui: &mut Ui, label: &str) -> Response {
    let palette = palette(ui);
    let style = ButtonStyle {
        font: regular(12.5),
        padding: vec2(0.0, 4.0),
        fill: Color32::TRANSPARENT,
        hovered_fill: Color32::TRANSPARENT,
        text: palette.accent,
        hovered_text: palette.accent,
    };
    styled_button(ui, label, style)
}

/// An ordinary button that is greyed out unless `is_enabled`.
pub(crate) fn button_enabled_if(ui: &mut Ui, is_enabled: bool, label: &str) -> Response {
    ui.add_enabled_ui(is_enabled, |ui| button(ui, label)).inner
}

pub(crate) fn menu_item(ui: &mut Ui, label: &str) -> Response {
    let palette = palette(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(164.0, 26.0), Sense::click());
    if response.hovered() {
        ui.painter().rect_filled(rect, 6, palette.selected);
    }
    let span = Span::new(label, regular(13.0), palette.text);
    line_from(ui, rect.left_center() + vec2(9.0, 0.0), 150.0, &[span]);
    announce(ui, &response, Role::MenuItem, label, None);
    response
}

/// A row of buttons, which wraps onto as many lines as it needs.
pub(crate) fn buttons(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.add_space(10.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.y = 8.0;
        content(ui);
    });
}

/// Tabs across the whole width. Returns the one that the user has just switched to.
pub(crate) fn tabs<T: Copy + PartialEq>(ui: &mut Ui, chosen: T, tabs: &[(T, &str)]) -> Option<T> {
    segments(ui, "", chosen, tabs)
}

/// One of a few choices, side by side across the whole width. Returns the one that the user has just switched to.
///
/// A screen reader hears `group` before each label. Without a group, it hears of tabs.
pub(crate) fn segments<T: Copy + PartialEq>(
    ui: &mut Ui,
    group: &str,
    chosen: T,
    choices: &[(T, &str)],
) -> Option<T> {
    let (id, track) = ui.allocate_space(vec2(ui.available_width(), 30.0));
    ui.painter().rect_filled(track, 8, palette(ui).fill);
    let width = (track.width() - 4.0) / choices.len() as f32;
    let mut picked = None;
    for (index, &(choice, label)) in choices.iter().enumerate() {
        let corner = track.min + vec2(2.0 + width * index as f32, 2.0);
        let rect = Rect::from_min_size(corner, vec2(width, 26.0));
        let response = ui.interact(rect, id.with(index), Sense::click());
        let is_chosen = choice == chosen;
        paint_segment(ui, rect, label, is_chosen, response.hovered());
        if group.is_empty() {
            announce(ui, &response, Role::Tab, label, Some(is_chosen));
        } else {
            let name = format!("{group}: {label}");
            announce(ui, &response, Role::RadioButton, &name, Some(is_chosen));
        }
        if response.clicked() && !is_chosen {
            picked.get_or_insert(choice);
        }
    }
    picked
}

fn paint_segment(ui: &Ui, rect: Rect, label: &str, is_chosen: bool, is_hovered: bool) {
    let palette = palette(ui);
    if is_chosen {
        let shadow = rect.translate(vec2(0.0, 1.0));
        ui.painter()
            .rect_filled(shadow, 7, Color32::from_black_alpha(22));
        ui.painter().rect_filled(rect, 6, palette.raised);
    }
    let size = if rect.width() < 60.0 { 12.0 } else { 13.0 };
    let colour = palette.text_or_dim(is_chosen || is_hovered);
    let span = Span::new(label, regular(size), colour);
    let width = rect.width() - 2.0;
    line(ui, rect.center(), Align2::CENTER_CENTER, width, &[span]);
}

/// A label with a switch at its right. Returns whether it was flipped.
pub(crate) fn switch(ui: &mut Ui, label: &str, is_on: bool) -> bool {
    let palette = palette(ui);
    let (rect, response) = allocate_row(ui, 30.0, Sense::click());
    let span = Span::new(label, regular(13.0), palette.text);
    line_from(ui, rect.left_center(), rect.width() - 40.0, &[span]);

    let track = Align2::RIGHT_CENTER.anchor_size(rect.right_center(), vec2(32.0, 18.0));
    let track_colour = if is_on {
        palette.accent
    } else {
        palette.dim.gamma_multiply(0.4)
    };
    ui.painter().rect_filled(track, 9, track_colour);
    let knob_offset = if is_on { 7.0 } else { -7.0 };
    let knob = track.center() + vec2(knob_offset, 0.0);
    ui.painter().circle_filled(knob, 7.0, Color32::WHITE);

    announce(ui, &response, Role::CheckBox, label, Some(is_on));
    response.clicked()
}

/// A small round checkbox and its label, as in a footer. Returns whether it was flipped.
pub(crate) fn checkbox(ui: &mut Ui, label: &str, is_on: bool) -> bool {
    let palette = palette(ui);
    let span = Span::new(label, regular(12.5), palette.text_or_dim(is_on));
    let galley = layout(ui, f32::INFINITY, &[span]);
    let (rect, response) = ui.allocate_exact_size(galley.size() + vec2(21.0, 8.0), Sense::click());

    let painter = ui.painter();
    let centre = rect.left_center() + vec2(8.0, 0.0);
    let ring_colour = if is_on { palette.accent } else { palette.dim };
    painter.circle_stroke(centre, 4.2, (1.1, ring_colour));
    if is_on {
        painter.circle_filled(centre, 2.8, palette.accent);
    }
    painter.galley(rect.min + vec2(18.0, 4.0), galley, palette.text);

    announce(ui, &response, Role::CheckBox, label, Some(is_on));
    response.clicked()
}

/// The border of a field for text.
pub(crate) fn field_frame(ui: &Ui) -> Frame {
    Frame::new()
        .stroke((1.0, palette(ui).line))
        .corner_radius(8)
        .inner_margin(Margin::symmetric(10, 7))
}

/// Fills the rest of a row from its right end, so what is added first is the rightmost.
pub(crate) fn at_the_right(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::right_to_left(Align::Center), content);
}
