use std::path::Path;

use mcptend_config::{Edit, Entry};
use mcptend_probe::Failure;

use crate::changes::{self, assignment, rewrite};
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "variable-breaks-runtime",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "`NODE_OPTIONS`, `PYTHONHOME` or `PYTHONPATH` keeps Node or Python from running the server.",
    why: "It was set for another program or another version, in the entry or in your shell. The error then blames \
        a module or an option that the entry never names.",
    example: r#""env": {"PYTHONHOME": "/opt/old-conda"}"#,
    cure: "Take the variable, or the part of it that is at fault, away from this server.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let Some(process) = attempt.entry.process() else {
        return Vec::new();
    };
    let value = |name| process.env.get(name).filter(|value| !value.is_empty());
    let notes = [
        value("NODE_OPTIONS").and_then(|options| node_options(attempt, options)),
        value("PYTHONHOME").and_then(|home| python_home(attempt, home)),
        value("PYTHONPATH").and_then(|path| python_path(attempt, path)),
    ];
    notes.into_iter().flatten().collect()
}

/// Only the option at fault goes, since another may be a restriction.
fn node_options(attempt: &Attempt<'_>, options: &str) -> Option<Note> {
    let culprit = attempt.said(
        r"(--?[\w-]+)\S* is not allowed in NODE_OPTIONS|Cannot find (?:module|package) '([^']+)'",
    )?;
    let words: Vec<&str> = options.split_whitespace().collect();
    let (bad, kept): (Vec<&[&str]>, Vec<&[&str]>) = words
        .chunk_by(|_, next| !next.starts_with('-'))
        .partition(|option| {
            option
                .iter()
                .flat_map(|word| word.split('='))
                .any(|word| word == culprit)
        });
    let bad = bad.first()?.join(" ");
    let message = format!("Node stops at {bad} in NODE_OPTIONS{}", attempt.quote());
    Some(keeping(
        attempt.entry,
        "NODE_OPTIONS",
        &bad,
        &kept.concat().join(" "),
        message,
    ))
}

fn python_home(attempt: &Attempt<'_>, home: &str) -> Option<Note> {
    attempt.said("No module named 'encodings'")?;
    let message =
        format!("PYTHONHOME sends Python to {home}, which does not hold its standard library");
    Some(keeping(attempt.entry, "PYTHONHOME", home, "", message))
}

/// The server's own code is often on this path, so it is blamed only on proof.
fn python_path(attempt: &Attempt<'_>, path: &str) -> Option<Note> {
    let (line, separator) = (
        attempt.said("^ImportError: ")?,
        attempt.entry.host().platform.path_separator().to_string(),
    );
    let (bad, kept): (Vec<&str>, Vec<&str>) = path
        .split(&separator)
        .partition(|folder| Path::new(folder).is_absolute() && line.contains(folder));
    let bad = bad.first()?;
    let message = format!(
        "PYTHONPATH puts the packages in {bad} before the server's own{}",
        attempt.quote()
    );
    Some(
        keeping(
            attempt.entry,
            "PYTHONPATH",
            bad,
            &kept.join(&separator),
            message,
        )
        .weighing(Weight::Guess),
    )
}

/// Leaves only `kept` of a variable. Both runtimes take an empty one for none.
fn keeping(entry: &Entry, name: &str, bad: &str, kept: &str, message: String) -> Note {
    let (hint, edit, span) = match entry
        .spec
        .env
        .iter()
        .find(|variable| variable.name() == name)
    {
        Some(own) if kept.is_empty() && !entry.environment.passed.has(name) => (
            format!("remove {name} from the entry"),
            Some(Edit::Remove(own.place.keys.clone())),
            own.place.span,
        ),
        Some(own) => (
            format!("remove {bad} from {name}"),
            Some(rewrite(own, kept)),
            own.place.span,
        ),
        None => (
            format!(
                "stop setting it in your shell, or give the entry {}",
                assignment(entry, name, kept)
            ),
            changes::set_variable(entry, name, kept),
            entry.place.span,
        ),
    };
    // What is kept has been expanded, and an edit must not write a secret out.
    let edit = edit.filter(|_| !mcptend_redact::holds_secret(kept));
    RULE.note(message, hint)
        .at(span)
        .trying(edit.map(|edit| vec![edit]))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn only_the_option_at_fault_is_removed() {
        let node = "'--heap' in os.environ['NODE_OPTIONS'] and sys.exit('node: --heap= is not allowed in NODE_OPTIONS'); serve()";
        let cured = scene(
            "cursor",
            r#"{"command": "<server>", "env": {"NODE_OPTIONS": "--permission --heap=1"}}"#,
        )
        .server(node)
        .doctor()
        .finds(RULE.code, "remove --heap=1 from NODE_OPTIONS")
        .fix_rules(&[RULE.code])
        .has_state("fine");
        assert!(
            cured
                .into_scene()
                .read("~/.cursor/mcp.json")
                .contains(r#""--permission""#)
        );
    }

    #[test]
    fn a_home_is_taken_away_wherever_it_is_set() {
        let own = scene(
            "cursor",
            r#"{"command": "<server>", "env": {"PYTHONHOME": "<home>/conda"}}"#,
        );
        own.doctor()
            .finds(RULE.code, "remove PYTHONHOME")
            .is_proven()
            .is_cured_on_review(RULE.code);
        let inherited =
            scene("claude-code", r#"{"command": "<server>"}"#).env("PYTHONHOME", "<home>/conda");
        inherited
            .doctor()
            .finds(RULE.code, "your shell")
            .is_proven()
            .is_cured_on_review(RULE.code);
    }

    #[test]
    fn a_path_is_blamed_only_if_the_server_starts_without_it() {
        let importing = |name: &str| {
            scene(
                "cursor",
                r#"{"command": "<server>", "env": {"PYTHONPATH": "<home>/old"}}"#,
            )
            .file("~/old/colorsys.py", "")
            .server(&format!("from colorsys import {name}; serve()"))
            .doctor()
        };
        importing("rgb_to_hsv")
            .finds(RULE.code, "remove PYTHONPATH")
            .is_proven();
        importing("no_such_name").finds("python-module-missing", "colorsys");
    }
}
