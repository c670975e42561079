use mcptend_config::profile::Role;
use mcptend_probe::Failure;
use regex_lite::Regex;

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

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

const LACKS_VALUE: &str = r"(?i)(?:requires|needs|expected) (?:an?|one) (?:argument|value)|value is required|argument missing";
const WRONG_VALUE: &str = r"(?i)\b(?:invalid|unsupported|must be)\b";

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let signs = r"(?i)unrecognized (?:arguments?|option)|(?:unknown|no such|invalid|bad|unexpected) (?:option|flag|argument|command|choice|transport)|arguments are required|missing (?:required )?(?:argument|option)|required option|flag provided but not defined|invalid value for";
    let Some(invocation) = Invocation::of(attempt.entry) else {
        return Vec::new();
    };
    let names_an_option = |line: &&str| quoted_option(&invocation, line).is_some();
    let Some(line) = attempt
        .said(signs)
        .or_else(|| {
            attempt
                .said(LACKS_VALUE)
                .or(attempt.said(WRONG_VALUE))
                .filter(names_an_option)
        })
        .or_else(|| attempt.said("^(?i)usage:").and(attempt.telling_line()))
    else {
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
    let is_runners = invocation
        .package()
        .is_some_and(|(package, _)| index < package);
    let (who, owner) = if is_runners {
        (&*invocation.program, &*invocation.program)
    } else {
        ("it", "the server")
    };
    let says = |pattern| {
        Regex::new(pattern)
            .expect("the pattern is valid")
            .is_match(line)
    };
    let cure = if says(LACKS_VALUE) {
        format!("put a value after {option}, as an item of its own")
    } else if says(WRONG_VALUE) && !says("(?i)invalid (?:option|flag|argument)") {
        format!("correct the value of {option}")
    } else {
        format!("remove or correct {option}")
    };
    // Dropping an option that starts the server may also drop a restriction, so none is tried.
    let hint = format!("{cure}; {owner}'s --help tells what it takes");
    vec![
        RULE.note(format!("{who} rejects its arguments: {line}"), hint)
            .at(invocation.span(index)),
    ]
}

/// The option of the entry that a line names, without its value.
fn quoted_option<'a>(invocation: &Invocation<'a>, line: &str) -> Option<(usize, &'a str)> {
    let is_quoted = |option: &str| {
        line.split([' ', '\'', '"', '`', ',', ':', '=', '/'])
            .any(|word| word == option)
    };
    let mut options = invocation
        .args()
        .filter_map(|(index, arg)| Some((index, arg.split('=').next()?)));
    options.find(|(_, option)| option.starts_with('-') && option.len() > 1 && is_quoted(option))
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
