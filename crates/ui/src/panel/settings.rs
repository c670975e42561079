//! The settings, in five sections.

use std::time::Duration;

use egui::{Align2, Sense, Ui, UiBuilder, vec2};
use mcptend_model::words::count;
use mcptend_model::{Interval, Period, Server, Settings, Theme};

use super::frame::{Title, body, emptiness, footer, inset, scrolling};
use super::{Page, Panel};
use crate::controls::{
    at_the_right, button, buttons, link, primary_button, quiet_button, segments, switch,
};
use crate::look::{palette, regular};
use crate::marks::logo;
use crate::text::{self, aside, line, section};
use crate::{Action, Export, Mark, View, Widget};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    General,
    Servers,
    Agents,
    Connect,
    About,
}

const SECTIONS: [(Section, &str); 5] = [
    (Section::General, "General"),
    (Section::Servers, "Servers"),
    (Section::Agents, "Agents"),
    (Section::Connect, "Connect"),
    (Section::About, "About"),
];
const THEMES: [(Theme, &str); 4] = [
    (Theme::System, "System"),
    (Theme::Dark, "Dark"),
    (Theme::Light, "Light"),
    (Theme::Glass, "Glass"),
];
const INTERVALS: [(Interval, &str); 7] = [
    (every(1), "1 min"),
    (every(5), "5 min"),
    (every(15), "15 min"),
    (every(30), "30 min"),
    (every(60), "1 h"),
    (every(240), "4 h"),
    (Interval::Manual, "Manual"),
];
const PERIODS: [(Option<Period>, &str); 4] = [
    (Some(Period::Week), "7 days"),
    (Some(Period::Month), "30 days"),
    (Some(Period::AllTime), "All time"),
    (None, "Off"),
];
const SHOWINGS: [(Option<Mark>, &str); 3] = [
    (Some(Mark::Pinned), "Pin"),
    (None, "Show"),
    (Some(Mark::Hidden), "Hide"),
];

const fn every(minutes: u64) -> Interval {
    Interval::Every(Duration::from_mins(minutes))
}

impl Panel {
    pub(super) fn settings(&mut self, ui: &mut Ui, view: &View, shown: Section) {
        self.title(
            ui,
            &Title {
                text: "Settings",
                below: "~/.config/mcptend/settings.toml",
                health: None,
                has_back: true,
            },
        );
        ui.add_space(2.0);
        if let Some(other) = inset(ui, |ui| segments(ui, "", shown, &SECTIONS)) {
            self.go_to(Page::Settings(other));
        }
        ui.add_space(4.0);
        match shown {
            Section::General => body(ui, "general", |ui| self.general(ui, view)),
            Section::Servers => self.showings(ui, view),
            Section::Agents => body(ui, "agents found", |ui| self.agents_found(ui, view)),
            Section::Connect => body(ui, "connect", |ui| self.connect(ui, view)),
            Section::About => body(ui, "about", |ui| self.about(ui, view)),
        }
        footer(ui, |ui| {
            aside(ui, " Export errors as");
            for (label, format) in [("Markdown", Export::Markdown), ("JSON", Export::Json)] {
                self.actions
                    .extend(link(ui, label).clicked().then_some(Action::Export(format)));
            }
            at_the_right(ui, |ui| {
                self.actions
                    .extend(quiet_button(ui, "Quit").clicked().then_some(Action::Quit))
            });
        });
    }

    fn general(&mut self, ui: &mut Ui, view: &View) {
        let mut new: Settings = view.settings.clone();
        ui.add_space(-8.0);
        section(ui, "Appearance");
        new.theme = segments(ui, "Appearance", new.theme, &THEMES).unwrap_or(new.theme);
        section(ui, "Check every");
        new.interval =
            segments(ui, "Check every", new.interval, &INTERVALS).unwrap_or(new.interval);
        section(ui, "Count calls over");
        if let Some(period) = segments(
            ui,
            "Count calls over",
            new.usage.then_some(new.usage_period),
            &PERIODS,
        ) {
            (new.usage, new.usage_period) = (period.is_some(), period.unwrap_or(new.usage_period));
        }
        ui.add_space(12.0);
        let at_login = view.desk.opens_at_login;
        self.actions.extend(
            switch(ui, "Open at login", at_login).then_some(Action::OpenAtLogin(!at_login)),
        );
        let keys = match ui.ctx().os() {
            egui::os::OperatingSystem::Mac => "Control-Option-M",
            egui::os::OperatingSystem::Windows => "Alt+Shift+M",
            _ => "Ctrl+Alt+M",
        };
        new.shortcut ^= switch(ui, &format!("Open the panel with {keys}"), new.shortcut);
        if view.settings.shortcut && !view.desk.has_shortcut {
            aside(
                ui,
                "This desktop did not grant the shortcut. Bind a key to the command mcptend app instead.",
            );
        }
        for widget in Widget::ALL {
            let is_shown = view
                .memory
                .widgets
                .get(&widget)
                .is_some_and(|placing| placing.shown);
            let is_flipped = switch(ui, &format!("{} widget", widget.name()), is_shown);
            self.actions
                .extend(is_flipped.then_some(Action::ShowWidget(widget, !is_shown)));
        }
        self.actions
            .extend((new != view.settings).then_some(Action::Save(new)));
    }

    fn showings(&mut self, ui: &mut Ui, view: &View) {
        let mut servers: Vec<&Server> = view.status.servers.iter().collect();
        servers.sort_by_key(|server| &server.name);
        if servers.is_empty() {
            emptiness(ui, None, "No MCP servers found", "");
        }
        ui.add_space(6.0);
        scrolling(ui, "showings").show_rows(ui, 36.0, servers.len(), |ui, range| {
            for server in &servers[range] {
                let rect = ui
                    .allocate_space(vec2(ui.available_width(), 36.0))
                    .1
                    .shrink2(vec2(16.0, 3.0));
                line(
                    ui,
                    rect.left_center(),
                    Align2::LEFT_CENTER,
                    rect.width() - 160.0,
                    &[(&server.name, regular(13.5), palette(ui).text)],
                );
                let now = server
                    .hidden
                    .then_some(Mark::Hidden)
                    .or(server.pinned.then_some(Mark::Pinned));
                let mut right = ui.new_child(
                    UiBuilder::new()
                        .id_salt(&*server.name)
                        .max_rect(rect.with_min_x(rect.right() - 150.0)),
                );
                if let Some((wanted, mark)) = segments(&mut right, &server.name, now, &SHOWINGS)
                    .and_then(|wanted| Some((wanted, wanted.or(now)?)))
                {
                    self.mark(server, mark, wanted.is_some());
                }
            }
        });
    }

    fn agents_found(&mut self, ui: &mut Ui, view: &View) {
        if view.status.agents.is_empty() {
            emptiness(
                ui,
                None,
                "No agents found",
                "None has a config file in its usual place.",
            );
        }
        for agent in &view.status.agents {
            let servers = count(
                view.status
                    .entries()
                    .filter(|entry| entry.label == agent.name)
                    .count(),
                "server",
            );
            ui.add_space(12.0);
            ui.horizontal_top(|ui| {
                let (tile, _) = ui.allocate_exact_size(vec2(26.0, 26.0), Sense::hover());
                logo(ui, tile, &agent.id, &agent.name);
                ui.vertical(|ui| {
                    text::body(ui, format!("{} · {servers}", agent.name));
                    for path in &agent.files {
                        if link(ui, path).clicked() {
                            self.file_to_open = Some(path.clone());
                        }
                    }
                });
            });
        }
    }

    fn connect(&mut self, ui: &mut Ui, view: &View) {
        ui.add_space(10.0);
        text::body(
            ui,
            "With mcptend's status server, an agent can ask why one of its servers fails. That server only \
             reads the last results.",
        );
        buttons(ui, |ui| {
            if primary_button(ui, "Copy a prompt for your agent").clicked() {
                self.copy(ui, view.connecting_prompt.clone());
            }
        });
        section(ui, "Or copy the entry, and add it by hand");
        ui.add_space(-10.0);
        buttons(ui, |ui| {
            for (agent, snippet) in &view.snippets {
                if button(ui, agent)
                    .accessible_name(format!("Copy the entry for {agent}"))
                    .clicked()
                {
                    self.copy(ui, snippet.clone());
                }
            }
        });
    }
}
