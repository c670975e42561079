use mcptend_config::profile::Unset;
use mcptend_config::{Outcome, Written};
use mcptend_launch::Platform;

use super::{is_vital, references};
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "variable-unset",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The entry refers to a variable that is not set where the agent starts.",
    why: "The agent passes on the reference as text, or nothing, and the server fails now or at its first call.",
    example: r#""env": {"NOTES_TOKEN": "${NOTES_TOKEN}"}"#,
    cure: "Export the variable before you start the agent, or give the reference a default.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let (agent, spec) = (&entry.agent.name, &entry.spec);
    let hint = |name: &str| match entry.host().platform {
        Platform::Windows => {
            format!("set {name} for your account, as `setx` does, then start {agent} again")
        }
        _ => format!("export {name} in your shell's profile, then start {agent} again"),
    };
    let is_unset = |name: &&Written| {
        entry
            .environment
            .agent
            .get(&name.text)
            .is_none_or(str::is_empty)
    };
    let mut notes = Vec::new();
    for reference in references(entry, |reference| {
        matches!(reference.outcome, Outcome::Unset(_))
    }) {
        let (consequence, is_fatal) = match reference.outcome {
            Outcome::Unset(Unset::Kept) => (
                format!("the server gets the text {}", reference.text),
                is_vital(reference),
            ),
            Outcome::Unset(Unset::Empty) => ("it counts as empty".into(), is_vital(reference)),
            _ => (format!("{agent} refuses the entry"), true),
        };
        let note = RULE
            .note(
                format!("{} is not set, so {consequence}", reference.name),
                hint(&reference.name),
            )
            .at(reference.place.span)
            .local();
        notes.push(if is_fatal {
            note.graded(Severity::Error).weighing(Weight::Prediction)
        } else {
            note
        });
    }
    for name in spec.bearer_variable.iter().filter(is_unset) {
        let note = RULE
            .note(
                format!(
                    "{} is not set, so {agent} has no token and does not connect",
                    name.text
                ),
                hint(&name.text),
            )
            .local();
        // People also put the token itself where its variable's name belongs.
        let is_token =
            name.text.contains(char::is_lowercase) && mcptend_redact::looks_secret("", &name.text);
        let note = if is_token {
            RULE.note(
                format!(
                    "\"{}\" holds a token, where the name of a variable belongs",
                    name.name()
                ),
                "export the token as a variable, and name that here",
            )
        } else {
            note
        };
        notes.push(
            note.at(name.place.span)
                .graded(Severity::Error)
                .weighing(Weight::Cause),
        );
    }
    notes.extend(spec.header_variables.iter().filter(is_unset).map(|name| {
        RULE.note(
            format!(
                "{} is not set, so the header {} is not sent",
                name.text,
                name.name()
            ),
            hint(&name.text),
        )
        .at(name.place.span)
        .local()
    }));
    notes
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_default_or_a_value_settles_it() {
        scene(
            "claude-code",
            r#"{"command": "<server>", "env": {"A": "${NOTES_TOKEN}"}}"#,
        )
        .doctor()
        .finds(RULE.code, "NOTES_TOKEN is not set")
        .has_state("fine");
        scene(
            "claude-code",
            r#"{"command": "<server>", "env": {"A": "${B:-b}", "C": "${HOME}"}}"#,
        )
        .check()
        .is_quiet();
        scene(
            "codex",
            r#"{"url": "<url>", "bearer_token_env_var": "NOTES_TOKEN"}"#,
        )
        .http("serve_http()")
        .doctor()
        .finds(RULE.code, "does not connect")
        .has_state("broken");
    }
}
