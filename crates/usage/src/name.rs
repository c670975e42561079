//! What a record says of the server. Most agents join the server's name to the tool's with a separator that both may
//! hold, so the split waits for the query, when the servers are known.

use mcptend_config::name_key;
use serde::{Deserialize, Serialize};

const MAX_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joint {
    /// The record names the server alone.
    None,
    DoubleUnderscore,
    Underscore,
    Dash,
    /// An underscore, in a name that need not belong to an MCP server at all.
    Unmarked,
}

impl Joint {
    const ALL: [Self; 5] = [
        Self::None,
        Self::DoubleUnderscore,
        Self::Underscore,
        Self::Dash,
        Self::Unmarked,
    ];

    fn separator(self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::DoubleUnderscore => Some("__"),
            Self::Underscore | Self::Unmarked => Some("_"),
            Self::Dash => Some("-"),
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::None => "server:",
            Self::DoubleUnderscore => "double:",
            Self::Underscore => "underscore:",
            Self::Dash => "dash:",
            Self::Unmarked => "unmarked:",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Name {
    joint: Joint,
    /// All that could be the server's name.
    stem: String,
}

impl Name {
    /// What follows the last separator is surely the tool's, and is not kept.
    pub fn new(text: &str, joint: Joint) -> Option<Self> {
        let stem = joint
            .separator()
            .map_or(Some(text), |separator| Some(text.rsplit_once(separator)?.0))?;
        (1..=MAX_BYTES).contains(&stem.len()).then(|| Self {
            joint,
            stem: stem.into(),
        })
    }

    /// From `mcp__server__tool`, `mcp_server_tool` or `mcp-server-tool`.
    pub fn prefixed(tool: &str) -> Option<Self> {
        let joined = tool.strip_prefix("mcp")?;
        [Joint::DoubleUnderscore, Joint::Underscore, Joint::Dash]
            .into_iter()
            .find_map(|joint| Some(Self::new(joined.strip_prefix(joint.separator()?)?, joint)))?
    }

    /// The longest known server that fits, or else the shortest name that could be one.
    pub fn server<'a>(&'a self, known: &[&'a str]) -> Option<&'a str> {
        let cuts = self
            .joint
            .separator()
            .into_iter()
            .flat_map(|separator| self.stem.rmatch_indices(separator));
        let starts = cuts
            .filter(|&(end, _)| end > 0)
            .map(|(end, _)| &self.stem[..end]);
        let candidates = std::iter::once(self.stem.as_str()).chain(starts);
        let fitting = candidates.clone().find_map(|candidate| {
            let key = name_key(candidate);
            let alike = known
                .iter()
                .copied()
                .filter(|server| name_key(server) == key);
            alike.min_by_key(|&server| server != candidate)
        });
        fitting.or_else(|| candidates.last().filter(|_| self.joint != Joint::Unmarked))
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        [name.joint.label(), &name.stem].concat()
    }
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let labelled = |joint: Joint| {
            Some(Self {
                joint,
                stem: text.strip_prefix(joint.label())?.into(),
            })
        };
        Joint::ALL
            .into_iter()
            .find_map(labelled)
            .ok_or("a name without its label")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_known_server_wins() {
        for (tool, known, server) in [
            ("mcp__my_notes__add", &["My Notes"][..], Some("My Notes")),
            ("mcp__my_notes__add", &["my"], Some("my_notes")),
            (
                "mcp__my_notes__add",
                &["my-notes", "my_notes"],
                Some("my_notes"),
            ),
            ("mcp__hub__git__log", &[], Some("hub")),
            ("mcp__hub__git__log", &["hub", "hub__git"], Some("hub__git")),
            (
                "mcp__plugin_team_notes__add",
                &["notes", "plugin:team:notes"],
                Some("plugin:team:notes"),
            ),
            (
                "mcp_my_notes_add_one",
                &["my", "my-notes"],
                Some("my-notes"),
            ),
            ("mcp_my_notes", &["my", "my_notes"], Some("my")),
            ("mcp_github_list", &["git"], Some("github")),
            ("mcp-my-notes-add_one", &[], Some("my")),
            ("mcp--add", &[], None),
            ("mcp__notes", &["notes"], None),
            ("mcpx_notes_add", &["notes"], None),
        ] {
            assert_eq!(
                Name::prefixed(tool)
                    .as_ref()
                    .and_then(|name| name.server(known)),
                server,
                "{tool}"
            );
        }
    }

    #[test]
    fn an_unmarked_name_needs_a_known_server() {
        let name = Name::new("my_notes_add", Joint::Unmarked).unwrap();
        assert_eq!(
            (name.server(&[]), name.server(&["my.notes"])),
            (None, Some("my.notes"))
        );
    }
}
