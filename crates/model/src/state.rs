//! A server's state, which is the verdict of a probe, and its health, which is how a list shows it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::words::count;

// From the worst. This is no doc comment, since that would go into the JSON schema.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Broken,
    NeedsSignIn,
    Slow,
    Fine,
    #[default]
    NotChecked,
}

/// A [`State`], or what else there is to say where that is fine or there is none. From the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Health {
    /// It was not started, and its config has an error.
    ConfigError,
    /// It was not started, and its config has a warning.
    ConfigWarning,
    Broken,
    NeedsSignIn,
    Slow,
    /// It works, but its agent may reject its file.
    MayNotLoad,
    /// It works, and is set up differently in another agent.
    Differs,
    /// It works now, and has failed on and off.
    Unsteady,
    /// It works, and has a warning.
    Warning,
    /// For the first time since its entry changed.
    Checking,
    Fine,
    NotChecked,
    /// It was not started, and its config shows no fault.
    NoFaultFound,
    /// It was not started, and its config switches it off.
    Off,
}

impl State {
    pub fn label(self) -> &'static str {
        Health::from(self).label()
    }
}

impl From<State> for Health {
    fn from(state: State) -> Self {
        match state {
            State::Broken => Self::Broken,
            State::NeedsSignIn => Self::NeedsSignIn,
            State::Slow => Self::Slow,
            State::Fine => Self::Fine,
            State::NotChecked => Self::NotChecked,
        }
    }
}

impl Health {
    /// Of an entry that has a verdict. The terminal and the panel both go by this.
    pub fn of(state: State, may_not_load: bool, problems: &[&Finding]) -> Self {
        let differs = problems.iter().any(|problem| problem.code.is_difference());
        match state {
            State::Fine if may_not_load => Self::MayNotLoad,
            State::Fine if differs => Self::Differs,
            State::Fine if !problems.is_empty() => Self::Warning,
            state => state.into(),
        }
    }

    pub fn needs_you(self) -> bool {
        self < Self::Checking
    }

    /// As in "broken in Codex".
    pub fn label(self) -> &'static str {
        match self {
            Self::ConfigError => "error",
            Self::ConfigWarning => "warning",
            Self::Broken => "broken",
            Self::NeedsSignIn => "needs sign-in",
            Self::Slow => "slow",
            Self::MayNotLoad => "may not load",
            Self::Differs => "set up differently",
            Self::Unsteady => "unsteady",
            Self::Warning => "with a warning",
            Self::Checking => "being checked",
            Self::Fine => "fine",
            Self::NotChecked => "not checked",
            Self::NoFaultFound => "no fault found",
            Self::Off => "off",
        }
    }

    /// As in "1 broken" or "2 need sign-in".
    pub fn counted(self, number: usize) -> String {
        let words = match self {
            Self::ConfigError => "with errors",
            Self::ConfigWarning => "with warnings",
            Self::NoFaultFound => "with no fault found",
            Self::NeedsSignIn if number != 1 => "need sign-in",
            _ => self.label(),
        };
        format!("{number} {words}")
    }

    /// Health shows as a shape, so that it reads without colour.
    pub fn symbol(self) -> char {
        match self {
            Self::ConfigError | Self::Broken => '◆',
            Self::ConfigWarning
            | Self::NeedsSignIn
            | Self::Slow
            | Self::MayNotLoad
            | Self::Differs
            | Self::Unsteady
            | Self::Warning => '○',
            Self::Checking => '◌',
            Self::Fine => '●',
            Self::NotChecked | Self::Off => '–',
            Self::NoFaultFound => '·',
        }
    }
}

/// How often each health occurs, the worst first.
pub fn count_each(healths: impl Iterator<Item = Health>) -> BTreeMap<Health, usize> {
    let mut counts = BTreeMap::new();
    for health in healths {
        *counts.entry(health).or_default() += 1;
    }
    counts
}

/// As in "1 config fault", "1 broken" and "6 fine".
pub fn tally_parts(file_faults: usize, servers: impl Iterator<Item = Health>) -> Vec<String> {
    let mut parts = Vec::new();
    if file_faults > 0 {
        parts.push(count(file_faults, "config fault"));
    }
    for (health, number) in count_each(servers) {
        parts.push(health.counted(number));
    }
    parts
}
