//! One agent's entry on its way through a checkup: its notes, what its probe saw, and its verdict.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use mcptend_config::{Disk, Entry, fingerprint};
use mcptend_diagnose::{
    Concern, Gate, Kind, LocalMachine, Note, Risk, Rule, Severity, Weight, tool_fingerprint,
    tool_name,
};
use mcptend_model::{Confidence, RuleId, Stage, State};
use mcptend_probe::Observation;

/// One agent's entry, and all that is known about it.
#[derive(Clone)]
pub struct Case {
    pub entry: Entry,
    /// Its index among the checkup's files.
    pub file: usize,
    pub notes: Vec<Noted>,
    /// What its first launch showed.
    pub seen: Option<Arc<Observation>>,
    /// `None` unless it was selected for probing.
    pub verdict: Option<Verdict>,
}

#[derive(Clone)]
pub struct Noted {
    pub note: Note,
    pub stage: Stage,
    pub trial: Trial,
    /// It is offered as the cause of a failure on thin evidence.
    pub is_suspected: bool,
}

/// What came of trying a note's change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trial {
    Untried,
    /// The gate did not let it run.
    Withheld(Concern),
    Cured,
    /// The server still fails, in another way.
    Changed,
    Unchanged,
}

impl Trial {
    pub fn awaits(&self, risk: Risk) -> bool {
        matches!(self, Self::Withheld(concern) if concern.risk == risk)
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Untried => formatter.write_str("not tried"),
            Self::Withheld(concern) => write!(formatter, "not tried, since it {}", concern.action),
            Self::Cured => formatter.write_str("the server works"),
            Self::Changed => formatter.write_str("the server fails in another way"),
            Self::Unchanged => formatter.write_str("the server fails as before"),
        }
    }
}

/// Its text is not masked yet.
#[derive(Clone)]
pub struct Verdict {
    pub state: State,
    pub message: String,
    pub hint: String,
    pub code: Option<RuleId>,
}

impl Case {
    pub fn state(&self) -> Option<State> {
        self.verdict.as_ref().map(|verdict| verdict.state)
    }

    /// Changes with the entry's place, and not with its content.
    pub fn key(&self) -> String {
        let entry = &self.entry;
        fingerprint(&[
            &entry.agent.id,
            &entry.file.path.to_string_lossy(),
            &format!("{:?}", entry.place.keys),
        ])
    }

    pub fn works(&self) -> bool {
        matches!(self.state(), Some(State::Fine | State::Slow))
    }

    /// Whether `fix` may offer a note's edit. It is for the file's owner to say how a shared file should read.
    pub fn may_offer(&self, noted: &Noted) -> bool {
        let is_justified = match &noted.trial {
            Trial::Cured => true,
            Trial::Untried => noted.note.is_edit_sure,
            Trial::Withheld(_) => true,
            Trial::Changed | Trial::Unchanged if self.works() => false,
            Trial::Changed => noted.note.is_edit_sure || noted.note.weight == Weight::Cause,
            Trial::Unchanged => noted.note.is_edit_sure && noted.note.severity == Severity::Error,
        };
        is_justified
            && noted.note.edits().is_some()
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

impl Noted {
    pub(crate) fn of_config(note: Note) -> Self {
        Self {
            note,
            stage: Stage::Config,
            trial: Trial::Untried,
            is_suspected: false,
        }
    }

    pub(crate) fn of_probe(note: Note) -> Self {
        Self {
            stage: Stage::Probe,
            ..Self::of_config(note)
        }
    }

    /// Why its edit is for review, or `None` if that is safe. `case` is `None` for a note on a whole file.
    pub fn review(&self, case: Option<&Case>, disk: &Disk) -> Option<Concern> {
        let proposal = self.note.proposal()?;
        match case {
            Some(case) => {
                Gate::new(&LocalMachine, &case.entry, case.seen.as_deref()).review(proposal, disk)
            }
            None => proposal.doubt(),
        }
    }

    /// `named` are the rules of `--rule`. With none, `fix` is about faults.
    pub fn is_wanted_by_fix(&self, named: &[&Rule]) -> bool {
        if named.is_empty() {
            self.is_fault()
        } else {
            self.note.rule.is_among(named)
        }
    }

    pub fn confidence(&self) -> Confidence {
        if self.trial == Trial::Cured {
            Confidence::Certain
        } else if self.is_suspected {
            Confidence::Possible
        } else if self.stage == Stage::Probe || self.note.is_hedged {
            Confidence::Likely
        } else {
            Confidence::Certain
        }
    }

    pub fn is_fault(&self) -> bool {
        self.note.rule.kind == Kind::Fault && self.note.severity != Severity::Info
    }

    /// Whether the agent is certain to go without the server.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self.note.weight, Weight::Cause | Weight::CauseForFile)
    }
}

impl Verdict {
    pub fn new(state: State, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            state,
            message: message.into(),
            hint: hint.into(),
            code: None,
        }
    }

    pub(crate) fn because(state: State, note: &Note) -> Self {
        Self {
            code: Some(RuleId::new(note.rule.code)),
            ..Self::new(state, &note.message, &note.hint)
        }
    }
}
