use mcptend_config::Edit;
use mcptend_config::profile::Role;

use crate::changes::assignment;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "timeout-too-short",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The start-up limit is under a second, in an agent that counts it in milliseconds.",
    why: "The number was most likely meant as seconds, and the agent gives up before the server has started.",
    example: "// Gemini CLI: this is 60 ms\n\"timeout\": 60",
    cure: "Multiply it by 1000.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let field = entry.spec.field(Role::StartMillis);
    let is_zero = entry.spec.start_limit.is_some_and(|limit| limit.is_zero());
    if let Some(field) = entry
        .spec
        .field(Role::StartSeconds)
        .or(field)
        .filter(|_| is_zero)
    {
        let message = format!(
            "\"{}\" is 0, so {} gives up at once",
            field.place.keys.name(),
            entry.agent.name
        );
        let note = RULE
            .note(message, "remove it")
            .at(field.node.span)
            .graded(Severity::Error);
        return vec![
            note.weighing(Weight::Cause)
                .curing(vec![Edit::Remove(field.place.keys.clone())])
                .safe(),
        ];
    }
    let Some((field, millis)) = field.and_then(|field| {
        Some((
            field,
            field
                .node
                .number()
                .filter(|millis| (1.0..1000.0).contains(millis))?,
        ))
    }) else {
        return Vec::new();
    };
    let (key, meant) = (field.place.keys.name(), (millis * 1000.0) as u64);
    let message = format!(
        "{} counts \"{key}\" in milliseconds, so it waits only {millis} ms for the server",
        entry.agent.name
    );
    vec![
        RULE.note(message, format!("set {}", assignment(entry, key, meant)))
            .at(field.node.span)
            .curing(vec![Edit::set(field.place.keys.clone(), meant)])
            .safe(),
    ]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn seconds_are_turned_into_milliseconds() {
        scene("gemini", r#"{"command": "<server>", "timeout": 30}"#)
            .server("time.sleep(0.2); serve()")
            .doctor()
            .finds(RULE.code, "30000")
            .is_proven()
            .is_cured_by_fix();
    }
}
