use mcptend_config::profile::Scope;

use crate::rule::Check;
use crate::{FileEvidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "file-not-read",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The servers are in a file in which their agent never looks for servers.",
    why: "The file is valid and nothing complains, so the servers are simply absent.",
    example: "// ~/.claude/settings.json\n{\"mcpServers\": {\"notes\": {\"command\": \"notes-mcp\"}}}",
    cure: "Move the entries to the agent's own file. `mcptend copy NAME --from AGENT --to AGENT` writes them \
        there.",
};

fn check(evidence: &FileEvidence<'_>) -> Vec<Note> {
    let FileEvidence { reading, machine } = *evidence;
    let Some(first) = reading.entries.first().filter(|_| reading.layer.never_read) else {
        return Vec::new();
    };
    let own = machine
        .user_config(&reading.places)
        .map(|path| reading.places.host.shorten(&path));
    let in_project = reading
        .agent
        .files
        .iter()
        .find(|layer| layer.scope == Scope::Project && !layer.never_read)
        .map(|layer| format!("a project's {}", layer.path[0]));
    let hint = format!(
        "move them to {}",
        own.into_iter()
            .chain(in_project)
            .collect::<Vec<_>>()
            .join(" or ")
    );
    vec![
        RULE.note(
            format!(
                "{} does not read servers from this file",
                reading.agent.name
            ),
            hint,
        )
        .at(first.place.span)
        .resting_on(reading.layer.path.basis, reading.agent),
    ]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn the_right_files_are_named() {
        Scene::new()
            .file(
                "~/.claude/settings.json",
                r#"{"mcpServers": {"notes": {"command": "<server>"}}}"#,
            )
            .doctor()
            .finds(RULE.code, "~/.claude.json or a project's .mcp.json")
            .has_state("broken");
        Scene::new()
            .file("~/.claude/settings.json", r#"{"model": "x"}"#)
            .check()
            .is_quiet();
    }
}
