//! Each agent's version of a server. The panel is narrow, so the agents stand below one another, field by field.

use egui::Ui;
use mcptend_model::{Health, Server};
use mcptend_redact::Clean;

use super::frame::{Title, body, emptiness, footer};
use super::menu::{Copying, differs};
use super::{Page, Panel};
use crate::controls::{at_the_right, quiet_button};
use crate::look::palette;
use crate::text::{aside, boxed, code, section, sentence};
use crate::{Action, Comparison, Mark, View};

impl Panel {
    pub(super) fn open_comparison(&mut self, server: &Server) {
        self.actions.push(Action::Compare(server.name.clone()));
        self.go_to(Page::Compare(server.name.clone()));
    }

    pub(super) fn compare(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        let below = "Each agent's version, with secrets hidden";
        self.title(
            ui,
            &Title {
                text: &server.name,
                below,
                health: None,
                has_back: true,
            },
        );
        body(ui, "compare", |ui| {
            match view
                .comparison
                .as_ref()
                .filter(|comparison| comparison.server == server.name)
            {
                Some(comparison) => fields(ui, comparison),
                None => emptiness(
                    ui,
                    Some((Health::Checking, true)),
                    "Reading the configs",
                    "",
                ),
            }
        });
        footer(ui, |ui| {
            if quiet_button(ui, "Copy details").clicked() {
                self.copy_about(ui, view, server, Copying::Details);
            }
            at_the_right(ui, |ui| {
                if differs(server) && quiet_button(ui, "Mark as intended").clicked() {
                    self.mark(server, Mark::Intended, true);
                }
            });
        });
    }
}

/// What differs comes first. Agents with the same value share it.
fn fields(ui: &mut Ui, comparison: &Comparison) {
    let grouped = |values: &'_ [Clean]| {
        let mut groups: Vec<(Clean, Vec<&str>)> = Vec::new();
        for (value, agent) in values.iter().zip(&comparison.agents) {
            match groups.iter_mut().find(|(known, _)| known == value) {
                Some((_, agents)) => agents.push(agent),
                None => groups.push((value.clone(), vec![agent])),
            }
        }
        groups.sort_by_key(|(_, agents)| agents.len());
        groups
    };
    let mut fields = Vec::from_iter(
        comparison
            .fields
            .iter()
            .map(|(label, values)| (label, grouped(values))),
    );
    fields.retain(|(_, groups)| groups.iter().any(|(value, _)| !value.is_empty()));
    fields.sort_by_key(|(_, groups)| groups.len() == 1);
    ui.add_space(-14.0);
    for (label, groups) in fields {
        let palette = palette(ui);
        section(
            ui,
            format!(
                "{} · {}",
                sentence(label),
                if groups.len() > 1 {
                    "differs"
                } else {
                    "the same"
                }
            ),
        );
        for (value, agents) in &groups {
            let is_odd = groups.len() > 1 && agents.len() == groups[0].1.len();
            boxed(
                ui,
                if is_odd {
                    palette.tinted(palette.attention)
                } else {
                    palette.fill
                },
                |ui| {
                    if groups.len() > 1 {
                        aside(ui, agents.join(", "));
                    }
                    code(
                        ui,
                        if value.is_empty() { "(none)" } else { value },
                        palette.text,
                    );
                },
            );
            ui.add_space(4.0);
        }
    }
}
