//! The panel's pages, and the ways from one to another.

use std::collections::BTreeSet;

use egui::{Id, Ui};
use mcptend_model::{Clean, Server, Status};

use super::Panel;
use super::outline::{Item, Tab};
use crate::action::Action;

#[derive(Clone, Default, PartialEq)]
pub(super) enum Page {
    /// The first page, with its three tabs.
    #[default]
    List,
    /// All about the server with this name.
    Card(Clean),
    /// Each agent's version of the server with this name.
    Compare(Clean),
    /// Where the server with this name is switched, copied and removed.
    Manage(Clean),
    Add,
    /// A file with a fault, or one that waits for trust.
    File(Clean),
    Settings(Section),
}

/// A tab of the settings.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    General,
    Servers,
    Agents,
    Connect,
    About,
}

pub(super) fn search_field_id() -> Id {
    Id::unique("search")
}

impl Panel {
    pub(super) fn go_to(&mut self, page: Page) {
        self.page = page;
        self.unfolded.clear();
    }

    /// Closes the innermost thing that is open.
    pub(super) fn go_back(&mut self) {
        match self.page.clone() {
            Page::Compare(name) | Page::Manage(name) => self.go_to(Page::Card(name)),
            Page::List if self.filter.query.is_some() => self.filter.query = None,
            Page::List => self.actions.push(Action::Close),
            _ => self.go_to(Page::List),
        }
        self.follows_selection = true;
    }

    pub fn open_settings(&mut self) {
        self.go_to(Page::Settings(Section::General));
    }

    pub(super) fn open_comparison(&mut self, server: &Server) {
        self.actions.push(Action::Compare(server.name.clone()));
        self.go_to(Page::Compare(server.name.clone()));
    }

    pub(super) fn open_search(&mut self, ui: &Ui) {
        self.page = Page::List;
        if self.filter.tab == Tab::Apps {
            self.filter.tab = Tab::Servers;
        }
        self.filter.query.get_or_insert_default();
        ui.memory_mut(|memory| memory.request_focus(search_field_id()));
    }

    /// Does what a click on a row of the list stands for.
    pub(super) fn open_item(&mut self, item: &Item, status: &Status) {
        if let Some(page) = page_of(item, status) {
            return self.go_to(page);
        }
        match item {
            Item::Agent(summary) => {
                let name = &status.agents[summary.index].name;
                toggle(&mut self.filter.open_agents, name);
            }
            Item::More { agent, .. } => {
                let name = &status.agents[*agent].name;
                toggle(&mut self.filter.unfolded_agents, name);
            }
            Item::Config(path) => self.file_to_open = Some(path.clone()),
            _ => {}
        }
    }
}

/// The card of the server or the file that a row stands for.
pub(super) fn page_of(item: &Item, status: &Status) -> Option<Page> {
    match item {
        Item::Fault(index) => Some(Page::File(status.files[*index].path.clone())),
        Item::Untrusted { path, .. } => Some(Page::File(path.clone())),
        _ => Some(Page::Card(item.server(status)?.name.clone())),
    }
}

fn toggle(set: &mut BTreeSet<Clean>, name: &Clean) {
    if !set.remove(name) {
        set.insert(name.clone());
    }
}
