//! A file or folder that the server needs, and that is missing or closed to it.

use std::path::Path;

use mcptend_config::profile::Role;
use mcptend_config::{Entry, Written};
use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "path-unusable",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "A file or folder that the server needs is missing, or closed to it.",
    why: "A path in the entry is out of date, or is relative to a folder that the agent does not start in.",
    example: "Error: ENOENT: no such file or directory, stat '/home/me/old'",
    cure: "Create it, correct the path, or mend its permissions.",
};

const DENIED: &str = concat!(
    "(?i)EACCES|EPERM|EROFS",
    "|permission denied",
    "|access is denied",
    "|read-only file system",
    "|operation not permitted",
);
const UNUSABLE: &str = concat!(
    "(?i)ENOENT|ENOTDIR|EISDIR",
    "|no such file",
    "|cannot find the (?:file|path)",
    "|does not exist",
    "|NoSuchPath",
    "|cannot access",
    "|not a (?:valid )?(?:directory|git repo)",
    "|is a directory",
    "|unable to open",
);

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let Some(process) = attempt.entry.process() else {
        return Vec::new();
    };
    let cwd = &process.cwd;
    if let Some(line) = attempt.said(DENIED) {
        let message = format!("it is denied access to something: {line}");
        let hint = format!(
            "mend the permissions, or use a full path: it starts in {}",
            cwd.display()
        );
        return vec![RULE.note(message, hint)];
    }

    let Some(line) = attempt.said(UNUSABLE) else {
        return Vec::new();
    };
    if let Some(note) = missing_path(attempt, cwd).or_else(|| refused_path(attempt, cwd, line)) {
        return vec![note];
    }
    let message = format!("a file or folder that it needs is missing: {line}");
    let hint = format!(
        "create it, or use a full path: it starts in {}",
        cwd.display()
    );
    vec![RULE.note(message, hint)]
}

/// A path of the entry that the server mentions, and that does not exist.
fn missing_path(attempt: &Attempt<'_>, cwd: &Path) -> Option<Note> {
    let (written, path) = values(attempt.entry).find(|(_, value)| {
        let is_path = value.contains(['/', '\\']) && !value.contains("://");
        is_path && is_in_output(attempt, value) && !exists(attempt, cwd, value)
    })?;
    let message = format!("the path in \"{}\" does not exist: {path}", written.name());
    let hint = advice(attempt, cwd, path, "create it, or correct the path");
    Some(RULE.note(message, hint).at(written.place.span))
}

/// A path of the entry that exists, and that the server's error names all the same.
fn refused_path(attempt: &Attempt<'_>, cwd: &Path, line: &str) -> Option<Note> {
    let words: Vec<&str> = line.split([' ', '\'', '"', ':', ',']).collect();
    let (written, path) = values(attempt.entry).find(|(_, value)| {
        !value.is_empty() && words.contains(value) && exists(attempt, cwd, value)
    })?;
    let message = format!(
        "the path in \"{}\" exists, but is not what it needs: {line}",
        written.name()
    );
    let usual = "name a file or folder of the kind that it asks for";
    let hint = advice(attempt, cwd, path, usual);
    Some(RULE.note(message, hint).at(written.place.span))
}

/// Each argument and variable of the entry, with its value.
fn values(entry: &Entry) -> impl Iterator<Item = (&Written, &str)> {
    let all = entry.spec.args.iter().chain(&entry.spec.env);
    all.map(|written| (written, without_option(&written.text)))
}

/// An argument without any `--option=` in front.
fn without_option(text: &str) -> &str {
    match text.split_once('=') {
        Some((_, value)) if text.starts_with('-') => value,
        _ => text,
    }
}

fn exists(attempt: &Attempt<'_>, cwd: &Path, path: &str) -> bool {
    // Some servers expand a `~` by themselves.
    let expanded = attempt.entry.host().expand_home(path);
    attempt.machine.exists(&cwd.join(expanded))
}

fn is_in_output(attempt: &Attempt<'_>, path: &str) -> bool {
    // Python and JSON double each backslash.
    attempt.output.contains(path) || attempt.output.contains(&path.replace('\\', r"\\"))
}

/// The `usual` hint, unless the way in which the path is written may be the cause.
fn advice(attempt: &Attempt<'_>, cwd: &Path, path: &str, usual: &str) -> String {
    let agent = attempt.agent();
    let expands_tilde = attempt.entry.variable_facts().tilde.contains(&Role::Args);
    if path.starts_with('~') && !expands_tilde {
        return format!("{usual}; write it in full, since {agent} does not expand ~");
    }
    if path.starts_with(['~', '$']) || Path::new(path).is_absolute() {
        return usual.into();
    }
    format!(
        "write the full path: {path} counts from {}, where {agent} starts it",
        cwd.display()
    )
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{failing_with, scene};

    use super::*;

    #[test]
    fn a_path_of_the_wrong_kind_is_told_from_a_missing_one() {
        let given = |argument: &str, server: &str| {
            scene(
                "cursor",
                &format!(r#"{{"command": "<server>", "args": ["{argument}"]}}"#),
            )
            .server(server)
            .doctor()
        };
        given("<server>", "os.listdir(sys.argv[1])").finds(RULE.code, "exists, but");
        given(".", "sys.exit('. is not a git repository')").finds(RULE.code, "counts from");
        given("--data=<home>/gone", "os.listdir(sys.argv[1][7:])")
            .finds(RULE.code, "does not exist: /");
    }

    #[test]
    fn the_argument_that_leads_nowhere_is_named() {
        scene(
            "cursor",
            r#"{"command": "<server>", "args": ["<home>/gone"]}"#,
        )
        .server("os.listdir(sys.argv[1])")
        .doctor()
        .finds(RULE.code, "the path in \"args\"");
        failing_with("Error: EROFS: read-only file system, mkdir '/logs'")
            .finds(RULE.code, "denied");
    }
}
