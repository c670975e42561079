//! What lies over a page: a question, a repair, or a word of feedback.

use egui::{
    Align2, Area, Color32, Frame, Id, Margin, Modal, Order, Response, ScrollArea, Ui, vec2,
};
use mcptend_redact::Clean;

use super::Panel;
use crate::controls::{button, buttons, link, primary_button};
use crate::look::{palette, regular, strong};
use crate::marks::working;
use crate::text::{body, boxed, changed_line, code, paragraph, sentence};
use crate::{Action, Repair, RepairStage, View};

const TOAST_SECONDS: f64 = 1.5;

impl Panel {
    pub(super) fn dialogs(&mut self, ui: &mut Ui, view: &View) {
        if let Some(repair) = &view.repair {
            self.repair(ui, repair);
        } else if let Some(path) = self.file_to_open.clone() {
            let mut is_answered = false;
            let is_dismissed = dialog(ui, "Open this config?", |ui| {
                body(
                    ui,
                    format!(
                        "{path} opens in your editor. It may hold secrets, and a slip in it can cost the agent its servers."
                    ),
                );
                buttons(ui, |ui| {
                    is_answered = by_default(primary_button(ui, "Cancel")).clicked();
                    if button(ui, "Open").clicked() {
                        self.actions.push(Action::OpenFile(path.clone()));
                        is_answered = true;
                    }
                    if button(ui, "Folder").clicked() {
                        let folder = path
                            .rsplit_once(['/', '\\'])
                            .map_or(&*path, |(folder, _)| folder);
                        self.actions.push(Action::OpenFile(Clean::plain(folder)));
                        is_answered = true;
                    }
                    if button(ui, "Copy path").clicked() {
                        self.copy(ui, path.to_string());
                        is_answered = true;
                    }
                });
            });
            self.file_to_open.take_if(|_| is_answered || is_dismissed);
        } else {
            self.update_news(ui, view);
        }
        let now = ui.input(|input| input.time);
        self.toast
            .take_if(|(_, since)| now - *since > TOAST_SECONDS);
        if let Some(notice) = &view.notice {
            banner(ui, |ui| {
                paragraph(ui, sentence(notice), regular(12.5), palette(ui).text);
                self.actions.extend(
                    link(ui, "Dismiss")
                        .clicked()
                        .then_some(Action::DismissNotice),
                );
            });
        } else if let Some((word, _)) = self.toast {
            banner(ui, |ui| {
                drop(paragraph(ui, word, regular(12.5), palette(ui).text))
            });
            ui.ctx().request_repaint_after_secs(0.4);
        }
    }

    fn repair(&mut self, ui: &mut Ui, repair: &Repair) {
        let is_dismissed = dialog(ui, &repair.title, |ui| {
            ScrollArea::vertical()
                .max_height(340.0)
                .min_scrolled_height(340.0)
                .show(ui, |ui| {
                    for (path, lines) in &repair.diffs {
                        let indents = lines
                            .iter()
                            .map(|line| line.text.len() - line.text.trim_start_matches(' ').len());
                        let indent = indents.min().unwrap_or(0);
                        boxed(ui, palette(ui).fill, |ui| {
                            code(
                                ui,
                                lines.first().map_or(path.to_string(), |first| {
                                    format!("{path}:{}", first.number)
                                }),
                                palette(ui).dim,
                            );
                            lines.iter().for_each(|line| {
                                changed_line(ui, &format!("{} {}", line.sign, &line.text[indent..]))
                            });
                        });
                        ui.add_space(8.0);
                    }
                    repair
                        .remarks
                        .iter()
                        .for_each(|remark| drop(body(ui, sentence(remark.trim()))));
                });
            match &repair.stage {
                RepairStage::Working => working(ui, "Trying it out…"),
                RepairStage::Asking(question) => {
                    body(ui, &**question);
                    buttons(ui, |ui| {
                        self.actions.extend(
                            primary_button(ui, "Yes")
                                .clicked()
                                .then_some(Action::Answer(true)),
                        );
                        self.actions.extend(
                            by_default(button(ui, "No"))
                                .clicked()
                                .then_some(Action::Answer(false)),
                        );
                    });
                }
                RepairStage::Done { can_undo } => buttons(ui, |ui| {
                    self.actions.extend(
                        by_default(primary_button(ui, "Done"))
                            .clicked()
                            .then_some(Action::DismissRepair),
                    );
                    self.actions.extend(
                        (*can_undo && button(ui, "Undo…").clicked()).then_some(Action::Undo),
                    );
                }),
            }
        });
        self.actions
            .extend(is_dismissed.then_some(Action::DismissRepair));
    }
}

/// Returns whether it was dismissed with Escape or a click beside it.
pub(super) fn dialog(ui: &Ui, title: &str, content: impl FnOnce(&mut Ui)) -> bool {
    let frame = Frame::popup(ui.style()).corner_radius(12).inner_margin(16);
    // It hangs from the top, so that it does not jump as its content grows.
    let area =
        Modal::default_area(Id::unique("dialog")).anchor(Align2::CENTER_TOP, vec2(0.0, 64.0));
    let modal = Modal::new(Id::unique("dialog"))
        .area(area)
        .frame(frame)
        .backdrop_color(Color32::from_black_alpha(90));
    let shown = modal.show(ui.ctx(), |ui| {
        ui.set_width(312.0);
        paragraph(ui, title, strong(14.0), palette(ui).text);
        ui.add_space(8.0);
        content(ui);
    });
    shown.should_close()
}

/// Gives a dialog's button the focus while nothing in the dialog has it.
pub(super) fn by_default(button: Response) -> Response {
    let focused = button
        .ctx
        .memory(|memory| memory.focused())
        .and_then(|id| button.ctx.read_response(id));
    if focused.is_none_or(|focused| focused.layer_id != button.layer_id) {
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
