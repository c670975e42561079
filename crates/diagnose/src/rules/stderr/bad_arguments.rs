//! A server, or its runner, that rejects its arguments.

use mcptend_config::profile::Role;
use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;
use regex_lite::Regex;

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "bad-arguments",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server rejects its arguments, or lacks one that it needs.",
    why: "Options change between releases, and instructions for one transport are pasted for another.",
    example: "error: unrecognized arguments: --stdio",
    cure: "Compare `args` with the server's `--help`.",
};

/// How parsers of command lines reject an argument.
const REJECTED: &str = concat!(
    "(?i)unrecognized (?:arguments?|option)",
    "|(?:unknown|no such|invalid|bad|unexpected) (?:option|flag|argument|command|choice|transport)",
    "|arguments are required",
    "|missing (?:required )?(?:argument|option)",
    "|required option",
    "|flag provided but not defined",
    "|invalid value for",
);
const LACKS_VALUE: &str = concat!(
    "(?i)(?:requires|needs|expected) (?:an?|one) (?:argument|value)",
    "|value is required",
    "|argument missing",
);
const WRONG_VALUE: &str = r"(?i)\b(?:invalid|unsupported|must be)\b";
const WRONG_OPTION: &str = "(?i)invalid (?:option|flag|argument)";

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let Some(invocation) = Invocation::of(attempt.entry) else {
        return Vec::new();
    };
    let Some(line) = complaint(attempt, &invocation) else {
        return Vec::new();
    };
    let Some((index, option)) = quoted_option(&invocation, line) else {
        let note = RULE.note(
            format!("it rejects its arguments: {line}"),
            "compare them with the server's --help",
        );
        return vec![note.at(attempt.entry.span_of(Role::Args))];
    };

    // What stands before a package is for its runner.
    let is_for_runner = invocation
        .package()
        .is_some_and(|(package_index, _)| index < package_index);
    let runner = invocation.program.as_str();
    let who = if is_for_runner { runner } else { "it" };
    let owner = if is_for_runner { runner } else { "the server" };
    let message = format!("{who} rejects its arguments: {line}");
    // Dropping an option that starts the server may also drop a restriction, so none is tried.
    let hint = format!(
        "{}; {owner}'s --help tells what it takes",
        advice(line, option)
    );
    vec![RULE.note(message, hint).at(invocation.span(index))]
}

/// The line in which the server complains of its arguments.
fn complaint<'a>(attempt: &'a Attempt<'_>, invocation: &Invocation<'_>) -> Option<&'a str> {
    if let Some(line) = attempt.said(REJECTED) {
        return Some(line);
    }
    // These words are common in other errors, so they count only beside one of the entry's options.
    if let Some(line) = attempt.said(LACKS_VALUE).or(attempt.said(WRONG_VALUE))
        && quoted_option(invocation, line).is_some()
    {
        return Some(line);
    }
    attempt.said("^(?i)usage:")?;
    attempt.telling_line()
}

/// The index and the name of the entry's option that a line names.
fn quoted_option<'a>(invocation: &Invocation<'a>, line: &str) -> Option<(usize, &'a str)> {
    let words: Vec<&str> = line
        .split([' ', '\'', '"', '`', ',', ':', '=', '/'])
        .collect();
    for (index, arg) in invocation.args() {
        let option = arg.split_once('=').map_or(arg, |(option, _)| option);
        if option.starts_with('-') && option.len() > 1 && words.contains(&option) {
            return Some((index, option));
        }
    }
    None
}

fn advice(line: &str, option: &str) -> String {
    let says = |pattern| {
        let pattern = Regex::new(pattern).expect("the pattern is valid");
        pattern.is_match(line)
    };
    if says(LACKS_VALUE) {
        format!("put a value after {option}, as an item of its own")
    } else if says(WRONG_VALUE) && !says(WRONG_OPTION) {
        format!("correct the value of {option}")
    } else {
        format!("remove or correct {option}")
    }
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_missing_value_is_told_from_a_wrong_one() {
        let saying = |line: &str| {
            scene("cursor", r#"{"command": "<server>", "args": ["--zone"]}"#)
                .server(&format!("sys.exit({line:?})"))
                .doctor()
        };
        saying("Error: Option '--zone' requires an argument.")
            .finds(RULE.code, "put a value after --zone");
        saying("Error: invalid --zone 'north': not a known name")
            .finds(RULE.code, "correct the value of --zone");
        saying("error: unknown option '--zone'").finds(RULE.code, "remove or correct --zone");
        saying("Error: invalid state").finds("probe-failed", "invalid state");
    }

    #[test]
    fn the_rejected_option_is_pointed_at() {
        let report = scene("cursor", r#"{"command": "<server>", "args": ["--zone"]}"#)
            .server("import argparse; argparse.ArgumentParser().parse_args()")
            .doctor();
        assert!(
            report
                .finds(RULE.code, "unrecognized arguments: --zone")
                .complaints()[0]["snippet"]["text"]
                .as_str()
                .unwrap()
                .contains("--zone")
        );
    }
}
