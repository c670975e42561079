//! The two kinds of box that lie over a page: a modal dialog, and a banner near the bottom.

use egui::{Align2, Area, Color32, Frame, Id, Margin, Modal, Order, Response, Ui, vec2};

use crate::text::heading;

/// Returns whether it was dismissed, with Escape or a click beside it.
pub(super) fn dialog(ui: &Ui, title: &str, content: impl FnOnce(&mut Ui)) -> bool {
    let id = Id::unique("dialog");
    let frame = Frame::popup(ui.style()).corner_radius(12).inner_margin(16);
    // It hangs from the top, so that it does not jump as its content grows.
    let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 64.0));
    let modal = Modal::new(id)
        .area(area)
        .frame(frame)
        .backdrop_color(Color32::from_black_alpha(90));
    let shown = modal.show(ui.ctx(), |ui| {
        ui.set_width(312.0);
        heading(ui, title, 14.0);
        ui.add_space(8.0);
        content(ui);
    });
    shown.should_close()
}

/// Makes a button its dialog's default: it takes the focus while nothing else in the dialog has it.
pub(super) fn as_default(button: Response) -> Response {
    let focused_id = button.ctx.memory(|memory| memory.focused());
    let focused = focused_id.and_then(|id| button.ctx.read_response(id));
    let is_focus_in_dialog = focused.is_some_and(|focused| focused.layer_id == button.layer_id);
    if !is_focus_in_dialog {
        button.request_focus();
    }
    button
}

pub(super) fn banner(ui: &Ui, content: impl FnOnce(&mut Ui)) {
    let area = Area::new(Id::unique("banner"))
        .order(Order::Tooltip)
        .anchor(Align2::CENTER_BOTTOM, vec2(0.0, -50.0));
    area.show(ui.ctx(), |ui| {
        ui.set_max_width(320.0);
        Frame::popup(ui.style())
            .inner_margin(Margin::symmetric(14, 8))
            .show(ui, content);
    });
}
