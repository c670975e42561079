//! Each agent's version of a server. The panel is narrow, so the agents stand below one another, field by field.

use egui::Ui;
use mcptend_model::{Clean, Mark, Server};

use super::Panel;
use super::frame::{Title, footer, page_body, placeholder};
use crate::action::CopyRequest;
use crate::controls::{at_the_right, quiet_button};
use crate::look::palette;
use crate::marks::Indicator;
use crate::summary::differs;
use crate::text::{aside, boxed, code, section, sentence};
use crate::view::{ComparedField, Comparison, View};

impl Panel {
    pub(super) fn compare_page(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        let title = Title::new(&server.name, "Each agent's version, with secrets hidden");
        self.title(ui, title.with_back_button());
        page_body(ui, "compare", |ui| match &view.comparison {
            Some(comparison) if comparison.server == server.name => show_fields(ui, comparison),
            _ => placeholder(ui, Some(Indicator::SPINNER), "Reading the configs", ""),
        });
        footer(ui, |ui| {
            if quiet_button(ui, "Copy details").clicked() {
                self.copy(ui, CopyRequest::ServerDetails(server.name.clone()));
            }
            at_the_right(ui, |ui| {
                if differs(server) && quiet_button(ui, "Mark as intended").clicked() {
                    self.mark(server, Mark::Intended, true);
                }
            });
        });
    }
}

/// A field, with each of its values once.
struct GroupedField<'a> {
    label: &'a str,
    /// The rarest first.
    variants: Vec<Variant<'a>>,
}

/// A value, and the agents that have it.
struct Variant<'a> {
    value: &'a str,
    agents: Vec<&'a str>,
}

/// The fields that differ come first. One that no agent sets is left out.
fn show_fields(ui: &mut Ui, comparison: &Comparison) {
    let mut fields: Vec<GroupedField<'_>> = comparison
        .fields
        .iter()
        .map(|field| GroupedField::new(field, &comparison.agents))
        .filter(GroupedField::is_set)
        .collect();
    fields.sort_by_key(|field| !field.differs());
    // The first section needs less room above it than the others.
    ui.add_space(-14.0);
    for field in fields {
        field.show(ui);
    }
}

impl<'a> GroupedField<'a> {
    fn new(field: &'a ComparedField, agents: &'a [Clean]) -> Self {
        let mut variants: Vec<Variant<'a>> = Vec::new();
        for (value, agent) in field.values.iter().zip(agents) {
            match variants.iter_mut().find(|known| *known.value == **value) {
                Some(known) => known.agents.push(agent),
                None => variants.push(Variant {
                    value,
                    agents: vec![agent],
                }),
            }
        }
        variants.sort_by_key(|variant| variant.agents.len());
        Self {
            label: &field.label,
            variants,
        }
    }

    fn is_set(&self) -> bool {
        self.variants
            .iter()
            .any(|variant| !variant.value.is_empty())
    }

    fn differs(&self) -> bool {
        self.variants.len() > 1
    }

    /// Where the agents differ, the rarest values are tinted.
    fn show(&self, ui: &mut Ui) {
        let palette = palette(ui);
        let verdict = if self.differs() {
            "differs"
        } else {
            "the same"
        };
        section(ui, format!("{} · {verdict}", sentence(self.label)));
        for Variant { value, agents } in &self.variants {
            let is_rarest = agents.len() == self.variants[0].agents.len();
            let fill = if self.differs() && is_rarest {
                palette.tinted(palette.attention)
            } else {
                palette.fill
            };
            boxed(ui, fill, |ui| {
                if self.differs() {
                    aside(ui, agents.join(", "));
                }
                let value = if value.is_empty() { "(none)" } else { value };
                code(ui, value, palette.text);
            });
            ui.add_space(4.0);
        }
    }
}
