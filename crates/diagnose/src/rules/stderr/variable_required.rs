use mcptend_config::Edit;
use mcptend_config::profile::Role;
use mcptend_probe::Failure;
use regex_lite::Regex;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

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

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let (entry, Some(process)) = (attempt.entry, attempt.entry.process()) else {
        return Vec::new();
    };
    let asks = r"(?i)^KeyError|required|missing|not (?:set|defined|provided|configured|found)|must (?:be )?(?:set|provide)|please set|undefined|unbound variable|parameter not set|environment variable|NotPresent";
    let Some(line) = attempt.said(asks) else {
        return Vec::new();
    };
    let name = Regex::new(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b|^KeyError: '([A-Z]{3,})'")
        .expect("the pattern is valid");
    let is_absent = |name: &&str| {
        !name.starts_with("ERR_")
            && !name.ends_with("NOT_FOUND")
            && process.env.get(name).is_none_or(str::is_empty)
    };
    let is_explained = |name: &&str| {
        entry.host().env.has(name)
            || entry
                .spec
                .env
                .iter()
                .any(|variable| variable.name() == *name && !variable.text.is_empty())
    };
    let names: Vec<&str> = name
        .captures_iter(line)
        .filter_map(|found| found.get(1).or(found.get(0)))
        .map(|name| name.as_str())
        .filter(is_absent)
        .filter(|name| !is_explained(name))
        .collect();
    let Some(first) = names.first() else {
        return Vec::new();
    };
    let key = entry.agent.entry.key_for(Role::Env).unwrap_or("env");
    let misspelt =
        entry.spec.env.iter().find(|variable| {
            strsim::damerau_levenshtein(&variable.name().to_uppercase(), first) <= 2
        });
    let message = format!(
        "it needs the variable {}, which is set neither in the entry nor in your shell",
        names.join(" or ")
    );
    vec![
        match misspelt.filter(|variable| variable.name() != *first) {
            Some(variable) => RULE
                .note(message, format!("rename {} to {first}", variable.name()))
                .at(variable.place.span)
                .trying(vec![Edit::Rename(
                    variable.place.keys.clone(),
                    (*first).into(),
                )])
                .safe(),
            None => RULE.note(
                message,
                format!("give {first} a value under \"{key}\" in the entry"),
            ),
        },
    ]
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
