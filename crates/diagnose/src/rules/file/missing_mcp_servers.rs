use mcptend_config::profile::Scope;
use mcptend_config::{Edit, Format, Misfit, Reading, Span};

use super::{expected_key, wrong_root_key};
use crate::rule::Check;
use crate::{FileEvidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "missing-mcpServers",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "A file that exists to hold servers lacks the key that they go under, which is `mcpServers` in most \
        agents.",
    why: "The file parses, so the agent shows no error, and no servers.",
    example: r#"{"notes": {"command": "notes-mcp"}}"#,
    cure: "Put the servers under the agent's key.",
};

fn check(evidence: &FileEvidence<'_>) -> Vec<Note> {
    let reading = evidence.reading;
    let key = expected_key(reading);
    let is_blank = reading
        .file
        .root()
        .is_some_and(|root| root.members().is_empty());
    match &reading.misfit {
        Some(Misfit::ForeignKey(place)) if wrong_root_key::lacks_usual_key(reading) => {
            vec![wrong_root_key::note(&RULE, reading, place)]
        }
        Some(Misfit::NoKey {
            has_bare_entries: true,
        }) => vec![
            RULE.note(
                format!("the servers are at the top of the file, not under \"{key}\""),
                format!("move them under \"{key}\""),
            )
            .curing(nest(reading, key))
            .safe(),
        ],
        // Agents create their own file empty.
        Some(Misfit::NoKey { .. }) if is_blank && reading.layer.scope != Scope::Project => {
            Vec::new()
        }
        Some(Misfit::NoKey { .. }) => {
            vec![RULE.note(
                format!("the file has no \"{key}\" key"),
                format!("add \"{key}\", with an entry for each server"),
            )]
        }
        _ => Vec::new(),
    }
}

fn nest(reading: &Reading, key: &str) -> Option<Vec<Edit>> {
    let root = reading.file.root().filter(|root| {
        reading.file.format == Format::Json
            && root.members().iter().all(|member| member.node.is_map())
            && !key.contains('/')
    })?;
    Some(vec![
        Edit::text(Span::at(root.span.start), format!("{{\"{key}\": ")),
        Edit::text(Span::at(root.span.end), "}"),
    ])
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn only_a_file_made_for_servers_needs_the_key() {
        Scene::new()
            .file(".mcp.json", "{}")
            .check()
            .finds(RULE.code, "no \"mcpServers\" key");
        Scene::new()
            .file(
                "~/.cursor/mcp.json",
                r#"{"notes": {"command": "<server>"}}"#,
            )
            .check()
            .finds(RULE.code, "top of the file")
            .is_cured_by_fix();
        Scene::new()
            .file("~/.cursor/mcp.json", "")
            .file("~/.claude.json", r#"{"theme": "dark"}"#)
            .check()
            .is_quiet();
    }
}
