use super::*;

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

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let signs = r"(?i)unrecognized (?:arguments?|option)|(?:unknown|no such|invalid|bad|unexpected) (?:option|flag|argument|command|choice|transport)|arguments are required|missing (?:required )?(?:argument|option)|required option|flag provided but not defined|invalid value for";
    let Some((line, invocation)) = attempt
        .said(signs)
        .or_else(|| attempt.said("^(?i)usage:").and(attempt.telling_line()))
        .zip(Invocation::of(attempt.entry))
    else {
        return Vec::new();
    };
    let is_quoted = |arg: &str| arg.starts_with('-') && line.split([' ', '\'', '"', '`', ',']).any(|word| word == arg);
    let span = invocation
        .args()
        .find(|(_, arg)| is_quoted(arg))
        .map_or(attempt.entry.span_of(Role::Args), |(index, _)| invocation.span(index));
    // Dropping an option that starts the server may also drop a restriction, so none is tried.
    vec![RULE.note(format!("it rejects its arguments: {line}"), "compare them with the server's --help").at(span)]
}

#[test]
fn the_rejected_option_is_pointed_at() {
    let report = scene("cursor", r#"{"command": "<server>", "args": ["--zone"]}"#)
        .server("import argparse; argparse.ArgumentParser().parse_args()")
        .doctor();
    assert!(
        report.finds(RULE.code, "unrecognized arguments: --zone").complaints()[0]["snippet"]["text"]
            .as_str()
            .unwrap()
            .contains("--zone")
    );
}
