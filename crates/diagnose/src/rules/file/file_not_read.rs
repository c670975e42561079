use mcptend_config::profile::Scope;
use mcptend_config::user_file;

use super::*;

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

fn check(reading: &Reading) -> Vec<Note> {
    let Some(first) = reading.entries.first().filter(|_| reading.layer.never_read) else {
        return Vec::new();
    };
    let own = user_file(&reading.places).map(|(path, _)| reading.places.host.shorten(&path));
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
