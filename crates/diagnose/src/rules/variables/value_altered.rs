use mcptend_config::{Entry, Outcome, Place, Reference, Written, spoils_header};

use super::references;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "value-altered",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The agent changes a value on its way to the server: Gemini CLI takes a `$` inside it for a variable, \
        OpenCode pastes it into its JSON unescaped, and Codex leaves out a header that holds a line break.",
    why: "The server gets a damaged password, or the agent cannot parse its own config.",
    example: "// Gemini CLI passes on \"pa$\"\n\"env\": {\"DB_PASSWORD\": \"pa$$word\"}",
    cure: "Use a value without that character, or have the server read it from a file.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let agent = &entry.agent.name;
    let note = |reference: &Reference| {
        match reference.outcome {
        Outcome::Swallowed => RULE.note(
            format!(
                "{agent} takes a $ in the value of \"{}\" for a variable, and drops what follows it",
                reference.place.keys.name()
            ),
            "use a value without $, or have the server read it from a file",
        ),
        _ => {
            let message = format!(
                "the value of {} has a quote or a backslash that spoils the config, so {agent} refuses to run and every server is lost",
                reference.name
            );
            RULE.note(message, "put the value in a file, and refer to it as {file:path}")
                .graded(Severity::Error)
                .weighing(Weight::CauseForFile)
        }
    }
    };
    references(entry, |reference| {
        matches!(reference.outcome, Outcome::Swallowed | Outcome::SpoilsFile)
    })
    .into_iter()
    .map(|reference| note(reference).at(reference.place.span))
    .chain(spoilt_headers(entry))
    .collect()
}

fn spoilt_headers(entry: &Entry) -> impl Iterator<Item = Note> {
    let note = |subject: String, result: &str| {
        let message = format!(
            "{subject} holds a line break or another control character, so {} {result}",
            entry.agent.name
        );
        RULE.note(message, "remove that character from the value")
    };
    let dropped = move |header: &Place| {
        note(
            format!("the header \"{}\"", header.keys.name()),
            "leaves it out",
        )
        .at(header.span)
    };
    let is_spoilt = |name: &&Written| {
        *entry.agent.client.drops_invalid_headers
            && entry
                .environment
                .agent
                .get(&name.text)
                .is_some_and(spoils_header)
    };
    let token = entry
        .spec
        .bearer_variable
        .iter()
        .filter(is_spoilt)
        .map(move |name| {
            note(name.text.clone(), "does not connect")
                .at(name.place.span)
                .graded(Severity::Error)
                .weighing(Weight::Cause)
        });
    entry
        .resolved
        .dropped_headers
        .iter()
        .map(dropped)
        .chain(token)
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn no_part_of_the_value_is_printed() {
        scene(
            "gemini",
            r#"{"command": "<server>", "env": {"DB_PASSWORD": "${PW}"}}"#,
        )
        .env("PW", "pa$madeUpTail")
        .check()
        .finds(RULE.code, "DB_PASSWORD")
        .hides("madeUpTail");
        scene(
            "opencode",
            r#"{"type": "local", "command": ["<server>", "{env:X}"]}"#,
        )
        .env("X", "a\"b")
        .check()
        .finds(RULE.code, "refuses to run");
    }
}
