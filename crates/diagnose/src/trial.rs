//! The result of an experiment.

use std::fmt;

use crate::concern::{Concern, Risk};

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
