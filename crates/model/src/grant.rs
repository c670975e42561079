//! What the user has decided about desktop apps, and what agents have done with them.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

/// How much an agent may do with an app.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    None,
    View,
    Full,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grants {
    pub paused: bool,
    /// By the app's id.
    pub apps: BTreeMap<String, Grant>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub name: String,
    /// `level` holds only while the app's program has this fingerprint.
    pub fingerprint: String,
    pub level: Level,
    /// The user is not asked again for this level or a higher one.
    pub denied: Option<Level>,
}

/// The latest calls, oldest first. It holds none of their arguments.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Activity {
    pub calls: VecDeque<LoggedCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoggedCall {
    /// In seconds since 1970.
    pub time: i64,
    pub agent: String,
    pub tool: String,
    pub app: Option<String>,
    pub outcome: CallOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CallOutcome {
    Done,
    Refused,
    Failed,
}

impl Grants {
    /// Ends the grants of the app with this name or id, or of all apps, and returns their names. Denials stay, or an
    /// agent could clear one and ask again.
    pub fn revoke(&mut self, app: Option<&str>) -> Vec<String> {
        let mut names = Vec::new();
        for (id, grant) in &mut self.apps {
            if grant.level > Level::None
                && app.is_none_or(|app| app == id || app.eq_ignore_ascii_case(&grant.name))
            {
                grant.level = Level::None;
                names.push(grant.name.clone());
            }
        }
        self.apps
            .retain(|_, grant| grant.level > Level::None || grant.denied.is_some());
        names
    }
}

impl Level {
    pub fn label(self) -> &'static str {
        match self {
            Self::None => "no access",
            Self::View => "viewing",
            Self::Full => "full control",
        }
    }
}

impl CallOutcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Refused => "refused",
            Self::Failed => "failed",
        }
    }
}
