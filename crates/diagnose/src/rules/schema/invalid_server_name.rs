use mcptend_config::{Edit, Hold};

use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "invalid-server-name",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Written(check),
    meaning: "The server's name is blank, reserved, or holds a character that the agent refuses.",
    why: "The agent skips the server.",
    example: r#"[mcp_servers."my notes"]"#,
    cure: "Rename the server, using letters, digits, `-` and `_`.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let (schema, name, agent) = (&entry.agent.entry, &entry.name, &entry.agent.name);
    let is_refused = |character: char| {
        schema.name_characters.as_ref().is_some_and(|allowed| {
            !character.is_ascii_alphanumeric() && !allowed.contains(character)
        })
    };
    let (message, better) = match name.chars().find(|&character| is_refused(character)) {
        _ if matches!(entry.hold, Some(Hold::Off | Hold::Misplaced)) => return Vec::new(),
        _ if name.trim().is_empty() => {
            return vec![RULE.note("the server's name is blank", "give it a name")];
        }
        _ if schema.reserved_names.contains(name) => (
            format!("{agent} keeps this name for itself, and skips the server"),
            format!("my-{}", name.replace(' ', "-")),
        ),
        Some(character) => (
            format!("{agent} does not allow {character:?} in a server's name"),
            name.replace(is_refused, "-"),
        ),
        None => return Vec::new(),
    };
    vec![
        RULE.note(message, format!("rename it to \"{better}\""))
            .curing(vec![Edit::Rename(entry.place.keys.clone(), better)])
            .safe(),
    ]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn a_space_is_refused_only_where_the_agent_refuses_it() {
        Scene::new()
            .file(
                "~/.codex/config.toml",
                "[mcp_servers.'my notes']\ncommand = '<server>'",
            )
            .check()
            .finds(RULE.code, "my-notes")
            .is_cured_by_fix();
        Scene::new()
            .file(
                "mcp.json",
                r#"{"mcpServers": {"my notes": {"command": "<server>"}}}"#,
            )
            .check()
            .is_quiet();
        Scene::new()
            .file(
                "mcp.json",
                r#"{"mcpServers": {" ": {"command": "<server>"}}}"#,
            )
            .check()
            .finds(RULE.code, "blank");
    }
}
