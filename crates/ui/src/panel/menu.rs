//! What can be done with a server, from its row's menu, its card or the keyboard.

use egui::{Key, Modifiers, Popup, Response, Ui};
use mcptend_model::Server;
use mcptend_status::prose::{Prose, Reader, question};

use super::Panel;
use crate::controls::menu_item;
use crate::{Action, Mark, View};

#[derive(Clone, Copy)]
pub(super) enum Copying {
    Details,
    Errors,
    Question,
}

pub(super) fn is_paused(server: &Server) -> bool {
    server.entries.iter().any(|entry| entry.paused)
}

pub(super) fn differs(server: &Server) -> bool {
    server
        .entries
        .iter()
        .flat_map(|entry| entry.problems())
        .any(|finding| finding.code.is_difference())
}

impl Panel {
    pub(super) fn context_menu(&mut self, row: &Response, view: &View, server: &Server) {
        let is_asked = row.has_focus()
            && row
                .ctx
                .input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::F10));
        let popup = Popup::context_menu(row).accessible_name("Server");
        // Opened by key, it has no pointer to lie at.
        let is_by_key = is_asked
            || (row.context_menu_opened()
                && Popup::position_of_id(&row.ctx, popup.get_id()).is_none());
        let popup = if is_by_key {
            popup.anchor(row.rect)
        } else {
            popup
        };
        let popup = if is_asked {
            popup.open_memory(egui::SetOpenCommand::Bool(true))
        } else {
            popup
        };
        popup.show(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let (paused, needs_you) = (is_paused(server), server.health().needs_you());
            let pause = menu_item(ui, if paused { "Resume" } else { "Pause" });
            if is_by_key
                && ui.memory(|memory| memory.focused().is_none_or(|focused| focused == row.id))
            {
                pause.request_focus();
            }
            let marking = [
                (pause.clicked(), Mark::Paused, !paused),
                (
                    menu_item(ui, if server.pinned { "Unpin" } else { "Pin" }).clicked(),
                    Mark::Pinned,
                    !server.pinned,
                ),
                (menu_item(ui, "Hide").clicked(), Mark::Hidden, true),
            ];
            let copying = [
                (menu_item(ui, "Copy Details").clicked(), Copying::Details),
                (
                    needs_you && menu_item(ui, "Copy Errors").clicked(),
                    Copying::Errors,
                ),
                (
                    needs_you && menu_item(ui, "Ask an Agent").clicked(),
                    Copying::Question,
                ),
            ];
            let intending = [
                (
                    differs(server) && menu_item(ui, "Mark as Intended").clicked(),
                    Mark::Intended,
                    true,
                ),
                (
                    server.intended
                        && !differs(server)
                        && menu_item(ui, "Unmark as Intended").clicked(),
                    Mark::Intended,
                    false,
                ),
            ];
            if let Some((_, mark, is_set)) = marking
                .into_iter()
                .chain(intending)
                .find(|(is_clicked, ..)| *is_clicked)
            {
                self.mark(server, mark, is_set);
                ui.close();
            } else if let Some((_, what)) = copying.into_iter().find(|(is_clicked, _)| *is_clicked)
            {
                self.copy_about(ui, view, server, what);
                ui.close();
            }
        });
    }

    pub(super) fn mark(&mut self, server: &Server, mark: Mark, is_set: bool) {
        self.actions
            .push(Action::Mark(server.name.clone(), mark, is_set));
    }

    pub(super) fn copy_about(&mut self, ui: &Ui, view: &View, server: &Server, what: Copying) {
        let snapshot = &view.snapshot();
        let text = match what {
            Copying::Details => Prose {
                snapshot,
                reader: Reader::Person,
            }
            .server(server),
            Copying::Errors => Prose {
                snapshot,
                reader: Reader::Person,
            }
            .errors(server),
            Copying::Question => question(
                &Prose {
                    snapshot,
                    reader: Reader::Model,
                }
                .server(server),
            ),
        };
        self.copy(ui, text);
    }
}
