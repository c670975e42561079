//! One agent's entry on its way through a checkup: its notes, what its probe saw, and its verdict.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcptend_config::{Disk, Entry};
use mcptend_diagnose::{
    Concern, Gate, LocalMachine, Note, Trial, Weight, tool_fingerprint, tool_name,
};
use mcptend_model::{RuleId, Severity, State};
use mcptend_probe::Observation;

use crate::policy::Policy;

/// One agent's entry, and all that is known about it.
#[derive(Clone)]
pub struct Case {
    pub entry: Entry,
    /// Its index among the checkup's files.
    pub file: usize,
    pub policy: Policy,
    pub notes: Vec<Note>,
    /// What its first launch showed.
    pub seen: Option<Arc<Observation>>,
    /// `None` unless it was selected for probing.
    pub verdict: Option<Verdict>,
}

/// Its text is not masked yet.
#[derive(Clone)]
pub struct Verdict {
    pub state: State,
    pub message: String,
    pub hint: String,
    pub code: Option<RuleId>,
    /// It works, but its agent may reject its file.
    pub may_not_load: bool,
}

impl Case {
    pub fn state(&self) -> Option<State> {
        self.verdict.as_ref().map(|verdict| verdict.state)
    }

    pub fn key(&self) -> String {
        self.entry.key()
    }

    pub fn works(&self) -> bool {
        matches!(self.state(), Some(State::Fine | State::Slow))
    }

    /// Whether a graver note of another rule is about the same value, as with a token under a secret's name. Scripts
    /// get both, and a person is told once.
    pub fn repeats(&self, note: &Note) -> bool {
        let is_on_a_value = note.span.is_some_and(|span| span != self.entry.place.span);
        let says_more = |other: &Note| {
            other.span == note.span
                && other.severity < note.severity
                && other.rule.kind == note.rule.kind
                && other.rule.code != note.rule.code
        };
        is_on_a_value && self.notes.iter().any(says_more)
    }

    pub fn distinct_notes(&self) -> impl Iterator<Item = &Note> {
        self.notes.iter().filter(|note| !self.repeats(note))
    }

    /// Whether `fix` may offer a note's edit. It is for the file's owner to say how a shared file should read.
    pub fn may_offer(&self, note: &Note) -> bool {
        let is_justified = match &note.trial {
            Trial::Cured => true,
            Trial::Untried => note.is_edit_sure,
            Trial::Withheld(_) => true,
            Trial::Changed | Trial::Unchanged if self.works() => false,
            Trial::Changed => note.is_edit_sure || note.weight == Weight::Cause,
            Trial::Unchanged => note.is_edit_sure && note.severity == Severity::Error,
        };
        is_justified
            && note.edits().is_some()
            && self.entry.is_editable()
            && !self.entry.layer.borrowed
    }

    /// The key of its accepted tools, and what they are now. Servers offer different tools to different agents.
    pub fn tool_fingerprints(&self) -> Option<(String, BTreeMap<String, String>)> {
        if !self.works() {
            return None;
        }
        let tools = self.seen.as_ref()?.tools.iter();
        let fingerprints = tools.map(|tool| (tool_name(tool).into(), tool_fingerprint(tool)));
        Some((self.key(), fingerprints.collect()))
    }
}

/// Why a note's edit is for review, or `None` if it is safe. `case` is `None` for a note on a whole file.
pub fn review(note: &Note, case: Option<&Case>, disk: &Disk) -> Option<Concern> {
    let proposal = note.proposal()?;
    let Some(case) = case else {
        return proposal.doubt();
    };
    Gate::new(&LocalMachine, &case.entry, case.seen.as_deref()).review(proposal, disk)
}

impl Verdict {
    pub fn new(state: State, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            state,
            message: message.into(),
            hint: hint.into(),
            code: None,
            may_not_load: false,
        }
    }

    pub(crate) fn because(state: State, note: &Note) -> Self {
        Self {
            code: Some(RuleId::new(note.rule.code)),
            ..Self::new(state, &note.message, &note.hint)
        }
    }
}
