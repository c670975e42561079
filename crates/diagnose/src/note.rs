use mcptend_config::profile::{Basis, Cost, Fact};
use mcptend_config::{Edit, Profile, Span};
use mcptend_launch::Launch;
use mcptend_model::Severity;

use crate::{Attempt, Concern, Rule};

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
    Edit(Proposal),
    /// A change that no config can make. It only proves the cause.
    Launch(Box<Launch>),
    Search(Search),
}

/// Edits that are made together.
#[derive(Clone)]
pub struct Proposal {
    pub edits: Vec<Edit>,
    is_vouched_for: bool,
}

impl Proposal {
    /// An edit is for review unless its rule vouches for it. For an entry, the gate has the last word.
    pub fn doubt(&self) -> Option<Concern> {
        (!self.is_vouched_for).then(|| Concern::unshown("may change the server's target or rights"))
    }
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
        let proposal = edits.into().map(|edits| Proposal {
            edits,
            is_vouched_for: false,
        });
        Self {
            change: proposal.map(Change::Edit),
            ..self
        }
    }

    pub fn curing(self, edits: impl Into<Option<Vec<Edit>>>) -> Self {
        Self {
            is_edit_sure: true,
            ..self.trying(edits)
        }
    }

    /// Vouches that the edit leaves the server the same program, with the same target and rights.
    pub(crate) fn safe(self) -> Self {
        self.safe_if(true)
    }

    pub(crate) fn safe_if(mut self, holds: bool) -> Self {
        if let Some(Change::Edit(proposal)) = &mut self.change {
            proposal.is_vouched_for = holds;
        }
        self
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

    pub fn proposal(&self) -> Option<&Proposal> {
        match &self.change {
            Some(Change::Edit(proposal)) => Some(proposal),
            _ => None,
        }
    }

    pub fn edits(&self) -> Option<&[Edit]> {
        Some(&self.proposal()?.edits)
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
