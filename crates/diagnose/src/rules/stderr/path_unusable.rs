use std::path::Path;

use mcptend_config::profile::Role;
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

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

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let machine = attempt.machine;
    let (entry, Some(process)) = (attempt.entry, attempt.entry.process()) else {
        return Vec::new();
    };
    if let Some(line) = attempt
        .said("(?i)EACCES|EPERM|EROFS|permission denied|access is denied|read-only file system|operation not permitted")
    {
        return vec![RULE.note(
            format!("it is denied access to something: {line}"),
            format!("mend the permissions, or use a full path: it starts in {}", process.cwd.display()),
        )];
    }
    let signs = "(?i)ENOENT|ENOTDIR|EISDIR|no such file|cannot find the (?:file|path)|does not exist|NoSuchPath|cannot access|not a (?:valid )?(?:directory|git repo)|is a directory|unable to open";
    let Some(line) = attempt.said(signs) else {
        return Vec::new();
    };
    let paths = || {
        entry
            .spec
            .args
            .iter()
            .chain(&entry.spec.env)
            .map(|written| (written, value_of(&written.text)))
    };
    // Some servers expand a `~` by themselves.
    let exists = |path: &str| machine.exists(&process.cwd.join(entry.host().expand_home(path)));
    // Python and JSON double each backslash.
    let is_said = |path: &str| {
        attempt.output.contains(path) || attempt.output.contains(&path.replace('\\', r"\\"))
    };
    let is_gone = |path: &str| {
        path.contains(['/', '\\']) && is_said(path) && !path.contains("://") && !exists(path)
    };
    let is_refused = |path: &str| {
        !path.is_empty()
            && line
                .split([' ', '\'', '"', ':', ','])
                .any(|word| word == path)
            && exists(path)
    };
    let advice = |path: &str, usual: &str| {
        if path.starts_with('~') && !entry.variable_facts().tilde.contains(&Role::Args) {
            format!(
                "{usual}; write it in full, since {} does not expand ~",
                attempt.agent()
            )
        } else if path.starts_with(['~', '$']) || Path::new(path).is_absolute() {
            usual.into()
        } else {
            format!(
                "write the full path: {path} counts from {}, where {} starts it",
                process.cwd.display(),
                attempt.agent()
            )
        }
    };
    vec![
        if let Some((written, path)) = paths().find(|(_, path)| is_gone(path)) {
            let message = format!("the path in \"{}\" does not exist: {path}", written.name());
            RULE.note(message, advice(path, "create it, or correct the path"))
                .at(written.place.span)
        } else if let Some((written, path)) = paths().find(|(_, path)| is_refused(path)) {
            let message = format!(
                "the path in \"{}\" exists, but is not what it needs: {line}",
                written.name()
            );
            RULE.note(
                message,
                advice(path, "name a file or folder of the kind that it asks for"),
            )
            .at(written.place.span)
        } else {
            RULE.note(
                format!("a file or folder that it needs is missing: {line}"),
                format!(
                    "create it, or use a full path: it starts in {}",
                    process.cwd.display()
                ),
            )
        },
    ]
}

/// An argument without any `--option=` in front.
fn value_of(text: &str) -> &str {
    text.split_once('=')
        .filter(|_| text.starts_with('-'))
        .map_or(text, |(_, value)| value)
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
