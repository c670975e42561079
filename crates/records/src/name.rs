//! What a record says of the server. Most agents join the server's name to the tool's with a separator that both may
//! hold, so the split waits for the query, when the servers are known.

use mcptend_model::name_key;
use serde::{Deserialize, Serialize};

/// A longer name is passed over.
const MAX_BYTES: usize = 256;

/// What stands between the server's name and the tool's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separator {
    /// The record names the server alone.
    None,
    DoubleUnderscore,
    Underscore,
    Dash,
    /// An underscore, in a name that need not belong to an MCP server at all.
    Unmarked,
}

impl Separator {
    const ALL: [Self; 5] = [
        Self::None,
        Self::DoubleUnderscore,
        Self::Underscore,
        Self::Dash,
        Self::Unmarked,
    ];

    fn text(self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::DoubleUnderscore => Some("__"),
            Self::Underscore | Self::Unmarked => Some("_"),
            Self::Dash => Some("-"),
        }
    }

    /// What a stored name begins with.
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

/// The part of a tool's full name that holds the server's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Name {
    separator: Separator,
    /// All that could be the server's name.
    stem: String,
}

impl Name {
    /// What follows the last separator is surely the tool's, and is not kept.
    pub fn new(text: &str, separator: Separator) -> Option<Self> {
        let stem = match separator.text() {
            Some(between) => text.rsplit_once(between)?.0,
            None => text,
        };
        if stem.is_empty() || stem.len() > MAX_BYTES {
            return None;
        }
        Some(Self {
            separator,
            stem: stem.into(),
        })
    }

    /// Stands for every server of an agent.
    pub fn every_server() -> Self {
        Self {
            separator: Separator::None,
            stem: "*".into(),
        }
    }

    /// What follows this name in a tool's `full_name`, which it was made from.
    pub fn rest_of<'a>(&self, full_name: &'a str) -> &'a str {
        let parts = self
            .separator
            .text()
            .and_then(|between| full_name.rsplit_once(between));
        parts.map_or(full_name, |(_, rest)| rest)
    }

    /// The name of a tool of `server`. It is `rest`, after whatever part of the stem is not the server's name.
    pub fn tool(&self, server: &str, rest: &str) -> String {
        let key = name_key(server);
        let own = self
            .candidates()
            .find(|candidate| name_key(candidate) == key);
        let start = own.and_then(|own| self.stem[own.len()..].strip_prefix(self.separator.text()?));
        match (start, self.separator.text()) {
            (Some(start), Some(between)) => [start, between, rest].concat(),
            _ => rest.into(),
        }
    }

    /// From `mcp__server__tool`, `mcp_server_tool` or `mcp-server-tool`. What follows `mcp` decides which it is.
    pub fn prefixed(tool: &str) -> Option<Self> {
        let rest = tool.strip_prefix("mcp")?;
        for separator in [
            Separator::DoubleUnderscore,
            Separator::Underscore,
            Separator::Dash,
        ] {
            if let Some(joined) = rest.strip_prefix(separator.text()?) {
                return Self::new(joined, separator);
            }
        }
        None
    }

    /// The longest known server that fits, or else the shortest name that could be one.
    pub fn server<'a>(&'a self, known: &[&'a str]) -> Option<&'a str> {
        for candidate in self.candidates() {
            if let Some(server) = find_known(candidate, known) {
                return Some(server);
            }
        }
        // Only a known server shows that such a name is an MCP tool's.
        if self.separator == Separator::Unmarked {
            return None;
        }
        self.candidates().last()
    }

    /// The names that the server could have, the longest first: the stem, and each start of it before a separator.
    fn candidates(&self) -> impl Iterator<Item = &str> {
        let stem = self.stem.as_str();
        let cuts = self
            .separator
            .text()
            .into_iter()
            .flat_map(|between| stem.rmatch_indices(between));
        let starts = cuts
            .map(|(end, _)| &stem[..end])
            .filter(|start| !start.is_empty());
        std::iter::once(stem).chain(starts)
    }
}

/// The known server with exactly that name, or else the first whose name differs only in its spelling.
fn find_known<'a>(candidate: &str, known: &[&'a str]) -> Option<&'a str> {
    if let Some(exact) = known.iter().find(|&&server| server == candidate) {
        return Some(exact);
    }
    let key = name_key(candidate);
    known.iter().copied().find(|server| name_key(server) == key)
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        [name.separator.label(), &name.stem].concat()
    }
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        for separator in Separator::ALL {
            if let Some(stem) = text.strip_prefix(separator.label()) {
                return Ok(Self {
                    separator,
                    stem: stem.into(),
                });
            }
        }
        Err("a name without its label")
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
    fn a_tool_may_hold_the_separator() {
        let name = Name::new("my_notes_add_one", Separator::Unmarked).unwrap();
        let rest = name.rest_of("my_notes_add_one");
        assert_eq!(name.tool("my-notes", rest), "add_one");
        assert_eq!(name.tool("my_notes_add", rest), "one");
    }

    #[test]
    fn an_unmarked_name_needs_a_known_server() {
        let name = Name::new("my_notes_add", Separator::Unmarked).unwrap();
        assert_eq!(
            (name.server(&[]), name.server(&["my.notes"])),
            (None, Some("my.notes"))
        );
    }
}
