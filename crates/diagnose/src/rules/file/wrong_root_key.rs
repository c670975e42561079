use mcptend_config::{Edit, Entry, Misfit, Place, Reading};

use super::expected_key;
use crate::rule::Check;
use crate::{FileEvidence, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "wrong-root-key",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The servers are under another agent's key. VS Code reads `servers`, Codex `mcp_servers`, OpenCode \
        `mcp`, Zed `context_servers`, and most others `mcpServers`.",
    why: "The agent skips a key that it does not know, usually in silence.",
    example: "// .vscode/mcp.json\n{\"mcpServers\": {\"notes\": {\"command\": \"notes-mcp\"}}}",
    cure: "Rename the key.",
};

fn check(evidence: &FileEvidence<'_>) -> Vec<Note> {
    let reading = evidence.reading;
    match &reading.misfit {
        Some(Misfit::ForeignKey(place)) if !lacks_usual_key(reading) => {
            vec![note(&RULE, reading, place)]
        }
        _ => Vec::new(),
    }
}

/// That case has its own id, which scripts written for mcp-server-doctor look for.
pub(super) fn lacks_usual_key(reading: &Reading) -> bool {
    reading.containers.is_empty() && expected_key(reading) == "mcpServers"
}

pub(super) fn note(rule: &'static Rule, reading: &Reading, place: &Place) -> Note {
    let (found, key) = (
        reading.file.source(place.span).trim_matches('"'),
        expected_key(reading),
    );
    let message = format!(
        "the servers are under \"{found}\", but {} reads \"{}\"",
        reading.agent.name,
        key.replace('/', ".")
    );
    let is_rename = reading.containers.is_empty() && place.keys.0.len() == 1 && !key.contains('/');
    let (hint, edits) = if is_rename {
        (
            format!("rename \"{found}\" to \"{key}\""),
            Some(vec![Edit::Rename(place.keys.clone(), key.into())]),
        )
    } else {
        let (used, strays): (Vec<&Entry>, Vec<&Entry>) = reading
            .entries
            .iter()
            .partition(|entry| entry.place.keys.parent() != place.keys);
        let moved = |entry: &&Entry| {
            Some(Edit::Set(
                key.split('/').chain([&*entry.name]).collect(),
                entry.node.to_json(),
            ))
            .filter(|_| used.iter().all(|other| other.name != entry.name))
        };
        let has_comments = reading
            .file
            .extensions
            .iter()
            .any(|(extension, _)| *extension == mcptend_config::SyntaxExtension::Comment)
            || reading.file.text.contains('#');
        (
            format!("move them under \"{key}\""),
            strays
                .iter()
                .map(moved)
                .chain([(!has_comments).then(|| Edit::Remove(place.keys.clone()))])
                .collect(),
        )
    };
    rule.note(message, hint)
        .at(place.span)
        .weighing(Weight::Cause)
        .curing(edits)
        .safe()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn the_key_is_renamed_or_its_servers_are_moved() {
        Scene::new()
            .file(
                "~/.codex/config.toml",
                "[mcpServers.notes]\ncommand = '<server>'\n[mcpServers.notes.env]\nA = 'b'\n",
            )
            .doctor()
            .finds(RULE.code, "mcp_servers")
            .has_state("broken")
            .is_cured_by_fix();
        Scene::new()
            .file(
                "~/.config/Code/User/mcp.json",
                r#"{"servers": {}, "mcpServers": {"notes": {"command": "<server>"}}}"#,
            )
            .check()
            .finds(RULE.code, "move them")
            .is_cured_by_fix();
        Scene::new()
            .file(
                "~/.cursor/mcp.json",
                r#"{"mcpservers": {"notes": {"command": "<server>"}}}"#,
            )
            .check()
            .finds("missing-mcpServers", "rename")
            .is_cured_by_fix();
    }
}
