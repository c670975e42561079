//! One server in each agent: switch it, remove it, or copy it to an agent that lacks it.

use egui::{Role, Sense, Ui};
use mcptend_model::Clean;

use super::Panel;
use super::frame::{Title, footer, page_body};
use super::navigation::Page;
use crate::action::{Action, Management};
use crate::controls::{allocate_row, at_the_right, describe, link, quiet_button, segments, switch};
use crate::look::{palette, regular};
use crate::text::{Span, aside, body, line_in, section};
use crate::view::{Placement, Placements, View};

/// More sources than this do not fit side by side.
const MOST_SOURCES: usize = 4;

impl Panel {
    pub(super) fn open_manage_page(&mut self, name: &Clean) {
        self.copy_source = 0;
        self.actions.push(Action::Survey(Some(name.clone())));
        self.go_to(Page::Manage(name.clone()));
    }

    pub(super) fn manage_page(&mut self, ui: &mut Ui, view: &View, name: &Clean) {
        self.title(
            ui,
            Title::new(name, "Each change is shown first, and can be undone.").with_back_button(),
        );
        let placements = view
            .placements
            .as_ref()
            .filter(|it| it.server.as_ref() == Some(name));
        page_body(ui, "manage", |ui| {
            if let Some(placements) = placements {
                self.present_entries(ui, name, &placements.entries);
                self.vacant_agents(ui, name, placements);
            }
        });
        footer(ui, |ui| {
            let has_several = placements.is_some_and(|it| it.entries.len() > 1);
            if has_several && quiet_button(ui, "Remove from every agent…").clicked() {
                self.actions
                    .push(Action::Manage(name.clone(), Management::Remove(None)));
            }
        });
    }

    fn present_entries(&mut self, ui: &mut Ui, name: &Clean, entries: &[Placement]) {
        if entries.is_empty() {
            aside(ui, "No agent has it.");
        }
        for entry in entries {
            let place = || entry.place.clone();
            if !entry.is_own {
                body(ui, &*entry.label);
                aside(
                    ui,
                    format!("It reads {}, which is another's file.", entry.place.path),
                );
                ui.add_space(10.0);
                continue;
            }
            if switch(ui, &entry.label, entry.is_on) {
                self.actions.push(Action::Manage(
                    name.clone(),
                    Management::Switch(place(), !entry.is_on),
                ));
            }
            if row_with_link(
                ui,
                &entry.place.path,
                true,
                "Remove…",
                &format!("Remove from {}", entry.label),
            ) {
                self.actions.push(Action::Manage(
                    name.clone(),
                    Management::Remove(Some(place())),
                ));
            }
            ui.add_space(6.0);
        }
    }

    fn vacant_agents(&mut self, ui: &mut Ui, name: &Clean, placements: &Placements) {
        let sources = placements
            .entries
            .iter()
            .filter(|entry| entry.can_be_copied);
        let sources: Vec<&Placement> = sources.take(MOST_SOURCES).collect();
        let Some(source) = sources.get(self.copy_source).or(sources.first()) else {
            return;
        };
        if placements.vacant.is_empty() {
            return;
        }
        if sources.len() == 1 {
            section(ui, format!("Copy it from {}", source.label));
        } else {
            section(ui, "Copy it from");
            let choices: Vec<(usize, &str)> = sources
                .iter()
                .map(|source| &*source.label)
                .enumerate()
                .collect();
            if let Some(index) = segments(ui, "Copy from", self.copy_source, &choices) {
                self.copy_source = index;
            }
            ui.add_space(8.0);
        }
        for agent in &placements.vacant {
            if row_with_link(
                ui,
                &format!("To {}", agent.name),
                false,
                "Copy…",
                &format!("Copy to {}", agent.name),
            ) {
                let copy = Management::Copy {
                    from: source.place.agent.clone(),
                    to: agent.id.clone(),
                };
                self.actions.push(Action::Manage(name.clone(), copy));
            }
            ui.add_space(4.0);
        }
    }
}

/// Returns whether the link was clicked. A screen reader hears `name`, since the rows' links all read alike.
fn row_with_link(ui: &mut Ui, text: &str, is_dim: bool, label: &str, name: &str) -> bool {
    let mut is_clicked = false;
    ui.horizontal(|ui| {
        at_the_right(ui, |ui| {
            is_clicked = link(ui, label).accessible_name(name).clicked();
            let palette = palette(ui);
            let (size, colour) = if is_dim {
                (12.0, palette.dim)
            } else {
                (13.0, palette.text)
            };
            let (rect, response) = allocate_row(ui, 23.0, Sense::hover());
            line_in(ui, rect, &[Span::new(text, regular(size), colour)]);
            describe(&response, Role::Label, text);
        });
    });
    is_clicked
}
