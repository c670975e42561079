//! The keyboard's shortcuts. Besides these, Tab reaches every control.

use std::sync::Arc;

use egui::{Event, FocusDirection, Key, Modifiers, Popup, Ui};
use mcptend_model::Server;

use super::Panel;
use super::navigation::{Page, page_of, search_field_id};
use super::outline::{Item, TABS};
use super::rows::row_id;
use crate::action::{Action, CopyRequest};
use crate::view::View;

// Keys, each with the number of rows or tabs that it moves by.
const UP_AND_DOWN: [(Key, isize); 2] = [(Key::ArrowUp, -1), (Key::ArrowDown, 1)];
const PAGING: [(Key, isize); 2] = [(Key::PageUp, -10), (Key::PageDown, 10)];
const SIDEWAYS: [(Key, isize); 2] = [(Key::ArrowLeft, -1), (Key::ArrowRight, 1)];

impl Panel {
    /// Acts on at most one key in a frame.
    pub(super) fn handle_keys(&mut self, ui: &Ui, view: &View) {
        // A menu or a dialog has the keyboard to itself.
        if Popup::is_any_open(ui.ctx()) || self.has_dialog(view) {
            return;
        }
        if self.handle_closing_keys(ui) {
            return;
        }
        if !view.memory.welcomed || self.handle_command_keys(ui, view) {
            return;
        }
        match self.page {
            Page::List => self.handle_list_keys(ui, view),
            Page::Card(_) | Page::File(_) => {
                if let Some(step) = take_step(ui, &UP_AND_DOWN) {
                    for _ in 0..step.abs() {
                        self.open_neighbouring_card(step.signum(), view);
                    }
                }
            }
            _ => {}
        }
    }

    /// The keys that work even on the first run's page. Returns whether one was pressed.
    fn handle_closing_keys(&mut self, ui: &Ui) -> bool {
        if take_key(ui, Modifiers::NONE, Key::Escape) {
            self.go_back();
        } else if take_key(ui, Modifiers::COMMAND, Key::W) {
            self.actions.push(Action::Close);
        } else if take_key(ui, Modifiers::COMMAND, Key::Q) {
            self.actions.push(Action::Quit);
        } else {
            return false;
        }
        true
    }

    /// The keys that work on every other page. Returns whether one was pressed.
    fn handle_command_keys(&mut self, ui: &Ui, view: &View) -> bool {
        if take_key(ui, Modifiers::COMMAND, Key::F) {
            self.open_search(ui);
        } else if take_key(ui, Modifiers::COMMAND, Key::Comma) {
            self.open_settings();
        } else if take_key(ui, Modifiers::COMMAND, Key::R) {
            let name = self.current_server(view).map(|server| server.name.clone());
            self.actions.push(Action::Check(name));
        } else if ui.input(|input| input.events.contains(&Event::Copy)) && !is_typing(ui) {
            self.copy_current_server(ui, view);
        } else {
            return false;
        }
        true
    }

    fn handle_list_keys(&mut self, ui: &Ui, view: &View) {
        if let Some(step) = take_step(ui, &UP_AND_DOWN).or_else(|| take_step(ui, &PAGING)) {
            self.move_selection(step);
        } else if !is_typing(ui)
            && let Some(step) = take_step(ui, &SIDEWAYS)
        {
            self.switch_tab(step);
        } else if !self.is_focus_on_a_control(ui) && take_key(ui, Modifiers::NONE, Key::Enter) {
            self.open_selection(view);
        } else if !is_typing(ui)
            && let Some(snippet) = take_paste(ui)
        {
            self.open_add_page(ui, snippet);
        }
    }

    /// Whether the focus is on something that takes Enter for itself.
    fn is_focus_on_a_control(&self, ui: &Ui) -> bool {
        let Some(focused) = ui.memory(|memory| memory.focused()) else {
            return false;
        };
        let selected_row = self.selected.as_deref().map(row_id);
        focused != search_field_id() && Some(focused) != selected_row
    }

    fn copy_current_server(&mut self, ui: &Ui, view: &View) {
        let Some(server) = self.current_server(view) else {
            return;
        };
        let name = server.name.clone();
        if server.health().needs_you() {
            self.copy(ui, CopyRequest::ServerErrors(name));
        } else {
            self.copy(ui, CopyRequest::ServerDetails(name));
        }
    }

    /// The first tab follows the last.
    fn switch_tab(&mut self, step: isize) {
        let current = TABS
            .iter()
            .position(|(tab, _)| *tab == self.filter.tab)
            .unwrap_or(0);
        let next = (current.cast_signed() + step).rem_euclid(TABS.len().cast_signed());
        self.filter.tab = TABS[next.cast_unsigned()].0;
    }

    /// With nothing selected, any step leads to the first row.
    fn move_selection(&mut self, step: isize) {
        let outline = self.outline();
        let keys: Vec<&Arc<str>> = outline
            .rows
            .iter()
            .filter(|row| !matches!(row.item, Item::Heading(_)))
            .map(|row| &row.key)
            .collect();
        let current = keys
            .iter()
            .position(|key| Some(*key) == self.selected.as_ref());
        let next = match current {
            Some(current) => current.saturating_add_signed(step).min(keys.len() - 1),
            None => 0,
        };
        self.selected = keys.get(next).map(|key| Arc::clone(key));
        self.follows_selection = true;
    }

    /// Opens the selected row, or else the first.
    fn open_selection(&mut self, view: &View) {
        self.move_selection(0);
        let outline = self.outline();
        if let Some(index) = self.selected_index(&outline) {
            self.open_item(&outline.rows[index].item, &view.status);
        }
    }

    /// Goes to the card of the list's next or previous server or file, as if the list were still in sight.
    fn open_neighbouring_card(&mut self, step: isize, view: &View) {
        let outline = self.outline();
        let Some(mut index) = self.selected_index(&outline) else {
            return;
        };
        while let Some(next) = index.checked_add_signed(step)
            && let Some(row) = outline.rows.get(next)
        {
            // A file has a row for each of its faults, and one card.
            if let Some(page) = page_of(&row.item, &view.status)
                && page != self.page
            {
                self.selected = Some(Arc::clone(&row.key));
                self.go_to(page);
                return;
            }
            index = next;
        }
    }

    /// The server whose card is open, or whose row is selected.
    fn current_server<'a>(&mut self, view: &'a View) -> Option<&'a Server> {
        match &self.page {
            Page::Card(name) | Page::Compare(name) => view.status.server(name),
            Page::List => {
                let outline = self.outline();
                let index = self.selected_index(&outline)?;
                outline.rows[index].item.server(&view.status)
            }
            _ => None,
        }
    }
}

fn is_typing(ui: &Ui) -> bool {
    ui.memory(|memory| memory.focused()) == Some(search_field_id())
}

/// What has just been pasted. No field gets it afterwards.
fn take_paste(ui: &Ui) -> Option<String> {
    ui.input_mut(|input| {
        let mut pastes = input
            .events
            .extract_if(.., |event| matches!(event, Event::Paste(_)));
        match pastes.next() {
            Some(Event::Paste(text)) => Some(text),
            _ => None,
        }
    })
}

/// Returns whether the key was pressed. No control sees that press afterwards.
fn take_key(ui: &Ui, modifiers: Modifiers, key: Key) -> bool {
    ui.input_mut(|input| input.consume_key(modifiers, key))
}

/// Takes the presses of one of these keys, of which a slow frame may have several. It keeps egui from moving the focus
/// for them as well.
fn take_step(ui: &Ui, steps: &[(Key, isize)]) -> Option<isize> {
    for &(key, step) in steps {
        let presses = ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
        if presses > 0 {
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
            return Some(step * presses.cast_signed());
        }
    }
    None
}
