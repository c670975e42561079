use super::{Group, by_session};
use crate::rule::Check;
use crate::{AcrossEvidence, Kind, Note, Rule, Severity, offered_tools};

pub static RULE: Rule = Rule {
    code: "too-many-tools",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Across(check),
    meaning: "An agent's servers together have more tools than it can offer a model.",
    why: "Requests fail, or the agent groups or drops tools.",
    example: "VS Code: Cannot have more than 128 tools per request",
    cure: "Switch off the servers or tools that you do not need.",
};

fn check(evidence: &AcrossEvidence<'_>) -> Vec<(usize, Note)> {
    let subjects = evidence.subjects;
    let note = |group: Group<'_>| {
        let counts: Vec<(usize, usize)> = group
            .iter()
            .filter_map(|(index, subject)| {
                Some((offered_tools(subject.entry, subject.seen?).count(), *index))
            })
            .collect();
        let (&(largest, index), total) = (
            counts.iter().max()?,
            counts.iter().map(|(count, _)| count).sum::<usize>(),
        );
        let agent = subjects[index].entry.agent;
        let most = agent
            .tools
            .most_in_all
            .as_ref()
            .filter(|most| total > ***most)?;
        let message = format!(
            "{} has {total} tools, over its limit of {}; this server has the most, {largest}",
            agent.name, **most
        );
        Some((
            index,
            RULE.note(
                message,
                "switch off the servers or tools that you do not need",
            )
            .resting_on(most.basis, agent),
        ))
    };
    by_session(subjects).filter_map(note).collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{Scene, scene};

    use super::*;

    #[test]
    fn the_servers_of_one_agent_are_added_up() {
        let two = r#"{"servers": {"a": {"command": "<server>"}, "b": {"command": "<server>"}}}"#;
        Scene::new()
            .file("~/.config/Code/User/mcp.json", two)
            .server("serve(tools=[tool(f't{n}') for n in range(65)])")
            .doctor()
            .finds(RULE.code, "130 tools, over its limit of 128");
        scene("windsurf", r#"{"command": "<server>"}"#)
            .server("serve(tools=[tool(f't{n}') for n in range(101)])")
            .doctor()
            .finds(RULE.code, "101 tools, over its limit of 100");
    }
}
