//! What can be clicked. Each control has a name for screen readers, takes the focus, and shows that it has it.

use egui::{
    Align, Align2, Color32, FontId, Layout, Rect, Response, Role, Sense, StrokeKind, Ui, Vec2,
    WidgetInfo, vec2,
};

use crate::look::{palette, regular, strong};
use crate::text::{layout, line};

/// Names a control, and rings it while it has the focus.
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
        ui.painter().rect_stroke(
            response.rect.expand(1.0),
            8,
            (1.5, palette(ui).accent),
            StrokeKind::Outside,
        );
    }
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
}

fn labelled(
    ui: &mut Ui,
    label: &str,
    font: FontId,
    padding: Vec2,
    colours: impl Fn(bool) -> (Color32, Color32),
) -> Response {
    let galley = layout(
        ui,
        ui.max_rect().width() - 2.0 * padding.x,
        &[(label, font, Color32::PLACEHOLDER)],
    );
    let (rect, response) = ui.allocate_exact_size(galley.size() + 2.0 * padding, Sense::click());
    let (fill, ink) = colours(response.hovered());
    ui.painter().rect_filled(rect, 7, fill);
    ui.painter().galley(rect.min + padding, galley, ink);
    announce(ui, &response, Role::Button, label, None);
    response
}

pub(crate) fn button(ui: &mut Ui, label: &str) -> Response {
    let palette = palette(ui);
    labelled(ui, label, regular(12.5), vec2(10.0, 6.5), |is_hovered| {
        (
            palette
                .fill
                .lerp_to_gamma(palette.text, if is_hovered { 0.08 } else { 0.0 }),
            palette.text,
        )
    })
}

pub(crate) fn primary_button(ui: &mut Ui, label: &str) -> Response {
    let palette = palette(ui);
    labelled(ui, label, strong(12.5), vec2(10.0, 6.5), |is_hovered| {
        (
            palette
                .accent
                .lerp_to_gamma(Color32::BLACK, if is_hovered { 0.12 } else { 0.0 }),
            Color32::WHITE,
        )
    })
}

/// Plain text, as in a footer.
pub(crate) fn quiet_button(ui: &mut Ui, label: &str) -> Response {
    let palette = palette(ui);
    labelled(ui, label, regular(12.5), vec2(3.0, 4.0), |is_hovered| {
        (
            Color32::TRANSPARENT,
            if is_hovered {
                palette.text
            } else {
                palette.dim
            },
        )
    })
}

pub(crate) fn link(ui: &mut Ui, label: &str) -> Response {
    let palette = palette(ui);
    labelled(ui, label, regular(12.5), vec2(0.0, 4.0), |_| {
        (Color32::TRANSPARENT, palette.accent)
    })
}

pub(crate) fn menu_item(ui: &mut Ui, label: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(164.0, 26.0), Sense::click());
    if response.hovered() {
        ui.painter().rect_filled(rect, 6, palette(ui).selected);
    }
    line(
        ui,
        rect.left_center() + vec2(9.0, 0.0),
        Align2::LEFT_CENTER,
        150.0,
        &[(label, regular(13.0), palette(ui).text)],
    );
    announce(ui, &response, Role::MenuItem, label, None);
    response
}

/// Buttons that wrap onto as many lines as they need.
pub(crate) fn buttons(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.add_space(10.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.y = 8.0;
        content(ui);
    });
}

/// One of a few choices, across the whole width. Returns a new choice. `group` sets its names apart from another's.
pub(crate) fn segments<T: Copy + PartialEq>(
    ui: &mut Ui,
    group: &str,
    chosen: T,
    choices: &[(T, &str)],
) -> Option<T> {
    let (palette, mut picked) = (palette(ui), None);
    let (id, track) = ui.allocate_space(vec2(ui.available_width(), 30.0));
    ui.painter().rect_filled(track, 8, palette.fill);
    let width = (track.width() - 4.0) / choices.len() as f32;
    for (index, &(choice, label)) in choices.iter().enumerate() {
        let rect = Rect::from_min_size(
            track.min + vec2(2.0 + width * index as f32, 2.0),
            vec2(width, 26.0),
        );
        let response = ui.interact(rect, id.with(index), Sense::click());
        if choice == chosen {
            ui.painter().rect_filled(
                rect.translate(vec2(0.0, 1.0)),
                7,
                Color32::from_black_alpha(22),
            );
            ui.painter().rect_filled(rect, 6, palette.raised);
        }
        let ink = if choice == chosen || response.hovered() {
            palette.text
        } else {
            palette.dim
        };
        line(
            ui,
            rect.center(),
            Align2::CENTER_CENTER,
            width - 2.0,
            &[(label, regular(if width < 60.0 { 12.0 } else { 13.0 }), ink)],
        );
        let (role, name) = if group.is_empty() {
            (Role::Tab, label.into())
        } else {
            (Role::RadioButton, format!("{group}: {label}"))
        };
        announce(ui, &response, role, &name, Some(choice == chosen));
        picked = picked.or((response.clicked() && choice != chosen).then_some(choice));
    }
    picked
}

/// A label with a switch at its right. Returns whether it was flipped.
pub(crate) fn switch(ui: &mut Ui, label: &str, is_on: bool) -> bool {
    let (palette, (rect, response)) = (
        palette(ui),
        ui.allocate_exact_size(vec2(ui.available_width(), 30.0), Sense::click()),
    );
    line(
        ui,
        rect.left_center(),
        Align2::LEFT_CENTER,
        rect.width() - 40.0,
        &[(label, regular(13.0), palette.text)],
    );
    let track = Align2::RIGHT_CENTER.anchor_size(rect.right_center(), vec2(32.0, 18.0));
    ui.painter().rect_filled(
        track,
        9,
        if is_on {
            palette.accent
        } else {
            palette.dim.gamma_multiply(0.4)
        },
    );
    ui.painter().circle_filled(
        track.center() + vec2(if is_on { 7.0 } else { -7.0 }, 0.0),
        7.0,
        Color32::WHITE,
    );
    announce(ui, &response, Role::CheckBox, label, Some(is_on));
    response.clicked()
}

/// A small box and its label, as in a footer. Returns whether it was flipped.
pub(crate) fn tick(ui: &mut Ui, label: &str, is_on: bool) -> bool {
    let palette = palette(ui);
    let galley = layout(
        ui,
        f32::INFINITY,
        &[(
            label,
            regular(12.5),
            if is_on { palette.text } else { palette.dim },
        )],
    );
    let (rect, response) = ui.allocate_exact_size(galley.size() + vec2(21.0, 8.0), Sense::click());
    let centre = rect.left_center() + vec2(8.0, 0.0);
    ui.painter().circle_stroke(
        centre,
        4.2,
        (1.1, if is_on { palette.accent } else { palette.dim }),
    );
    ui.painter()
        .circle_filled(centre, if is_on { 2.8 } else { 0.0 }, palette.accent);
    ui.painter()
        .galley(rect.min + vec2(18.0, 4.0), galley, palette.text);
    announce(ui, &response, Role::CheckBox, label, Some(is_on));
    response.clicked()
}

/// Fills the rest of a row from its right end.
pub(crate) fn at_the_right(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::right_to_left(Align::Center), content);
}
