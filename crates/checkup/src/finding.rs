//! A note as a report shows it. All text is masked on the way.

use std::path::Path;

use mcptend_config::Reading;
use mcptend_config::profile::Scope;
use mcptend_diagnose::{Note, Severity};
use mcptend_model::{Finding, Fix, RuleId};
use mcptend_redact::{Clean, Masker};

use crate::snippet::{region, replacements, snippet};
use crate::{Case, Checkup, Noted, PathNote, Trial};

pub(crate) const LONGEST_TEXT: usize = 600;

impl Checkup {
    pub(crate) fn bare_finding(&self, note: &Note, path: &Path, masker: &Masker) -> Finding {
        let message = masker.text(&note.message).shortened(LONGEST_TEXT);
        Finding {
            path: path_text(path),
            hint: hint(&note.hint, masker),
            short_path: Clean::plain(&self.request.host.shorten(path)),
            ..Finding::new(
                RuleId::new(note.rule.code),
                note.severity,
                note.rule.kind,
                message,
            )
        }
    }

    pub fn path_findings(&self, masker: &Masker) -> Vec<Finding> {
        let finding = |of_path: &PathNote| Finding {
            region: of_path.region,
            ..self.bare_finding(&of_path.note, &of_path.path, masker)
        };
        self.path_notes.iter().map(finding).collect()
    }

    /// `file` is an index among the checkup's files.
    pub fn finding(
        &self,
        noted: &Noted,
        file: usize,
        case: Option<&Case>,
        masker: &Masker,
    ) -> Finding {
        let (reading, note) = (&self.files[file].0, &noted.note);
        let span = note
            .span
            .or(case.map(|case| case.entry.place.span))
            .filter(|_| !reading.file.text.is_empty());
        Finding {
            server: case.map(|case| Clean::plain(&case.entry.name)),
            agent: Some(&reading.agent.id),
            label: Some(Clean::plain(&reading.label)),
            region: span.map(|span| region(&reading.file, span)),
            stage: noted.stage,
            proven: noted.trial == Trial::Cured,
            confidence: noted.confidence(),
            snippet: span
                .filter(|_| reading.layer.adapter.is_none() && note.severity != Severity::Info)
                .and_then(|span| snippet(&reading.file, span, case.is_some(), masker)),
            fix: self.fix(noted, reading, case, masker),
            ..self.bare_finding(note, &reading.file.path, masker)
        }
    }

    fn fix(
        &self,
        noted: &Noted,
        reading: &Reading,
        case: Option<&Case>,
        masker: &Masker,
    ) -> Option<Fix> {
        let edits = noted.note.edits()?;
        let is_editable = match case {
            Some(case) => case.entry.is_editable(),
            None => reading.layer.scope != Scope::Plugin,
        };
        let is_refuted = noted.trial == Trial::Unchanged && !noted.note.is_edit_sure;
        if !is_editable || is_refuted {
            return None;
        }
        let splices = match case {
            Some(case) => case.entry.splices(edits).ok()?,
            None => reading.file.patch(edits).ok()?.splices().to_vec(),
        };
        let concern = noted.review(case, &self.disk);
        let is_offered = noted.is_fault() && case.is_none_or(|case| case.may_offer(noted));
        let concern = concern.map(|concern| masker.text(&format!("it {}", concern.action)));
        Some(Fix {
            replacements: replacements(&reading.file, &splices, masker),
            ..Fix::new(concern, is_offered)
        })
    }
}

pub(crate) fn path_text(path: &Path) -> Clean {
    Clean::plain(&path.to_string_lossy())
}

pub(crate) fn hint(text: &str, masker: &Masker) -> Option<Clean> {
    (!text.is_empty()).then(|| masker.text(text).shortened(4 * LONGEST_TEXT))
}
