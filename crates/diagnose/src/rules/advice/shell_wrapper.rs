use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "shell-wrapper",
    severity: Severity::Warning,
    kind: Kind::Advice,
    check: Check::Entry(check),
    meaning: "The server is started through a shell's `-c`.",
    why: "The shell reads the text anew, so a value with a space or a `;` can change what runs, and start-up \
        files can print into the protocol.",
    example: r#""command": "bash", "args": ["-lc", "notes-mcp"]"#,
    cure: "Start the program directly, with `env` and `cwd` for what the shell did.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let Some(invocation) = Invocation::of(entry).filter(Invocation::is_shell) else {
        return Vec::new();
    };
    let runs_text = |arg: &str| {
        ["/c", "-command", "-encodedcommand"].contains(&arg)
            || (arg.starts_with('-') && arg.ends_with('c') && arg.len() <= 4)
    };
    // A script that takes its values as arguments reads none of them anew.
    let is_fixed = invocation
        .args()
        .any(|(_, arg)| arg.ends_with("exec \"$@\""));
    let found = invocation
        .args()
        .find(|(_, arg)| runs_text(&arg.to_lowercase()) && !is_fixed);
    Vec::from_iter(found.map(|(index, _)| {
        RULE.note(
            format!(
                "the server is started through a {} command line",
                invocation.program
            ),
            "start the program directly",
        )
        .at(invocation.span(index))
    }))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_usual_windows_form_is_no_wrapper() {
        scene("cursor", r#"{"command": "bash", "args": ["-lc", "notes"]}"#)
            .check()
            .finds(RULE.code, "bash");
        scene(
            "cursor",
            r#"{"command": "<home>/cmd", "args": ["/c", "npx", "notes@1.0.0"]}"#,
        )
        .file("~/cmd", "#!/bin/sh\n")
        .check()
        .is_quiet();
    }
}
