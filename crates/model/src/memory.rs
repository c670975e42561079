//! What the tray app keeps between its runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What the app remembers by itself, as against the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The user has seen what will be started, and agreed.
    pub welcomed: bool,
    pub problems_only: bool,
    pub widgets: BTreeMap<Widget, Placing>,
}

/// Whether a widget is shown, and where.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placing {
    pub shown: bool,
    pub position: Option<[f32; 2]>,
}

/// A small window that stays on the desktop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Widget {
    Status,
    Problems,
    Agents,
}

impl Widget {
    pub const ALL: [Self; 3] = [Self::Status, Self::Problems, Self::Agents];

    pub fn name(self) -> &'static str {
        match self {
            Self::Status => "Status",
            Self::Problems => "Problems",
            Self::Agents => "Agents",
        }
    }

    pub fn size(self) -> [f32; 2] {
        [if self == Self::Status { 128.0 } else { 260.0 }, 128.0]
    }
}
