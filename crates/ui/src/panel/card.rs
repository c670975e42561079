//! All about one server: what is wrong and what to do, then its agents, tools and history.

mod lists;
mod remarks;

use egui::Ui;
use mcptend_model::{Entry, Finding, Health, Mark, Server, State};

use super::Panel;
use super::files::has_page;
use super::fix::{fix_button, fix_preview};
use super::frame::{Title, footer, page_body};
use super::hint::Hint;
use super::navigation::Page;
use crate::action::{Action, CopyRequest};
use crate::controls::{at_the_right, button, buttons, link, primary_button, quiet_button};
use crate::look::palette;
use crate::marks::Indicator;
use crate::summary::{differs, is_paused};
use crate::text::{aside, body, boxed, diff_line, heading, sentence, title_and_detail};
use crate::view::View;

/// The space between the boxes of two problems.
const PROBLEM_GAP: f32 = 16.0;

impl Panel {
    pub(super) fn card_page(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        let subtitle = sentence(&server.health_by_agent());
        let title = Title::new(&server.name, &subtitle)
            .with_indicator(Indicator::of_server(server))
            .with_back_button();
        self.title(ui, title);
        page_body(ui, &server.name, |ui| {
            self.problems(ui, view, server);
            if server.health() == Health::NotChecked
                && let Some(entry) = server.entries.first()
            {
                self.explain_not_checked(ui, entry);
            }
            self.remarks(ui, server);
            self.card_lists(ui, view, server);
        });
        footer(ui, |ui| self.card_footer(ui, server));
    }

    /// A box with buttons for each failure, and one for a difference between the agents.
    fn problems(&mut self, ui: &mut Ui, view: &View, server: &Server) {
        let failures = group_failures(server);
        for (index, entries) in failures.iter().enumerate() {
            if index > 0 {
                ui.add_space(PROBLEM_GAP);
            }
            failure_box(ui, view, entries, failures.len() > 1);
            self.failure_remedies(ui, view, server, entries[0]);
        }

        let has_failures = !failures.is_empty();
        if has_failures && (differs(server) || server.intended) {
            ui.add_space(PROBLEM_GAP);
        }
        if differs(server) {
            difference_box(ui, server);
            self.difference_buttons(ui, server, has_failures);
        } else if server.intended {
            ui.horizontal(|ui| {
                aside(ui, "Its differences are marked as intended.");
                if link(ui, "Undo").clicked() {
                    self.mark(server, Mark::Intended, false);
                }
            });
        }
    }

    /// The fix for a failure, if it has one, and the buttons below it.
    fn failure_remedies(&mut self, ui: &mut Ui, view: &View, server: &Server, entry: &Entry) {
        let cause = cause_of(entry);
        let fixable = cause.filter(|finding| finding.fix.is_some());
        let is_tool_change = entry
            .problems()
            .any(|finding| finding.code.is_tool_change());
        let has_faulty_file = entry.outcome.may_not_load && has_page(&view.status, &entry.path);
        let needs_sign_in = entry.outcome.state == State::NeedsSignIn;
        if let Some(finding) = fixable {
            fix_preview(ui, finding, &entry.place(Some(finding)));
        }
        buttons(ui, |ui| {
            if let Some(finding) = fixable
                && fix_button(ui, finding)
            {
                self.actions.push(Action::FixServer {
                    name: entry.name.clone(),
                    agent: entry.agent.clone(),
                });
            }
            if is_tool_change && primary_button(ui, "Accept tools").clicked() {
                self.actions.push(Action::AcceptTools(server.name.clone()));
            }
            if needs_sign_in && button(ui, "I am signed in").clicked() {
                self.mark(server, Mark::SignedIn, true);
            }
            if has_faulty_file && primary_button(ui, "See the file’s fault…").clicked() {
                self.go_to(Page::File(entry.path.clone()));
            }
            self.hint_buttons(ui, entry, hint_of(entry).unwrap_or_default());
            let needs_own_edit = fixable.is_none() && entry.outcome.state == State::Broken;
            if needs_own_edit && button(ui, "Open config…").clicked() {
                self.file_to_open = Some(entry.path.clone());
            }
            if button(ui, "Copy errors").clicked() {
                self.copy(ui, CopyRequest::ServerErrors(server.name.clone()));
            }
            if button(ui, "Ask an agent").clicked() {
                self.copy(ui, CopyRequest::ServerQuestion(server.name.clone()));
            }
        });
    }

    /// The buttons that a hint calls for.
    fn hint_buttons(&mut self, ui: &mut Ui, entry: &Entry, hint: Hint) {
        if let Some(rule) = hint.rule
            && primary_button(ui, "Move to keychain…").clicked()
        {
            self.actions.push(Action::FollowAdvice {
                name: entry.name.clone(),
                agent: entry.agent.clone(),
                rule,
            });
        }
        if let Some(command) = hint.command
            && button(ui, "Copy command").clicked()
        {
            self.copy(ui, CopyRequest::Text(command));
        }
    }

    fn difference_buttons(&mut self, ui: &mut Ui, server: &Server, has_failures: bool) {
        buttons(ui, |ui| {
            if button(ui, "Compare…").clicked() {
                self.open_comparison(server);
            }
            if button(ui, "Mark as intended").clicked() {
                self.mark(server, Mark::Intended, true);
            }
            if button(ui, "Copy details").clicked() {
                self.copy(ui, CopyRequest::ServerDetails(server.name.clone()));
            }
            // A failure's box has this button already.
            if !has_failures && button(ui, "Ask an agent").clicked() {
                self.copy(ui, CopyRequest::ServerQuestion(server.name.clone()));
            }
        });
    }

    fn explain_not_checked(&mut self, ui: &mut Ui, entry: &Entry) {
        boxed(ui, palette(ui).fill, |ui| {
            body(ui, sentence(entry.reason()))
        });
        if entry.trust.is_some() {
            buttons(ui, |ui| {
                if button(ui, "See what would run…").clicked() {
                    self.go_to(Page::File(entry.path.clone()));
                }
            });
        }
    }

    fn card_footer(&mut self, ui: &mut Ui, server: &Server) {
        let can_be_checked = server.entries.iter().any(|entry| !entry.paused);
        if can_be_checked && quiet_button(ui, "Check again").clicked() {
            self.actions.push(Action::Check(Some(server.name.clone())));
        }
        at_the_right(ui, |ui| {
            for (mark, is_set, to_set, to_clear) in [
                (Mark::Hidden, server.hidden, "Hide", "Show"),
                (Mark::Pinned, server.pinned, "Pin", "Unpin"),
                (Mark::Paused, is_paused(server), "Pause", "Resume"),
            ] {
                let label = if is_set { to_clear } else { to_set };
                if quiet_button(ui, label).clicked() {
                    self.mark(server, mark, !is_set);
                }
            }
            if server.entries.len() > 1 && quiet_button(ui, "Compare").clicked() {
                self.open_comparison(server);
            }
            if quiet_button(ui, "Manage").clicked() {
                self.open_manage_page(&server.name);
            }
        });
    }
}

/// The entries that have more wrong than a difference. Those that fail alike make one group, except that an entry
/// with a fix starts its own.
fn group_failures(server: &Server) -> Vec<Vec<&Entry>> {
    let mut groups: Vec<Vec<&Entry>> = Vec::new();
    for entry in &server.entries {
        let health = entry.health();
        if !health.needs_you() || health == Health::Differs {
            continue;
        }
        let has_fix = entry.problems().any(|finding| finding.fix.is_some());
        let alike = groups
            .iter_mut()
            .find(|group| group[0].reason() == entry.reason());
        match alike {
            Some(group) if !has_fix => group.push(entry),
            _ => groups.push(vec![entry]),
        }
    }
    groups
}

/// The problem that the entry's box is about: its first other than a difference, unless its file comes before that.
fn cause_of(entry: &Entry) -> Option<&Finding> {
    if entry.health() == Health::MayNotLoad {
        return None;
    }
    entry
        .problems()
        .find(|finding| !finding.code.is_difference())
}

fn hint_of(entry: &Entry) -> Option<Hint> {
    let written = match cause_of(entry) {
        Some(finding) => &finding.hint,
        None => &entry.outcome.hint,
    };
    written.as_deref().map(Hint::of)
}

/// Says why a group of entries fails, what may help, and since when it is so.
fn failure_box(ui: &mut Ui, view: &View, entries: &[&Entry], names_agents: bool) {
    let entry = entries[0];
    let outcome = &entry.outcome;
    let cause = cause_of(entry);
    let is_only_slow = entry.health() == Health::Slow && outcome.hint.is_some();
    let palette = palette(ui);
    boxed(ui, palette.tinted(palette.of(entry.health())), |ui| {
        if names_agents {
            let agents: Vec<&str> = entries.iter().map(|entry| &*entry.label).collect();
            aside(ui, format!("In {}", agents.join(", ")));
        }
        if is_only_slow {
            let seconds = outcome.seconds.unwrap_or_default();
            heading(ui, format!("It took {seconds:.0} s to start"), 13.0);
        } else {
            title_and_detail(ui, entry.title(), entry.reason());
        }
        for line in cause.iter().flat_map(|finding| &finding.changes) {
            diff_line(ui, line);
        }
        if let Some(doubt) = cause.and_then(Finding::doubt) {
            aside(ui, format!("This cause is {doubt}, and not proven."));
        }
        if let Some(hint) = hint_of(entry) {
            ui.add_space(4.0);
            body(ui, sentence(&hint.text));
        }
        if outcome.state != State::Fine
            && let Some(since) = entry.since(&view.now())
        {
            ui.add_space(4.0);
            aside(ui, sentence(&since));
        }
    });
}

fn difference_box(ui: &mut Ui, server: &Server) {
    let mut problems = server.entries.iter().flat_map(Entry::problems);
    let difference = problems.find(|finding| finding.code.is_difference());
    let palette = palette(ui);
    boxed(ui, palette.tinted(palette.attention), |ui| {
        if let Some(finding) = difference {
            heading(ui, sentence(&finding.message), 13.0);
        }
        body(
            ui,
            "One of them may have been left with an old path or version.",
        );
    });
}
