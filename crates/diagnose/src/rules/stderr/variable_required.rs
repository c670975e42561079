//! A variable that the server asks for, and that is set nowhere.

use mcptend_config::profile::Role;
use mcptend_config::{Edit, Entry, Written};
use mcptend_launch::Process;
use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;
use regex_lite::Regex;

use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "variable-required",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server asks for a variable that is set nowhere.",
    why: "It quits at start, and the agent shows only that the connection closed.",
    example: "KeyError: 'NOTES_TOKEN'",
    cure: "Get the value from the server's instructions, and give it in the entry.",
};

const ASKS_FOR_SOMETHING: &str = concat!(
    "(?i)^KeyError",
    "|required|missing",
    "|not (?:set|defined|provided|configured|found)",
    "|must (?:be )?(?:set|provide)",
    "|please set",
    "|undefined",
    "|unbound variable|parameter not set",
    "|environment variable",
    "|NotPresent",
);
const VARIABLE_NAME: &str = concat!(
    // Capitals with an underscore among them.
    r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b",
    // In Python's error, a single word counts too.
    "|^KeyError: '([A-Z]{3,})'",
);

/// By how many edits a misspelt name may differ from the right one.
const TYPO_LIMIT: usize = 2;

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let entry = attempt.entry;
    let Some(process) = entry.process() else {
        return Vec::new();
    };
    let Some(line) = attempt.said(ASKS_FOR_SOMETHING) else {
        return Vec::new();
    };
    let mut names = variable_names(line);
    names.retain(|name| !is_error_code(name) && is_set_nowhere(entry, process, name));
    let Some(&first) = names.first() else {
        return Vec::new();
    };
    let message = format!(
        "it needs the variable {}, which is set neither in the entry nor in your shell",
        names.join(" or ")
    );

    if let Some(variable) = misspelling_of(entry, first) {
        let hint = format!("rename {} to {first}", variable.name());
        let rename = Edit::Rename(variable.place.keys.clone(), first.into());
        let note = RULE.note(message, hint).at(variable.place.span);
        return vec![note.trying(vec![rename]).safe()];
    }
    let key = entry.agent.entry.key_for(Role::Env).unwrap_or("env");
    let hint = format!("give {first} a value under \"{key}\" in the entry");
    vec![RULE.note(message, hint)]
}

fn variable_names(line: &str) -> Vec<&str> {
    let pattern = Regex::new(VARIABLE_NAME).expect("the pattern is valid");
    pattern
        .captures_iter(line)
        .filter_map(|found| found.get(1).or(found.get(0)))
        .map(|name| name.as_str())
        .collect()
}

fn is_error_code(name: &str) -> bool {
    name.starts_with("ERR_") || name.ends_with("NOT_FOUND")
}

/// Other rules cover a variable that the shell or the entry sets, and that does not arrive.
fn is_set_nowhere(entry: &Entry, process: &Process, name: &str) -> bool {
    let arrives = process.env.get(name).is_some_and(|value| !value.is_empty());
    let mut written = entry.spec.env.iter();
    let is_in_entry = written.any(|variable| variable.name() == name && !variable.text.is_empty());
    !arrives && !is_in_entry && !entry.host().env.has(name)
}

/// The entry's first variable with a name like this one, unless it has this very name.
fn misspelling_of<'a>(entry: &'a Entry, name: &str) -> Option<&'a Written> {
    let similar = entry.spec.env.iter().find(|variable| {
        strsim::damerau_levenshtein(&variable.name().to_uppercase(), name) <= TYPO_LIMIT
    })?;
    (similar.name() != name).then_some(similar)
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{failing_with, scene};

    use super::*;

    #[test]
    fn the_variable_is_named_and_a_near_miss_is_renamed() {
        failing_with("Error: NOTES_URL environment variable is not set")
            .finds(RULE.code, "give NOTES_URL a value");
        scene(
            "codex",
            r#"{"command": "<server>", "env": {"NOTE_URL": "x"}}"#,
        )
        .server("os.environ['NOTES_URL']; serve()")
        .doctor()
        .finds(RULE.code, "rename NOTE_URL")
        .is_cured_on_review(RULE.code);
    }
}
