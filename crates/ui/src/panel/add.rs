//! The page on which the user pastes a snippet, to add its server to their agents.

use egui::{FontId, Frame, Id, ScrollArea, TextEdit, Ui};
use mcptend_model::Clean;

use super::Panel;
use super::frame::{Title, footer, page_body};
use super::navigation::Page;
use crate::action::{Action, Typed};
use crate::controls::{at_the_right, field_frame, primary_button, quiet_button, switch};
use crate::look::regular;
use crate::text::{aside, section};
use crate::view::View;

const SNIPPET_HEIGHT: f32 = 150.0;

/// What the user has entered so far.
#[derive(Default)]
pub(super) struct Draft {
    snippet: String,
    name: String,
    /// The ids of the agents that are not to get it.
    left_out: Vec<Clean>,
}

fn snippet_field_id() -> Id {
    Id::unique("snippet")
}

impl Panel {
    pub(super) fn open_add_page(&mut self, ui: &Ui, snippet: String) {
        self.draft = Draft {
            snippet,
            ..Draft::default()
        };
        self.actions.push(Action::Survey(None));
        self.go_to(Page::Add);
        ui.memory_mut(|memory| memory.request_focus(snippet_field_id()));
    }

    pub(super) fn add_page(&mut self, ui: &mut Ui, view: &View) {
        let title = Title::new(
            "Add a server",
            "It is tried in each agent before it is written.",
        );
        self.title(ui, title.with_back_button());
        let agents = view.placements.as_ref().map_or(&[][..], |it| &it.vacant);
        let draft = &mut self.draft;
        page_body(ui, "add", |ui| {
            draft.fields(ui);
            section(ui, "Add it to");
            if agents.is_empty() {
                aside(ui, "No agent was found on this computer.");
            }
            for agent in agents {
                let is_chosen = !draft.left_out.contains(&agent.id);
                if !switch(ui, &agent.name, is_chosen) {
                    continue;
                }
                if is_chosen {
                    draft.left_out.push(agent.id.clone());
                } else {
                    draft.left_out.retain(|id| *id != agent.id);
                }
            }
        });

        let mut chosen: Vec<Clean> = agents.iter().map(|agent| agent.id.clone()).collect();
        chosen.retain(|id| !self.draft.left_out.contains(id));
        footer(ui, |ui| self.add_footer(ui, chosen));
    }

    fn add_footer(&mut self, ui: &mut Ui, agents: Vec<Clean>) {
        if quiet_button(ui, "Cancel").clicked() {
            self.go_back();
        }
        let is_ready = !self.draft.snippet.trim().is_empty() && !agents.is_empty();
        at_the_right(ui, |ui| {
            if ui
                .add_enabled_ui(is_ready, |ui| primary_button(ui, "Try it…"))
                .inner
                .clicked()
            {
                self.actions.push(Action::Add {
                    snippet: Typed(self.draft.snippet.clone()),
                    name: Clean::plain(self.draft.name.trim()),
                    agents,
                });
            }
        });
    }
}

impl Draft {
    fn fields(&mut self, ui: &mut Ui) {
        field_frame(ui).show(ui, |ui| {
            let area = ScrollArea::vertical().id_salt("snippet").max_height(SNIPPET_HEIGHT);
            area.show(ui, |ui| {
                let field = TextEdit::multiline(&mut self.snippet)
                    .id(snippet_field_id())
                    .frame(Frame::NONE)
                    .font(FontId::monospace(11.0))
                    .hint_text("Paste the snippet from its README, in any agent's format, or its command or URL.")
                    .desired_rows(11)
                    .desired_width(f32::INFINITY);
                ui.add(field).accessible_name("Snippet");
            });
        });
        ui.add_space(8.0);
        let field = TextEdit::singleline(&mut self.name)
            .frame(field_frame(ui))
            .font(regular(13.0))
            .hint_text("Name, if not the snippet's")
            .desired_width(f32::INFINITY);
        ui.add(field).accessible_name("Name");
    }
}
