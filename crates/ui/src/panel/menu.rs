//! The context menu of a server's row.

use egui::{Key, Modifiers, Popup, Response, SetOpenCommand, Ui};
use mcptend_model::{Mark, Server};

use super::Panel;
use crate::action::{Action, CopyRequest};
use crate::controls::menu_item;
use crate::summary::{differs, is_paused};

impl Panel {
    /// It opens on a right click, or on Shift+F10 while the row has the focus.
    pub(super) fn context_menu(&mut self, row: &Response, server: &Server) {
        let context = &row.ctx;
        let is_key_pressed = row.has_focus()
            && context.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::F10));
        let mut popup = Popup::context_menu(row).accessible_name("Server");

        // A menu that was opened by key has no pointer position, and hangs from its row.
        let has_position = Popup::position_of_id(context, popup.get_id()).is_some();
        let is_opened_by_key = is_key_pressed || (row.context_menu_opened() && !has_position);
        if is_opened_by_key {
            popup = popup.anchor(row.rect);
        }
        if is_key_pressed {
            popup = popup.open_memory(SetOpenCommand::Bool(true));
        }

        popup.show(|ui| {
            let focused = ui.memory(|memory| memory.focused());
            let takes_focus = is_opened_by_key && focused.is_none_or(|id| id == row.id);
            let Some(action) = show_items(ui, server, takes_focus) else {
                return;
            };
            match action {
                Action::Copy(request) => self.copy(ui, request),
                action => self.actions.push(action),
            }
            ui.close();
        });
    }
}

/// Returns the action of the item that was clicked.
fn show_items(ui: &mut Ui, server: &Server, focuses_first: bool) -> Option<Action> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut chosen = None;
    for (index, (label, action)) in items(server).into_iter().enumerate() {
        let item = menu_item(ui, label);
        if index == 0 && focuses_first {
            item.request_focus();
        }
        if item.clicked() {
            chosen.get_or_insert(action);
        }
    }
    chosen
}

/// The label and the action of each item that applies to this server.
fn items(server: &Server) -> Vec<(&'static str, Action)> {
    let name = || server.name.clone();
    let mark = |mark, is_set| Action::Mark(name(), mark, is_set);
    let is_paused = is_paused(server);
    let pause_label = if is_paused { "Resume" } else { "Pause" };
    let pin_label = if server.pinned { "Unpin" } else { "Pin" };

    let mut items = vec![
        (pause_label, mark(Mark::Paused, !is_paused)),
        (pin_label, mark(Mark::Pinned, !server.pinned)),
        ("Hide", mark(Mark::Hidden, true)),
    ];
    let details = CopyRequest::ServerDetails(name());
    items.push(("Copy Details", Action::Copy(details)));
    if server.health().needs_you() {
        let errors = CopyRequest::ServerErrors(name());
        items.push(("Copy Errors", Action::Copy(errors)));
        let question = CopyRequest::ServerQuestion(name());
        items.push(("Ask an Agent", Action::Copy(question)));
    }
    if differs(server) {
        items.push(("Mark as Intended", mark(Mark::Intended, true)));
    } else if server.intended {
        items.push(("Unmark as Intended", mark(Mark::Intended, false)));
    }
    items
}
