//! What lies over a page: a question, a repair, or a word of feedback.

use std::mem::discriminant;

use egui::{Key, ScrollArea, TextEdit, Ui};
use mcptend_model::Clean;

use super::Panel;
use super::overlay::{as_default, banner, dialog};
use crate::action::{Action, CopyRequest, Typed};
use crate::controls::{button, buttons, field_frame, link, primary_button};
use crate::look::{palette, regular};
use crate::marks::working;
use crate::text::{body, boxed, code, diff_line, paragraph, sentence};
use crate::view::{FileDiff, Repair, RepairStage, View};

/// How long "Copied" shows.
const COPIED_SECONDS: f64 = 1.5;
/// The most room that a repair's diffs and remarks take before they scroll.
const REPAIR_HEIGHT: f32 = 340.0;

impl Panel {
    pub(super) fn has_dialog(&self, view: &View) -> bool {
        view.repair.is_some()
            || self.file_to_open.is_some()
            || self.app_to_grant.is_some()
            || self.asks_about_updates(view)
    }

    pub(super) fn dialogs(&mut self, ui: &mut Ui, view: &View) {
        if let Some(repair) = &view.repair {
            self.repair_dialog(ui, repair);
        } else if let Some(path) = self.file_to_open.clone() {
            self.open_file_dialog(ui, &path);
        } else if let Some(app) = self.app_to_grant.clone() {
            self.full_control_dialog(ui, &app);
        } else {
            self.update_news(ui, view);
        }
        self.feedback_banner(ui, view);
    }

    /// The app's notice, or else the word that something was copied.
    fn feedback_banner(&mut self, ui: &Ui, view: &View) {
        let now = ui.input(|input| input.time);
        self.copied_at.take_if(|at| now - *at > COPIED_SECONDS);
        if let Some(notice) = &view.notice {
            banner(ui, |ui| {
                paragraph(ui, sentence(notice), regular(12.5), palette(ui).text);
                if link(ui, "Dismiss").clicked() {
                    self.actions.push(Action::DismissNotice);
                }
            });
        } else if self.copied_at.is_some() {
            banner(ui, |ui| {
                paragraph(ui, "Copied", regular(12.5), palette(ui).text);
            });
            ui.ctx().request_repaint_after_secs(0.4);
        }
    }

    fn open_file_dialog(&mut self, ui: &Ui, path: &Clean) {
        let caution = format!(
            "{path} opens in your editor. It may hold secrets, and a slip in it can cost the agent its servers."
        );
        let mut is_answered = false;
        let is_dismissed = dialog(ui, "Open this config?", |ui| {
            body(ui, caution);
            buttons(ui, |ui| is_answered = self.open_file_buttons(ui, path));
        });
        if is_answered || is_dismissed {
            self.file_to_open = None;
        }
    }

    /// Returns whether one of them was clicked.
    fn open_file_buttons(&mut self, ui: &mut Ui, path: &Clean) -> bool {
        let cancel = as_default(primary_button(ui, "Cancel")).clicked();
        let open = button(ui, "Open").clicked();
        let open_folder = button(ui, "Folder").clicked();
        let copy_path = button(ui, "Copy path").clicked();
        if open {
            self.actions.push(Action::OpenFile(path.clone()));
        }
        if open_folder {
            self.actions.push(Action::OpenFile(folder_of(path)));
        }
        if copy_path {
            self.copy(ui, CopyRequest::Text(path.to_string()));
        }
        cancel || open || open_folder || copy_path
    }

    fn repair_dialog(&mut self, ui: &Ui, repair: &Repair) {
        let is_dismissed = dialog(ui, &repair.title, |ui| {
            let area = ScrollArea::vertical()
                .max_height(REPAIR_HEIGHT)
                .min_scrolled_height(REPAIR_HEIGHT);
            area.show(ui, |ui| {
                // The remarks come first, so that a long diff hides no warning.
                for remark in repair.remarks.iter().filter(|remark| !remark.is_empty()) {
                    body(ui, sentence(remark.trim()));
                }
                for diff in &repair.diffs {
                    ui.add_space(8.0);
                    diff_box(ui, diff);
                }
            });
            if !repair.diffs.is_empty() {
                ui.add_space(8.0);
            }
            // Each stage has controls of its own, so that none inherits the focus from the one before.
            ui.push_id(discriminant(&repair.stage), |ui| {
                self.repair_controls(ui, &repair.stage)
            });
        });
        if is_dismissed {
            self.answer.clear();
            self.actions.push(Action::DismissRepair);
        }
    }

    fn value_field(&mut self, ui: &mut Ui, question: &str, is_secret: bool) {
        body(ui, question);
        ui.add_space(6.0);
        let field = TextEdit::singleline(&mut self.answer)
            .password(is_secret)
            .frame(field_frame(ui))
            .font(regular(13.0))
            .desired_width(f32::INFINITY);
        let field = ui.add(field).accessible_name("Value");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        as_default(field);
        buttons(ui, |ui| {
            if primary_button(ui, "Go on").clicked() || is_entered {
                self.actions
                    .push(Action::Enter(Typed(std::mem::take(&mut self.answer))));
            }
            if button(ui, "Stop").clicked() {
                self.answer.clear();
                self.actions.push(Action::DismissRepair);
            }
        });
    }

    fn repair_controls(&mut self, ui: &mut Ui, stage: &RepairStage) {
        match stage {
            RepairStage::Working => {
                working(ui, "Trying it out… This can take a minute.");
                buttons(ui, |ui| {
                    if button(ui, "Stop").clicked() {
                        self.actions.push(Action::DismissRepair);
                    }
                });
            }
            RepairStage::Asking(question) => {
                body(ui, &**question);
                buttons(ui, |ui| {
                    let yes = primary_button(ui, "Yes");
                    if yes.clicked() {
                        // Else a second press of Return would agree to the next question, unread.
                        yes.surrender_focus();
                        self.actions.push(Action::Answer(true));
                    }
                    if as_default(button(ui, "No")).clicked() {
                        self.actions.push(Action::Answer(false));
                    }
                });
            }
            RepairStage::Entering {
                question,
                is_secret,
            } => self.value_field(ui, question, *is_secret),
            RepairStage::Done { can_undo } => buttons(ui, |ui| {
                if as_default(primary_button(ui, "Done")).clicked() {
                    self.actions.push(Action::DismissRepair);
                }
                if *can_undo && button(ui, "Undo…").clicked() {
                    self.actions.push(Action::Undo);
                }
            }),
        }
    }
}

fn folder_of(path: &str) -> Clean {
    match path.rsplit_once(['/', '\\']) {
        Some((folder, _)) => Clean::plain(folder),
        None => Clean::plain(path),
    }
}

/// A file's changed lines, without the indentation that they all share.
fn diff_box(ui: &mut Ui, diff: &FileDiff) {
    let FileDiff { path, lines } = diff;
    let place = match lines.first() {
        Some(first) => format!("{path}:{}", first.number),
        None => path.to_string(),
    };
    let indent = lines
        .iter()
        .map(|line| line.text.len() - line.text.trim_start_matches(' ').len())
        .min()
        .unwrap_or(0);
    boxed(ui, palette(ui).fill, |ui| {
        code(ui, place, palette(ui).dim);
        for line in lines {
            diff_line(ui, &format!("{} {}", line.sign, &line.text[indent..]));
        }
    });
}
