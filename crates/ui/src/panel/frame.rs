//! What every page has: a title, a body that scrolls, and a footer.

use egui::{Align2, Frame, Key, Margin, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2};
use mcptend_model::{Health, Status};

use super::Panel;
use crate::controls::announce;
use crate::look::{MARGIN, palette, regular, strong};
use crate::marks::shape;
use crate::text::{aside, line, paragraph, warning};

pub(super) struct Title<'a> {
    pub text: &'a str,
    pub below: &'a str,
    /// A shape before the text, and whether it spins.
    pub health: Option<(Health, bool)>,
    pub has_back: bool,
}

impl Panel {
    pub(super) fn title(&mut self, ui: &mut Ui, title: &Title<'_>) {
        let (palette, (id, rect)) = (
            palette(ui),
            ui.allocate_space(vec2(ui.available_width(), 58.0)),
        );
        let mut left = rect.left() + MARGIN;
        if title.has_back {
            let button =
                Rect::from_center_size(pos2(left + 5.0, rect.top() + 31.0), vec2(24.0, 32.0));
            let response = ui.interact(button, id.with("back"), Sense::click());
            let chevron =
                [(3.0, -6.0), (-3.0, 0.0), (3.0, 6.0)].map(|(x, y)| button.center() + vec2(x, y));
            ui.painter().line(
                chevron.into(),
                (
                    1.6,
                    if response.hovered() {
                        palette.text
                    } else {
                        palette.dim
                    },
                ),
            );
            announce(ui, &response, Role::Button, "Back", None);
            if response.clicked() {
                self.go_back();
            }
            left += 22.0;
        }
        let (width, indent) = (
            rect.right() - MARGIN - left,
            if title.health.is_some() { 17.0 } else { 0.0 },
        );
        if let Some((health, is_checking)) = title.health {
            shape(ui, pos2(left + 5.0, rect.top() + 23.0), health, is_checking);
        }
        let upper = line(
            ui,
            pos2(left + indent, rect.top() + 23.0),
            Align2::LEFT_CENTER,
            width - indent,
            &[(title.text, strong(15.0), palette.text)],
        );
        let lower = line(
            ui,
            pos2(left, rect.top() + 41.0),
            Align2::LEFT_CENTER,
            width,
            &[(title.below, regular(12.0), palette.dim)],
        );
        let heading = ui.interact(upper.union(lower), id.with("title"), Sense::hover());
        heading.widget_info(|| {
            WidgetInfo::labeled(
                Role::Heading,
                true,
                format!("{}. {}", title.text, title.below),
            )
        });
        if lower.width().max(upper.width() + indent) > width - 12.0 {
            heading.on_hover_text(format!("{}\n{}", title.text, title.below));
        }
    }
}

/// Between the side margins.
pub(super) fn inset<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    Frame::new()
        .inner_margin(Margin::symmetric(MARGIN as i8, 0))
        .show(ui, content)
        .inner
}

const FOOTER_HEIGHT: f32 = 39.0;
/// A little less than any page shows.
const PAGE_STEP: f32 = 380.0;

/// All the room that the footer leaves. `name` keeps each page's place apart.
pub(super) fn scrolling(ui: &Ui, name: &str) -> ScrollArea {
    ScrollArea::vertical()
        .id_salt(name)
        .auto_shrink(false)
        .max_height(ui.available_height() - FOOTER_HEIGHT)
}

pub(super) fn body(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    scrolling(ui, name).show(ui, |ui| {
        let pages = |key| ui.input(|input| input.num_presses(key)) as f32;
        let step = (pages(Key::PageUp) - pages(Key::PageDown)) * PAGE_STEP;
        if step != 0.0 {
            ui.scroll_with_delta(vec2(0.0, step));
        }
        ui.add_space(3.0);
        inset(ui, content);
        ui.add_space(MARGIN);
    });
}

pub(super) fn footer(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let whole = ui.max_rect();
    let rect = whole.with_min_y(whole.bottom() - FOOTER_HEIGHT);
    ui.painter()
        .hline(rect.x_range(), rect.top() + 0.5, (1.0, palette(ui).line));
    let row = egui::UiBuilder::new().max_rect(rect.shrink2(vec2(MARGIN - 3.0, 0.0)));
    ui.scope_builder(
        row.layout(egui::Layout::left_to_right(egui::Align::Center)),
        content,
    );
}

/// The monitor's own troubles.
pub(super) fn notices(ui: &mut Ui, status: &Status) {
    for notice in &status.notices {
        ui.add_space(8.0);
        warning(ui, &**notice);
    }
}

/// For a list with nothing in it.
pub(super) fn emptiness(ui: &mut Ui, health: Option<(Health, bool)>, what: &str, advice: &str) {
    ui.vertical_centered(|ui| {
        ui.set_max_width(280.0);
        let (_, above) = ui.allocate_space(vec2(20.0, 150.0));
        if let Some((health, is_checking)) = health {
            shape(
                ui,
                above.center_bottom() - vec2(0.0, 14.0),
                health,
                is_checking,
            );
        }
        paragraph(ui, what, strong(13.5), palette(ui).text);
        ui.add_space(4.0);
        aside(ui, advice);
    });
}
