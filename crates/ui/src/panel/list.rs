//! The panel's first page.

use egui::{Frame, Id, Margin, Rect, TextEdit, Ui, vec2};
use mcptend_model::Health;
use mcptend_model::time::ago;

use super::frame::{Title, emptiness, footer, inset, notices, scrolling};
use super::outline::Outline;
use super::{Panel, Tab};
use crate::controls::{at_the_right, quiet_button, segments, tick};
use crate::look::{palette, regular};
use crate::marks::spinner;
use crate::text::sentence;
use crate::{Action, View};

pub(super) const TABS: [(Tab, &str); 3] = [
    (Tab::Agents, "Agents"),
    (Tab::Servers, "Servers"),
    (Tab::Apps, "Apps"),
];

pub(super) fn search_field() -> Id {
    Id::unique("search")
}

impl Panel {
    pub(super) fn list(&mut self, ui: &mut Ui, view: &View) {
        let outline = self.outline();
        let age = match view.status.checked {
            _ if outline.is_checking => "checking…".into(),
            Some(checked) => format!("checked {}", ago(checked, &view.now())),
            None => "not checked yet".into(),
        };
        let below = if outline.fine > 0 {
            format!("{} fine · {age}", outline.fine)
        } else {
            sentence(&age)
        };
        self.title(
            ui,
            &Title {
                text: &outline.headline,
                below: &below,
                health: None,
                has_back: false,
            },
        );
        inset(ui, |ui| {
            ui.add_space(2.0);
            self.filter.tab = segments(ui, "", self.filter.tab, &TABS).unwrap_or(self.filter.tab);
            self.search(ui);
            notices(ui, &view.status);
            ui.add_space(10.0);
        });
        let outline = self.outline();
        self.rows(ui, view, &outline);
        footer(ui, |ui| {
            if tick(ui, "Problems only", self.filter.problems_only) {
                self.filter.problems_only ^= true;
                self.actions
                    .push(Action::ProblemsOnly(self.filter.problems_only));
            }
            at_the_right(ui, |ui| {
                if quiet_button(ui, "Settings").clicked() {
                    self.open_settings();
                }
                self.actions.extend(
                    quiet_button(ui, "Refresh")
                        .clicked()
                        .then_some(Action::Check(None)),
                );
                if quiet_button(ui, "Search").clicked() {
                    self.start_search(ui);
                }
                if outline.is_checking {
                    let (_, room) = ui.allocate_space(vec2(10.0, 10.0));
                    spinner(ui, room.center());
                }
            });
        });
    }

    pub(super) fn start_search(&mut self, ui: &Ui) {
        self.page = super::Page::List;
        if self.filter.tab == Tab::Apps {
            self.filter.tab = Tab::Servers;
        }
        self.filter.query.get_or_insert_default();
        ui.memory_mut(|memory| memory.request_focus(search_field()));
    }

    fn search(&mut self, ui: &mut Ui) {
        let Some(query) = &mut self.filter.query else {
            return;
        };
        ui.add_space(8.0);
        let frame = Frame::new()
            .stroke((1.0, palette(ui).line))
            .corner_radius(8)
            .inner_margin(Margin::symmetric(10, 7));
        let field = TextEdit::singleline(query)
            .id(search_field())
            .frame(frame)
            .font(regular(13.0));
        ui.add(
            field
                .hint_text("Servers, agents and tools")
                .desired_width(f32::INFINITY),
        )
        .accessible_name("Search for");
    }

    /// Only the rows in sight are laid out.
    fn rows(&mut self, ui: &mut Ui, view: &View, outline: &Outline) {
        let name = if self.filter.tab == Tab::Agents {
            "agents"
        } else {
            "servers"
        };
        scrolling(ui, name).show_viewport(ui, |ui, sight| {
            if outline.rows.is_empty() {
                return self.nothing(ui, view);
            }
            let (_, whole) = ui.allocate_space(vec2(ui.available_width(), outline.height + 8.0));
            let rect_of = |index: usize| {
                let row = &outline.rows[index];
                Rect::from_min_size(
                    whole.min + vec2(8.0, row.top),
                    vec2(whole.width() - 16.0, row.height),
                )
            };
            let selected = self
                .selected
                .as_ref()
                .and_then(|key| outline.index_of.get(key))
                .copied();
            if let Some(index) = selected.filter(|_| self.follows_selection) {
                ui.scroll_to_rect_animation(
                    rect_of(index).expand(26.0),
                    None,
                    egui::style::ScrollAnimation::none(),
                );
            }
            let first = outline
                .rows
                .partition_point(|row| row.top + row.height < sight.top());
            let in_sight = first
                ..outline
                    .rows
                    .partition_point(|row| row.top <= sight.bottom());
            // The selected row holds the focus, and would lose it if it were left out.
            for index in selected
                .filter(|index| !in_sight.contains(index))
                .into_iter()
                .chain(in_sight)
            {
                self.row(ui, view, &outline.rows[index], rect_of(index));
            }
        });
        self.follows_selection = false;
    }

    fn nothing(&self, ui: &mut Ui, view: &View) {
        let status = &view.status;
        let (health, what, advice) = match self
            .filter
            .query
            .as_deref()
            .filter(|query| !query.trim().is_empty())
        {
            Some(_) => (
                None,
                "Nothing matches",
                "Search looks at the names of servers, agents and tools.",
            ),
            None if status.pid == 0 && status.notices.is_empty() => (
                Some((Health::Checking, true)),
                "Looking for your servers",
                "This takes a moment.",
            ),
            None if status.servers.is_empty() => (
                None,
                "No MCP servers found",
                "Add one in any of your agents, and it appears here by itself.",
            ),
            None if self.filter.problems_only => (
                Some((Health::Fine, false)),
                "No problems",
                "Nothing needs you just now.",
            ),
            None => (
                None,
                "Every server is hidden",
                "Settings › Servers shows them again.",
            ),
        };
        emptiness(ui, health, what, advice);
    }
}
