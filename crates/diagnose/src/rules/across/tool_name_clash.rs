use std::collections::BTreeMap;

use mcptend_config::profile::{Effect, Quirk};

use super::by_session;
use crate::rule::Check;
use crate::tools::{full_name, is_name_character};
use crate::{AcrossEvidence, Kind, Note, Rule, Severity, Subject, offered_tools, tool_name};

pub static RULE: Rule = Rule {
    code: "tool-name-clash",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Across(check),
    meaning: "Two tools get the same name once the agent has added its prefix and replaced the characters that it \
        does not allow.",
    why: "Only one of them reaches the model.",
    example: r#"the server "notes" with the tool "db_read", and the server "notes_db" with "read""#,
    cure: "Rename one of the servers, or switch one of the tools off.",
};

fn check(evidence: &AcrossEvidence<'_>) -> Vec<(usize, Note)> {
    let subjects = evidence.subjects;
    let mut notes = Vec::new();
    for group in by_session(subjects)
        .filter(|group| *group[0].1.entry.agent.effect_of(Quirk::NameClash) != Effect::Tolerated)
    {
        let mut owners: BTreeMap<String, (&str, &str)> = BTreeMap::new();
        for (index, Subject { entry, seen, .. }) in group {
            let mut clashes = seen.iter().flat_map(|seen| offered_tools(entry, seen)).filter_map(|tool| {
                let name = full_name(entry, tool).replace(|character| !is_name_character(entry, character), "_");
                let (server, other) = owners.insert(name.clone(), (&entry.name, tool_name(tool)))?;
                Some(format!(
                    "its tool {} and the tool {other} of {server} both become {name} in {}, and only one survives",
                    tool_name(tool),
                    entry.agent.name
                ))
            });
            notes.extend(clashes.by_ref().last().map(|message| {
                (
                    index,
                    RULE.note(
                        message,
                        "rename one of the servers, or switch one of the tools off",
                    ),
                )
            }));
        }
    }
    notes
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn names_clash_only_after_the_agent_has_rewritten_them() {
        let server = "serve(tools=[tool('a.b'), tool('a_b')])";
        scene("claude-code", r#"{"command": "<server>"}"#)
            .server(server)
            .doctor()
            .finds(RULE.code, "mcp__notes__a_b");
        scene("gemini", r#"{"command": "<server>"}"#)
            .server(server)
            .doctor()
            .is_quiet();
    }
}
