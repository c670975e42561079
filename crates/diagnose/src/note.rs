use mcptend_config::profile::{Basis, Cost, Fact};
use mcptend_config::{Edit, Profile, Span};
use mcptend_launch::Launch;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Attempt, Rule};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

/// How a note bears on whether the server works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// Not at all.
    Remark,
    /// It is reported only if its change cures a failure.
    Guess,
    /// It is reported in any case, and may explain a failure.
    Suspect,
    /// It foretells a failure, and is dropped if the server works after all.
    Prediction,
    /// The agent does not get this server's tools.
    Cause,
    /// The agent gets none of the file's servers.
    CauseForFile,
}

#[derive(Clone)]
pub enum Change {
    Edit(Vec<Edit>),
    /// A change that no config can make. It only proves the cause.
    Launch(Box<Launch>),
    Search(Search),
}

/// Finds the fewest of the user's variables that make the server start.
#[derive(Clone)]
pub struct Search {
    /// The likeliest first.
    pub names: Vec<String>,
    pub conclude: fn(&Attempt<'_>, &[String]) -> Note,
}

#[derive(Clone)]
pub struct Note {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub weight: Weight,
    /// The cause, in a plain sentence.
    pub message: String,
    /// What to do, which is also what `change` does.
    pub hint: String,
    /// Left out for the entry or the file as a whole.
    pub span: Option<Span>,
    pub change: Option<Change>,
    /// It rests on a fact about the agent that nobody has verified.
    pub is_hedged: bool,
    /// Its edit is right whether or not it makes the server start.
    pub is_edit_sure: bool,
    /// It is about what this machine has installed or set, and may not hold on another.
    pub is_local: bool,
}

impl Note {
    pub fn at(self, span: Span) -> Self {
        Self {
            span: Some(span),
            ..self
        }
    }

    pub fn weighing(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    pub fn graded(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// An edit that counts only once it has been seen to help.
    pub fn trying(self, edits: impl Into<Option<Vec<Edit>>>) -> Self {
        Self {
            change: edits.into().map(Change::Edit),
            ..self
        }
    }

    pub fn curing(self, edits: impl Into<Option<Vec<Edit>>>) -> Self {
        Self {
            is_edit_sure: true,
            ..self.trying(edits)
        }
    }

    pub fn proving(self, launch: Launch) -> Self {
        Self {
            change: Some(Change::Launch(Box::new(launch))),
            ..self
        }
    }

    pub(crate) fn local(self) -> Self {
        Self {
            is_local: true,
            ..self
        }
    }

    pub fn edits(&self) -> Option<&[Edit]> {
        if let Some(Change::Edit(edits)) = &self.change {
            Some(edits)
        } else {
            None
        }
    }

    /// An error that rests on an unverified fact becomes a warning that says so.
    pub(crate) fn resting_on(self, basis: Basis, agent: &Profile) -> Self {
        if basis.supports_an_error() || agent.is_generic() {
            return self;
        }
        let weight = if matches!(self.weight, Weight::Cause | Weight::CauseForFile) {
            Weight::Remark
        } else {
            self.weight
        };
        let message = format!("(unverified for {}) {}", agent.name, self.message);
        Self {
            severity: self.severity.max(Severity::Warning),
            weight,
            message,
            is_hedged: true,
            ..self
        }
    }

    /// For an entry that is invalid in any case; only how much else it takes with it may be unknown.
    pub(crate) fn costing(self, cost: Fact<Cost>, agent: &Profile) -> Self {
        let name = &agent.name;
        let (weight, consequence) = match *cost {
            Cost::Nothing => return self.graded(Severity::Warning).weighing(Weight::Suspect),
            Cost::File if *agent.syntax.stops_agent => (
                Weight::CauseForFile,
                format!("; {name} refuses to run, so every server is lost"),
            ),
            Cost::File => (
                Weight::CauseForFile,
                format!("; {name} drops the whole file, so every server in it is lost"),
            ),
            Cost::Entry if cost.basis.supports_an_error() => {
                (Weight::Cause, format!("; {name} skips this server"))
            }
            Cost::Entry => (Weight::Cause, String::new()),
        };
        Self {
            weight,
            message: self.message + &consequence,
            ..self
        }
    }
}
