//! The panel: a list of agents or of servers, and the pages that open over it.

mod about;
mod apps;
mod card;
mod compare;
mod dialogs;
mod files;
mod frame;
mod keys;
mod list;
mod menu;
pub(crate) mod outline;
mod rows;
mod settings;
mod welcome;

use std::sync::Arc;

use egui::Ui;
use mcptend_redact::Clean;

use self::outline::{Filter, Item, Outline};
use crate::{Action, Subject, View, dress};

pub const PANEL_SIZE: [f32; 2] = [380.0, 560.0];

#[derive(Default)]
pub struct Panel {
    view: Arc<View>,
    page: Page,
    filter: Filter,
    /// Made anew only when the view or the filter changes, so that a frame costs the same for any number of servers.
    outline: Option<(Filter, Arc<Outline>)>,
    /// By its key, since the rows move as the results come in.
    selected: Option<Arc<str>>,
    /// The selection has moved by key, and has to be brought into sight.
    follows_selection: bool,
    /// Of the card's lists, those that are shown whole.
    unfolded: Vec<&'static str>,
    file_to_open: Option<Clean>,
    /// A word of feedback, and when it was given.
    toast: Option<(&'static str, f64)>,
    /// The question or the news about updates was put off, until the panel next opens.
    has_heard_of_updates: bool,
    actions: Vec<Action>,
}

#[derive(Clone, Default, PartialEq)]
enum Page {
    #[default]
    List,
    Card(Clean),
    Compare(Clean),
    /// A file with a fault, or one that waits for trust.
    File(Clean),
    Settings(settings::Section),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Tab {
    #[default]
    Agents,
    Servers,
    Apps,
}

impl Panel {
    pub fn set_view(&mut self, view: View) {
        // The user's own flip of the toggle shows at once, and is not undone by a view that was already on its way.
        if view.memory.problems_only != self.view.memory.problems_only {
            self.filter.problems_only = view.memory.problems_only;
        }
        (self.view, self.outline) = (Arc::new(view), None);
    }

    pub fn open_settings(&mut self) {
        self.go_to(Page::Settings(settings::Section::General));
    }

    /// Whether the user is in the middle of something that closing the panel would lose. A widget that is switched
    /// on in the settings takes the focus.
    pub fn is_busy(&self) -> bool {
        self.view.repair.is_some()
            || !self.view.memory.welcomed
            || matches!(self.page, Page::Settings(_))
    }

    pub fn subject(&self) -> Subject {
        match self.page {
            Page::Settings(_) => Subject::Settings,
            Page::List if self.filter.tab == Tab::Apps => Subject::Apps,
            _ => Subject::Servers,
        }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Vec<Action> {
        let view = Arc::clone(&self.view);
        dress(ui, &view);
        self.take_keys(ui, &view);
        // For the likes of "2 min ago".
        ui.ctx().request_repaint_after_secs(30.0);
        let server = |name: &Clean| view.status.server(name);
        match self.page.clone() {
            _ if !view.memory.welcomed => self.welcome(ui, &view),
            Page::Card(name) if let Some(server) = server(&name) => self.card(ui, &view, server),
            Page::Compare(name) if let Some(server) = server(&name) => {
                self.compare(ui, &view, server)
            }
            Page::File(path) if files::has_news(&view.status, &path) => self.file(ui, &view, &path),
            Page::Settings(section) => self.settings(ui, &view, section),
            Page::List if self.filter.tab == Tab::Apps => self.apps(ui, &view),
            // What the page was about may be gone.
            _ => {
                self.page = Page::List;
                self.list(ui, &view);
            }
        }
        self.dialogs(ui, &view);
        std::mem::take(&mut self.actions)
    }

    fn outline(&mut self) -> Arc<Outline> {
        self.outline.take_if(|(filter, _)| *filter != self.filter);
        let made = || {
            (
                self.filter.clone(),
                Arc::new(Outline::of(&self.view, &self.filter)),
            )
        };
        Arc::clone(&self.outline.get_or_insert_with(made).1)
    }

    fn go_to(&mut self, page: Page) {
        (self.page, self.unfolded) = (page, Vec::new());
    }

    fn open(&mut self, item: &Item, view: &View) {
        let flip = |set: &mut std::collections::BTreeSet<Clean>, agent: usize| {
            let name = &view.status.agents[agent].name;
            if !set.remove(name) {
                set.insert(name.clone());
            }
        };
        match item {
            Item::Heading(_) => {}
            Item::Agent(summary) => flip(&mut self.filter.open, summary.index),
            Item::More { agent, .. } => flip(&mut self.filter.whole, *agent),
            Item::Server(server) | Item::Entry { server, .. } => {
                self.go_to(Page::Card(view.status.servers[*server].name.clone()));
            }
            Item::Fault(fault) => self.go_to(Page::File(view.status.files[*fault].path.clone())),
            Item::Untrusted { path, .. } => self.go_to(Page::File(path.clone())),
            Item::Config(path) => self.file_to_open = Some(path.clone()),
        }
    }

    fn copy(&mut self, ui: &Ui, text: String) {
        self.actions.push(Action::Copy(text));
        self.toast = Some(("Copied", ui.input(|input| input.time)));
    }
}
