//! The scales on which a finding and its fix are rated. The doc comments go into the JSON schemas.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Something fails, or will.
    Fault,
    /// It never changes a server's state.
    Advice,
}

impl Kind {
    /// Whether a finding is shown in full, rather than as a line of advice.
    pub fn is_problem_at(self, severity: Severity) -> bool {
        severity == Severity::Error || (severity == Severity::Warning && self == Self::Fault)
    }
}

/// An edit is safe if the server stays the same program, with the same target and rights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Safe,
    Review,
}

/// How sure mcptend is of a finding.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// The config shows it, or an experiment cured it.
    Certain,
    /// What the server did or said points to it, or it rests on an unverified fact about the agent.
    Likely,
    /// It is the best explanation of a failure, on thin evidence.
    Possible,
}
