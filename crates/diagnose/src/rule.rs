use mcptend_config::{Entry, Hold, Reading};
use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use crate::rules::ALL;
use crate::{AcrossEvidence, Attempt, Evidence, FileEvidence, Machine, Note, Subject, Weight};

pub struct Rule {
    pub code: &'static str,
    /// The usual severity. A note may have another.
    pub severity: Severity,
    pub kind: Kind,
    pub(crate) check: Check,
    pub meaning: &'static str,
    pub why: &'static str,
    pub example: &'static str,
    pub cure: &'static str,
}

pub(crate) enum Check {
    File(fn(&FileEvidence<'_>) -> Vec<Note>),
    /// For every entry, also one that is off or hidden.
    Written(fn(&Evidence<'_>) -> Vec<Note>),
    /// For an entry that its agent would start.
    Entry(fn(&Evidence<'_>) -> Vec<Note>),
    Failure(fn(&Attempt<'_>, &Failure) -> Vec<Note>),
    /// For a server that answered.
    Session(fn(&Attempt<'_>) -> Vec<Note>),
    /// Each note comes with the index of its subject.
    Across(fn(&AcrossEvidence<'_>) -> Vec<(usize, Note)>),
    /// The pipeline raises it.
    Raised,
}

impl Rule {
    /// In order of priority: of several notes that may explain a failure, the first is taken.
    pub fn all() -> &'static [&'static Self] {
        ALL
    }

    pub fn named(code: &str) -> Option<&'static Self> {
        ALL.iter()
            .copied()
            .find(|rule| rule.code.eq_ignore_ascii_case(code))
    }

    pub fn is_among(&self, rules: &[&Self]) -> bool {
        rules.iter().any(|rule| rule.code == self.code)
    }

    pub fn priority(&self) -> usize {
        ALL.iter()
            .position(|rule| std::ptr::eq(*rule, self))
            .unwrap_or(ALL.len())
    }

    pub(crate) fn note(&'static self, message: impl Into<String>, hint: impl Into<String>) -> Note {
        let weight = match (&self.check, self.kind, self.severity) {
            (_, Kind::Advice, _) | (_, _, Severity::Info) => Weight::Remark,
            (Check::Failure(_), ..)
            | (Check::Session(_) | Check::Written(_), _, Severity::Error) => Weight::Cause,
            (Check::File(_), _, Severity::Error) => Weight::CauseForFile,
            (Check::Entry(_), _, Severity::Error) => Weight::Prediction,
            (Check::Entry(_), _, Severity::Warning) => Weight::Suspect,
            _ => Weight::Remark,
        };
        let (message, hint) = (message.into(), hint.into());
        Note {
            rule: self,
            severity: self.severity,
            weight,
            message,
            hint,
            span: None,
            change: None,
            is_hedged: false,
            is_edit_sure: false,
            is_local: false,
        }
    }
}

pub fn of_file(machine: &dyn Machine, reading: &Reading) -> Vec<Note> {
    ALL.iter()
        .flat_map(|rule| {
            if let Check::File(check) = rule.check {
                check(&FileEvidence { reading, machine })
            } else {
                Vec::new()
            }
        })
        .collect()
}

pub fn of_entry(machine: &dyn Machine, entry: &Entry) -> Vec<Note> {
    let is_in_use = matches!(
        entry.hold,
        None | Some(Hold::Untrusted | Hold::NeedsValue(_))
    );
    let mut notes: Vec<Note> = Vec::new();
    for rule in ALL {
        let is_refused = notes
            .iter()
            .any(|note| matches!(note.weight, Weight::Cause | Weight::CauseForFile));
        let found = match rule.check {
            Check::Written(check) => check(&Evidence { entry, machine }),
            Check::Entry(check) if is_in_use && !is_refused => check(&Evidence { entry, machine }),
            _ => continue,
        };
        // One place has one fault: a path is not also missing because its `~` is not expanded.
        let earlier = notes.len();
        for note in found {
            let is_fault = |note: &Note| {
                note.weight != Weight::Remark
                    && note.span.is_some_and(|span| span != entry.place.span)
            };
            if !is_fault(&note)
                || !notes[..earlier]
                    .iter()
                    .any(|other| is_fault(other) && other.span == note.span)
            {
                notes.push(note);
            }
        }
    }
    notes
}

/// Every explanation that fits. The last one fits any failure.
pub fn of_failure(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    ALL.iter()
        .flat_map(|rule| {
            if let Check::Failure(check) = rule.check {
                check(attempt, failure)
            } else {
                Vec::new()
            }
        })
        .collect()
}

pub fn of_session(attempt: &Attempt<'_>) -> Vec<Note> {
    ALL.iter()
        .flat_map(|rule| {
            if let Check::Session(check) = rule.check {
                check(attempt)
            } else {
                Vec::new()
            }
        })
        .collect()
}

pub fn across_agents(machine: &dyn Machine, subjects: &[Subject<'_>]) -> Vec<(usize, Note)> {
    ALL.iter()
        .flat_map(|rule| {
            if let Check::Across(check) = rule.check {
                check(&AcrossEvidence { subjects, machine })
            } else {
                Vec::new()
            }
        })
        .collect()
}

#[test]
fn every_rule_has_its_own_code_and_a_whole_manual() {
    for (index, rule) in ALL.iter().enumerate() {
        assert_eq!(
            Rule::named(rule.code).map(Rule::priority),
            Some(index),
            "{}",
            rule.code
        );
        assert!(
            [rule.meaning, rule.why, rule.cure]
                .iter()
                .all(|text| text.ends_with('.'))
                && !rule.example.is_empty(),
            "{}",
            rule.code
        );
    }
}
