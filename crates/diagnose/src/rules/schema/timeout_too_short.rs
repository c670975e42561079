//! A start-up limit of zero, or one in milliseconds that was meant as seconds.

use mcptend_config::profile::Role;
use mcptend_config::{Edit, Entry};
use mcptend_model::{Kind, Severity};

use crate::changes::assignment;
use crate::rule::Check;
use crate::{Evidence, Note, Rule, Weight};

pub static RULE: Rule = Rule {
    code: "timeout-too-short",
    title: "its time limit is too short",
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
    Vec::from_iter(zero_limit(entry).or_else(|| under_a_second(entry)))
}

fn zero_limit(entry: &Entry) -> Option<Note> {
    let spec = &entry.spec;
    if !spec.start_limit?.is_zero() {
        return None;
    }
    let field = spec
        .field(Role::StartSeconds)
        .or(spec.field(Role::StartMillis))?;
    let key = field.place.keys.name();
    let written = if field.node.is_null() {
        "null".into()
    } else {
        field.node.number().unwrap_or_default().to_string()
    };
    let cause = format!("\"{key}\" is {written}, so {}", entry.agent.name);
    let note = match least_millis(entry) {
        Some(least) => RULE.note(format!("{cause} waits only {least} ms"), "remove it"),
        None => RULE
            .note(format!("{cause} gives up at once"), "remove it")
            .graded(Severity::Error)
            .weighing(Weight::Cause),
    };
    let edit = Edit::Remove(field.place.keys.clone());
    Some(note.at(field.node.span).curing(edit).safe())
}

/// How long the agent waits even if the entry asks for less.
fn least_millis(entry: &Entry) -> Option<f64> {
    let [least, _] = entry.agent.entry.limit_bounds.as_ref()?.value;
    Some(least * 1000.0)
}

fn under_a_second(entry: &Entry) -> Option<Note> {
    let field = entry.spec.field(Role::StartMillis)?;
    let millis = field.node.number()?;
    if !(1.0..1000.0).contains(&millis) {
        return None;
    }
    let key = field.place.keys.name();
    let meant = (millis * 1000.0) as u64;
    let waited = millis.max(least_millis(entry).unwrap_or_default());
    let message = format!(
        "{} counts \"{key}\" in milliseconds, so it waits only {waited} ms for the server",
        entry.agent.name
    );
    let hint = format!("set {}", assignment(entry, key, meant));
    let edit = Edit::set(field.place.keys.clone(), meant);
    let note = RULE.note(message, hint).at(field.node.span);
    Some(note.curing(edit).safe())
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
