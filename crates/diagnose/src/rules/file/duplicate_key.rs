use std::collections::HashMap;

use mcptend_config::{Node, Reading};

use crate::rule::Check;
use crate::{FileEvidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "duplicate-key",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "A server's name, or a key inside its entry, appears twice.",
    why: "Only the last one counts, so edits to the other have no effect.",
    example: r#"{"mcpServers": {"notes": {"command": "new"}, "notes": {"command": "old"}}}"#,
    cure: "Remove or rename one of them.",
};

fn check(evidence: &FileEvidence<'_>) -> Vec<Note> {
    let reading = evidence.reading;
    let Some(root) = reading.file.root() else {
        return Vec::new();
    };
    let is_container = |key: &str| {
        reading
            .containers
            .iter()
            .any(|keys| keys.0.first() == Some(&key.into()))
    };
    let mut notes = repeats(reading, root, &is_container);
    let mut unvisited: Vec<&Node> = reading
        .containers
        .iter()
        .filter_map(|keys| root.at(&keys.0))
        .collect();
    while let Some(node) = unvisited.pop() {
        notes.extend(repeats(reading, node, &|_| true));
        unvisited.extend(
            node.members()
                .iter()
                .map(|member| &member.node)
                .filter(|inner| inner.is_map()),
        );
    }
    notes
}

fn repeats(reading: &Reading, map: &Node, matters: &dyn Fn(&str) -> bool) -> Vec<Note> {
    let mut last_seen = HashMap::new();
    let repeated = map
        .members()
        .iter()
        .enumerate()
        .filter_map(|(index, member)| Some((last_seen.insert(&member.key, index)?, member)));
    let note = |(earlier, member): (usize, &mcptend_config::Member)| {
        let lost = &map.members()[earlier];
        let message = format!(
            "\"{}\" appears twice; this one replaces the one on line {}",
            member.key,
            reading.file.position(lost.key_span.start).line
        );
        // Only the user knows which of two different entries is wanted.
        let edits = (lost.node.to_json() == member.node.to_json())
            .then(|| reading.file.removal_of_member(map, earlier))
            .flatten();
        RULE.note(message, "remove or rename one of them")
            .at(member.key_span)
            .curing(edits)
            .safe()
    };
    repeated
        .filter(|(_, member)| matters(&member.key))
        .map(note)
        .collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn the_last_counts_and_an_equal_twin_is_removed() {
        Scene::new()
            .file(
                "~/.cursor/mcp.json",
                "{\"mcpServers\": {\n\"notes\": {\"command\": \"gone\"},\n\"notes\": {\"command\": \"<server>\"}}}",
            )
            .doctor()
            .finds(RULE.code, "on line 2")
            .has_state("fine");
        Scene::new()
            .file(
                "~/.cursor/mcp.json",
                r#"{"mcpServers": {"notes": {"command": "<server>", "command": "<server>"}}}"#,
            )
            .check()
            .finds(RULE.code, "\"command\"")
            .is_cured_by_fix();
    }
}
