//! The keyboard. Tab reaches every control; these are the short ways.

use std::sync::Arc;

use egui::{Event, FocusDirection, Key, Modifiers, Popup, Ui};
use mcptend_model::Server;

use super::list::{TABS, search_field};
use super::menu::Copying;
use super::outline::Item;
use super::rows::row_id;
use super::{Page, Panel};
use crate::{Action, View};

const UP_AND_DOWN: [(Key, isize); 2] = [(Key::ArrowUp, -1), (Key::ArrowDown, 1)];
const PAGING: [(Key, isize); 2] = [(Key::PageUp, -10), (Key::PageDown, 10)];
const SIDEWAYS: [(Key, isize); 2] = [(Key::ArrowLeft, -1), (Key::ArrowRight, 1)];

impl Panel {
    pub(super) fn take_keys(&mut self, ui: &Ui, view: &View) {
        // A menu or a dialog has the keyboard to itself.
        if Popup::is_any_open(ui.ctx())
            || view.repair.is_some()
            || self.file_to_open.is_some()
            || self.asks_about_updates(view)
        {
            return;
        }
        let pressed = |modifiers: Modifiers, key: Key| {
            ui.input_mut(|input| input.consume_key(modifiers, key))
        };
        let focused = ui.memory(|memory| memory.focused());
        let is_typing = focused == Some(search_field());
        if pressed(Modifiers::NONE, Key::Escape) {
            self.go_back();
        } else if pressed(Modifiers::COMMAND, Key::W) {
            self.actions.push(Action::Close);
        } else if pressed(Modifiers::COMMAND, Key::Q) {
            self.actions.push(Action::Quit);
        } else if !view.memory.welcomed {
        } else if pressed(Modifiers::COMMAND, Key::F) {
            self.start_search(ui);
        } else if pressed(Modifiers::COMMAND, Key::Comma) {
            self.open_settings();
        } else if pressed(Modifiers::COMMAND, Key::R) {
            let name = self.current(view).map(|server| server.name.clone());
            self.actions.push(Action::Check(name));
        } else if ui.input(|input| input.events.contains(&Event::Copy)) && !is_typing {
            if let Some(server) = self.current(view) {
                self.copy_about(
                    ui,
                    view,
                    server,
                    if server.health().needs_you() {
                        Copying::Errors
                    } else {
                        Copying::Details
                    },
                );
            }
        } else if matches!(self.page, Page::Card(_))
            && let Some(step) = step_of(ui, &UP_AND_DOWN)
        {
            self.turn_card(step, view);
        } else if self.page != Page::List {
        } else if let Some(step) = step_of(ui, &UP_AND_DOWN).or_else(|| step_of(ui, &PAGING)) {
            self.move_selection(step);
        } else if !is_typing && let Some(step) = step_of(ui, &SIDEWAYS) {
            let now = TABS
                .iter()
                .position(|(tab, _)| *tab == self.filter.tab)
                .unwrap_or(0);
            self.filter.tab = TABS[(now + TABS.len()).saturating_add_signed(step) % TABS.len()].0;
        } else if (is_typing
            || focused.is_none()
            || focused == self.selected.as_deref().map(row_id))
            && pressed(Modifiers::NONE, Key::Enter)
        {
            self.move_selection(0);
            let outline = self.outline();
            if let Some(&index) = self
                .selected
                .as_ref()
                .and_then(|key| outline.index_of.get(key))
            {
                self.open(&outline.rows[index].item, view);
            }
        }
    }

    /// Closes the innermost thing that is open.
    pub(super) fn go_back(&mut self) {
        match self.page.clone() {
            Page::Compare(name) => self.go_to(Page::Card(name)),
            Page::List if self.filter.query.is_some() => self.filter.query = None,
            Page::List => self.actions.push(Action::Close),
            _ => self.go_to(Page::List),
        }
        self.follows_selection = true;
    }

    /// With nothing selected, any step leads to the first row.
    fn move_selection(&mut self, step: isize) {
        let outline = self.outline();
        let keys = outline
            .rows
            .iter()
            .filter(|row| !matches!(row.item, Item::Heading(_)))
            .map(|row| &row.key);
        let keys: Vec<&Arc<str>> = keys.collect();
        let now = keys
            .iter()
            .position(|key| Some(*key) == self.selected.as_ref());
        let next = now.map_or(0, |now| now.saturating_add_signed(step).min(keys.len() - 1));
        (self.selected, self.follows_selection) = (keys.get(next).copied().cloned(), true);
    }

    /// To the card of the list's next or previous server, as if the list were still in sight.
    fn turn_card(&mut self, step: isize, view: &View) {
        let outline = self.outline();
        let Some(&now) = self
            .selected
            .as_ref()
            .and_then(|key| outline.index_of.get(key))
        else {
            return;
        };
        let mut onward =
            (1..).map_while(|rows| outline.rows.get(now.checked_add_signed(step * rows)?));
        if let Some(row) =
            onward.find(|row| matches!(row.item, Item::Server(_) | Item::Entry { .. }))
        {
            self.selected = Some(Arc::clone(&row.key));
            self.open(&row.item, view);
        }
    }

    /// The server whose card is open, or whose row is selected.
    fn current<'a>(&mut self, view: &'a View) -> Option<&'a Server> {
        let outline = self.outline();
        match &self.page {
            Page::Card(name) | Page::Compare(name) => view.status.server(name),
            Page::List => {
                match outline.rows[*outline.index_of.get(self.selected.as_ref()?)?].item {
                    Item::Server(server) | Item::Entry { server, .. } => {
                        view.status.servers.get(server)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// Takes a press of one of these keys, which then does not move the focus as well.
fn step_of(ui: &Ui, steps: &[(Key, isize)]) -> Option<isize> {
    let (_, step) = steps
        .iter()
        .find(|(key, _)| ui.input_mut(|input| input.consume_key(Modifiers::NONE, *key)))?;
    ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
    Some(*step)
}
