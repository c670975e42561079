//! What `doctor` says of a server besides the cause in its box: further problems, advice and notes.

use egui::Ui;
use mcptend_model::{Entry, Finding, Server};

use super::cause_of;
use crate::controls::buttons;
use crate::panel::Panel;
use crate::panel::hint::Hint;
use crate::text::{aside, diff_line, section, sentence, title_and_detail};

/// The space between two findings.
const GAP: f32 = 10.0;

impl Panel {
    pub(super) fn remarks(&mut self, ui: &mut Ui, server: &Server) {
        let mut problems = Vec::new();
        let mut remarks = Vec::new();
        for entry in &server.entries {
            let has_no_box = |problem: &&Finding| {
                !problem.code.is_difference() && Some(*problem) != cause_of(entry)
            };
            let further = entry.problems().filter(has_no_box);
            problems.extend(further.map(|problem| (entry, problem)));
            remarks.extend(entry.remarks().map(|remark| (entry, remark)));
        }
        self.finding_list(ui, "Further problems", &problems);
        self.finding_list(ui, "Advice and notes", &remarks);
    }

    /// A finding that several agents share is shown once, with all its places.
    fn finding_list(&mut self, ui: &mut Ui, title: &str, all: &[(&Entry, &Finding)]) {
        for (index, &(entry, finding)) in all.iter().enumerate() {
            let is_alike = |(_, other): &&(&Entry, &Finding)| other.message == finding.message;
            if all[..index].iter().any(|earlier| is_alike(&earlier)) {
                continue;
            }
            if index == 0 {
                section(ui, title);
            } else {
                ui.add_space(GAP);
            }
            let alike = all.iter().filter(is_alike);
            let mut places = Vec::from_iter(alike.map(|(entry, other)| entry.place(Some(other))));
            places.dedup();
            self.finding_in_brief(ui, entry, finding, &places);
        }
    }

    fn finding_in_brief(
        &mut self,
        ui: &mut Ui,
        entry: &Entry,
        finding: &Finding,
        places: &[String],
    ) {
        title_and_detail(ui, &finding.title, &finding.message);
        for line in &finding.changes {
            diff_line(ui, line);
        }
        let hint = finding.hint.as_deref().map(Hint::of).unwrap_or_default();
        if !hint.text.is_empty() {
            aside(ui, sentence(&hint.text));
        }
        aside(ui, places.join(", "));
        if hint.rule.is_some() || hint.command.is_some() {
            buttons(ui, |ui| self.hint_buttons(ui, entry, hint));
        }
    }
}
