//! A finding's fix, as a server's card and a file's page offer it.

use egui::Ui;
use mcptend_model::Finding;

use crate::controls::{button, primary_button};
use crate::look::palette;
use crate::text::{aside, boxed, code, diff_line, section};

/// The lines that the fix changes, under the `place` in the file where they are.
pub(super) fn fix_preview(ui: &mut Ui, finding: &Finding, place: &str) {
    if finding.proven {
        section(ui, "Fix · tried, and the server started");
    } else {
        section(ui, "Fix · not proven");
    }
    boxed(ui, palette(ui).fill, |ui| {
        code(ui, place, palette(ui).dim);
        for line in finding.fix.iter().flat_map(|fix| &fix.preview) {
            diff_line(ui, line);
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
