//! The page of a config file: its faults, and what would start if it were trusted.

use egui::Ui;
use mcptend_model::{Entry, FileFault, Status};
use mcptend_redact::Clean;
use mcptend_status::prose::{Prose, Reader, question};

use super::Panel;
use super::card::{edit, fix_button};
use super::frame::{Title, body, footer};
use crate::controls::{button, buttons, primary_button, quiet_button};
use crate::look::{palette, strong};
use crate::text::{self, aside, boxed, code, paragraph, section, sentence};
use crate::{Action, View};

pub(super) fn has_news(status: &Status, path: &Clean) -> bool {
    status.files.iter().any(|fault| fault.path == *path) || untrusted(status, path).next().is_some()
}

fn untrusted<'a>(status: &'a Status, path: &'a Clean) -> impl Iterator<Item = &'a Entry> {
    status
        .entries()
        .filter(move |entry| entry.trust.is_some() && entry.path == *path)
}

impl Panel {
    pub(super) fn file(&mut self, ui: &mut Ui, view: &View, path: &Clean) {
        let faults: Vec<&FileFault> = view
            .status
            .files
            .iter()
            .filter(|fault| fault.path == *path)
            .collect();
        let health = faults.first().map(|fault| (fault.health(), false));
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        self.title(
            ui,
            &Title {
                text: name,
                below: path,
                health,
                has_back: true,
            },
        );
        body(ui, path, |ui| {
            for fault in faults {
                self.fault(ui, view, fault);
                ui.add_space(16.0);
            }
            let mut waiting: Vec<&Entry> = untrusted(&view.status, path).collect();
            waiting.dedup_by_key(|entry| &entry.trust);
            if !waiting.is_empty() {
                self.trust(ui, &waiting);
            }
        });
        footer(ui, |ui| {
            if quiet_button(ui, "Open config…").clicked() {
                self.file_to_open = Some(path.clone());
            }
        });
    }

    fn fault(&mut self, ui: &mut Ui, view: &View, fault: &FileFault) {
        let (palette, finding) = (palette(ui), &fault.finding);
        boxed(ui, palette.tinted(palette.of(fault.health())), |ui| {
            paragraph(ui, sentence(&finding.message), strong(13.0), palette.text);
            finding
                .hint
                .iter()
                .for_each(|hint| drop(text::body(ui, sentence(hint))));
            ui.add_space(4.0);
            aside(ui, format!("{}, read by {}", fault.place(), fault.label));
        });
        if finding
            .fix
            .as_ref()
            .is_some_and(|fix| !fix.preview.is_empty())
        {
            edit(ui, finding, &fault.place());
        }
        buttons(ui, |ui| {
            if finding.fix.is_some() && fix_button(ui, finding) {
                self.actions.push(Action::FixFile(fault.path.clone()));
            }
            if button(ui, "Copy errors").clicked() {
                self.copy(
                    ui,
                    Prose {
                        snapshot: &view.snapshot(),
                        reader: Reader::Person,
                    }
                    .file_error(fault),
                );
            }
            if button(ui, "Ask an agent").clicked() {
                self.copy(
                    ui,
                    question(
                        &Prose {
                            snapshot: &view.snapshot(),
                            reader: Reader::Model,
                        }
                        .file_error(fault),
                    ),
                );
            }
        });
    }

    fn trust(&mut self, ui: &mut Ui, entries: &[&Entry]) {
        text::body(
            ui,
            "No agent has approved this file, so nothing in it has been started. Checking it would run these as you:",
        );
        for entry in entries {
            section(ui, &*entry.name);
            boxed(ui, palette(ui).fill, |ui| {
                code(ui, &*entry.target, palette(ui).text);
                if !entry.env.is_empty() || !entry.headers.is_empty() {
                    aside(
                        ui,
                        format!(
                            "with {}",
                            [&entry.env[..], &entry.headers].concat().join(", ")
                        ),
                    );
                }
            });
        }
        buttons(ui, |ui| {
            if primary_button(ui, "Allow").clicked() {
                self.actions.push(Action::Allow(
                    entries
                        .iter()
                        .filter_map(|entry| entry.trust.clone())
                        .collect(),
                ));
            }
            aside(ui, "Each stays allowed until its entry changes.");
        });
    }
}
