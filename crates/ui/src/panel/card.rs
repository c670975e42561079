//! All about one server: what is wrong and what to do, then its agents, tools and history.

mod lists;

use egui::Ui;
use mcptend_model::{Entry, Finding, Health, Server, State};

use super::frame::{Title, body, footer};
use super::menu::{Copying, differs, is_paused};
use super::{Page, Panel};
use crate::controls::{at_the_right, button, buttons, link, primary_button, quiet_button};
use crate::look::{palette, strong};
use crate::text::{self, aside, boxed, changed_line, code, paragraph, section, sentence};
use crate::{Action, Mark, View};

impl Panel {
    pub(super) fn card(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        let (health, is_checking) = (
            server.health(),
            server.entries.iter().any(|entry| entry.checking),
        );
        let below = sentence(&server.health_by_agent());
        self.title(
            ui,
            &Title {
                text: &server.name,
                below: &below,
                health: Some((health, is_checking)),
                has_back: true,
            },
        );
        body(ui, &server.name, |ui| {
            let troubled = troubles(server);
            for (index, alike) in troubled.iter().enumerate() {
                ui.add_space(if index == 0 { 0.0 } else { 16.0 });
                self.trouble(ui, view, server, alike, troubled.len() > 1);
            }
            ui.add_space(
                if troubled.is_empty() || !(differs(server) || server.intended) {
                    0.0
                } else {
                    16.0
                },
            );
            if differs(server) {
                self.difference(ui, view, server, !troubled.is_empty());
            } else if server.intended {
                ui.horizontal(|ui| {
                    aside(ui, "Its differences are marked as intended.");
                    if link(ui, "Undo").clicked() {
                        self.mark(server, Mark::Intended, false);
                    }
                });
            }
            if let Some(entry) = server
                .entries
                .first()
                .filter(|_| health == Health::NotChecked)
            {
                self.not_checked(ui, entry);
            }
            self.lists(ui, view, server);
        });
        footer(ui, |ui| {
            let paused = is_paused(server);
            if !server.entries.iter().all(|entry| entry.paused)
                && quiet_button(ui, "Check again").clicked()
            {
                self.actions.push(Action::Check(Some(server.name.clone())));
            }
            at_the_right(ui, |ui| {
                for (label, mark, is_set) in [
                    (
                        if server.hidden { "Show" } else { "Hide" },
                        Mark::Hidden,
                        !server.hidden,
                    ),
                    (
                        if server.pinned { "Unpin" } else { "Pin" },
                        Mark::Pinned,
                        !server.pinned,
                    ),
                    (
                        if paused { "Resume" } else { "Pause" },
                        Mark::Paused,
                        !paused,
                    ),
                ] {
                    if quiet_button(ui, label).clicked() {
                        self.mark(server, mark, is_set);
                    }
                }
                if server.entries.len() > 1 && quiet_button(ui, "Compare").clicked() {
                    self.open_comparison(server);
                }
            });
        });
    }

    fn trouble(
        &mut self,
        ui: &mut Ui,
        view: &View,
        server: &Server,
        alike: &[&Entry],
        names_agents: bool,
    ) {
        let (palette, entry, outcome) = (palette(ui), alike[0], &alike[0].outcome);
        let cause = entry
            .problems()
            .find(|finding| !finding.code.is_difference());
        let fix = cause.filter(|finding| finding.fix.is_some());
        let reason = if entry.health() == Health::Slow && outcome.hint.is_some() {
            format!(
                "it took {:.0} s to start",
                outcome.seconds.unwrap_or_default()
            )
        } else {
            entry.reason().into()
        };
        boxed(ui, palette.tinted(palette.of(entry.health())), |ui| {
            if names_agents {
                let agents = Vec::from_iter(alike.iter().map(|entry| &*entry.label));
                aside(ui, format!("In {}", agents.join(", ")));
            }
            paragraph(ui, sentence(&reason), strong(13.0), palette.text);
            if let Some(hint) = cause.map_or(&outcome.hint, |finding| &finding.hint) {
                text::body(ui, sentence(hint));
            }
            if let Some(since) = entry
                .since(&view.now())
                .filter(|_| outcome.state != State::Fine)
            {
                ui.add_space(4.0);
                aside(ui, sentence(&since));
            }
        });
        if let Some(finding) = fix {
            edit(ui, finding, &entry.place(Some(finding)));
        }
        buttons(ui, |ui| {
            if fix.is_some_and(|finding| fix_button(ui, finding)) {
                self.actions.push(Action::FixServer {
                    name: entry.name.clone(),
                    agent: entry.agent.clone(),
                });
            }
            if cause.is_some_and(|finding| finding.code.is_tool_change())
                && primary_button(ui, "Accept tools").clicked()
            {
                self.actions.push(Action::AcceptTools(server.name.clone()));
            }
            if outcome.state == State::NeedsSignIn && button(ui, "I am signed in").clicked() {
                self.mark(server, Mark::SignedIn, true);
            }
            for (label, what) in [
                ("Copy errors", Copying::Errors),
                ("Ask an agent", Copying::Question),
            ] {
                if button(ui, label).clicked() {
                    self.copy_about(ui, view, server, what);
                }
            }
        });
    }

    fn difference(&mut self, ui: &mut Ui, view: &View, server: &Server, has_other_trouble: bool) {
        let (palette, findings) = (palette(ui), server.entries.iter().flat_map(Entry::problems));
        boxed(ui, palette.tinted(palette.attention), |ui| {
            if let Some(finding) = findings
                .into_iter()
                .find(|finding| finding.code.is_difference())
            {
                paragraph(ui, sentence(&finding.message), strong(13.0), palette.text);
            }
            text::body(
                ui,
                "One of them may have been left with an old path or version.",
            );
        });
        buttons(ui, |ui| {
            if button(ui, "Compare…").clicked() {
                self.open_comparison(server);
            }
            if button(ui, "Mark as intended").clicked() {
                self.mark(server, Mark::Intended, true);
            }
            if button(ui, "Copy details").clicked() {
                self.copy_about(ui, view, server, Copying::Details);
            }
            // A failure's box has this button already.
            if !has_other_trouble && button(ui, "Ask an agent").clicked() {
                self.copy_about(ui, view, server, Copying::Question);
            }
        });
    }

    fn not_checked(&mut self, ui: &mut Ui, entry: &Entry) {
        boxed(ui, palette(ui).fill, |ui| {
            drop(text::body(ui, sentence(entry.reason())))
        });
        if entry.trust.is_some() {
            buttons(ui, |ui| {
                if button(ui, "See what would run…").clicked() {
                    self.go_to(Page::File(entry.path.clone()));
                }
            });
        }
    }
}

/// The entries that have more wrong than a difference. Those that fail alike share a box, but each fix has its own.
fn troubles(server: &Server) -> Vec<Vec<&Entry>> {
    let mut boxes: Vec<Vec<&Entry>> = Vec::new();
    for entry in server
        .entries
        .iter()
        .filter(|entry| entry.health().needs_you() && entry.health() != Health::Differs)
    {
        let has_fix = entry.problems().any(|finding| finding.fix.is_some());
        match boxes
            .iter_mut()
            .find(|alike| !has_fix && alike[0].reason() == entry.reason())
        {
            Some(alike) => alike.push(entry),
            None => boxes.push(vec![entry]),
        }
    }
    boxes
}

/// The lines that a fix changes.
pub(super) fn edit(ui: &mut Ui, finding: &Finding, place: &str) {
    section(
        ui,
        if finding.proven {
            "Fix · tried, and the server started"
        } else {
            "Fix · not tried yet"
        },
    );
    boxed(ui, palette(ui).fill, |ui| {
        code(ui, place, palette(ui).dim);
        for line in finding.fix.iter().flat_map(|fix| &fix.preview) {
            changed_line(ui, line);
        }
    });
    if let Some(concern) = finding.concern() {
        ui.add_space(4.0);
        aside(ui, format!("For review: {concern}."));
    }
}

/// Returns whether it was clicked. Only a safe edit gets the button that invites a click.
pub(super) fn fix_button(ui: &mut Ui, finding: &Finding) -> bool {
    match finding.concern() {
        None => primary_button(ui, "Apply fix…").clicked(),
        Some(_) => button(ui, "Review fix…").clicked(),
    }
}
