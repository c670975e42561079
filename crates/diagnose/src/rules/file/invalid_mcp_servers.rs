use mcptend_config::{Misfit, Profile};

use crate::rule::Check;
use crate::{FileEvidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "invalid-mcpServers",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The key for servers holds something other than an object.",
    why: "The agent expects a name for each server, and loads none from a list or a string.",
    example: r#"{"mcpServers": [{"command": "notes-mcp"}]}"#,
    cure: "Make it an object with a key for each server.",
};

fn check(evidence: &FileEvidence<'_>) -> Vec<Note> {
    let reading = evidence.reading;
    let Some(Misfit::NotAMap(place, kind)) = &reading.misfit else {
        return Vec::new();
    };
    let key = place.keys.name();
    let mut hint = String::from("give each server a name as its key");
    // Away from its usual place, nothing tells whose file it is.
    let lister = Profile::all()
        .iter()
        .find(|agent| agent.lists_servers && agent.servers.iter().any(|own| *own == key));
    if let Some(agent) = lister.filter(|_| reading.agent.is_generic() && *kind == "a list") {
        hint += &format!(
            "; if the file is for {}, which reads a list, add --agent {}",
            agent.name, agent.id
        );
    }
    vec![
        RULE.note(format!("\"{key}\" must be an object, but is {kind}"), hint)
            .at(place.span),
    ]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn a_list_of_servers_is_refused() {
        Scene::new()
            .file("mcp.json", r#"{"mcpServers": []}"#)
            .check()
            .finds(RULE.code, "but is a list");
    }

    #[test]
    fn a_list_in_a_file_of_no_agent_names_the_agent_that_reads_one() {
        let scene = || {
            Scene::new()
                .file("a.yaml", "mcpServers:\n- name: notes\n  command: /bin/sh\n")
                .naming("a.yaml")
        };
        scene().check().finds(RULE.code, "--agent continue");
        scene()
            .check_with(|request| request.agent = Profile::named("continue"))
            .is_quiet();
    }
}
