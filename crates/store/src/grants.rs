//! What the user has decided about desktop apps, and what agents have done with them.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::Stored;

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

impl Stored for Grants {
    const FILE: &str = "grants.json";
}

impl Stored for Activity {
    const FILE: &str = "activity.json";
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Store;

    fn samples() -> Store {
        Store::at(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/1"))
    }

    #[test]
    fn version_1_opens_whole() {
        let grants: Grants = samples().load().unwrap();
        let (name, fingerprint) = ("Mousepad".into(), "system".into());
        assert!(grants.paused);
        assert_eq!(
            grants.apps["/usr/bin/mousepad"],
            Grant {
                name,
                fingerprint,
                level: Level::View,
                denied: Some(Level::Full)
            }
        );
        let call = &samples().load::<Activity>().unwrap().calls[0];
        assert_eq!(
            (call.tool.as_str(), call.app.as_deref()),
            ("click", Some("Mousepad"))
        );
        assert_eq!(call.outcome, CallOutcome::Refused);
    }

    #[test]
    fn revoking_keeps_denials() {
        let mut grants: Grants = samples().load().unwrap();
        assert_eq!(grants.revoke(Some("GALCULATOR")), ["Galculator"]);
        assert_eq!(grants.revoke(None), ["Mousepad"]);
        let left: Vec<_> = grants
            .apps
            .values()
            .map(|grant| (grant.level, grant.denied))
            .collect();
        assert_eq!(left, [(Level::None, Some(Level::Full))]);
    }
}
