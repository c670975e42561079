use mcptend_probe::Failure;

use super::package;
use crate::changes::{self, rewrite};
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "package-has-no-program",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The package runner cannot tell which of the package's programs to start.",
    why: "The package has several, or its one program has another name than the package.",
    example: "npm error could not determine executable to run",
    cure: "Name both: `npx -p PACKAGE PROGRAM`, or `uvx --from PACKAGE PROGRAM`.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let signs = "could not determine executable to run|not provided by package|does not provide any executables";
    let Some((invocation, index, package)) = attempt.said(signs).and(package(attempt)) else {
        return Vec::new();
    };
    let (flag, program) = (
        if invocation.program.starts_with("uv") {
            "--from"
        } else {
            "-p"
        },
        attempt.said(r"Use `uvx --from \S+ ([\w.-]+)`|^- ([\w.-]+)$"),
    );
    // Of several programs, only the user knows which is the server.
    let is_only_program = attempt.said("Use `uvx --from").is_some();
    let names_both = invocation
        .args()
        .any(|(_, arg)| arg.split('=').next() == Some(flag));
    let edits = program
        .zip(invocation.written(index))
        .and_then(|(program, written)| {
            if names_both {
                let wrong = attempt.said("named `([^`]+)`")?;
                let (at, _) = invocation
                    .args()
                    .find(|(at, arg)| *at > index && *arg == wrong)?;
                return Some(vec![rewrite(invocation.written(at)?, program)]);
            }
            Some(vec![
                changes::insert_after(attempt.entry, written, &[&written.text, program])?,
                rewrite(written, flag),
            ])
        });
    let hint = format!(
        "write {} {flag} {package} {}",
        invocation.program,
        program.unwrap_or(
            "PROGRAM, with the name from its instructions; if they name none, it is a library and no server"
        )
    );
    vec![
        RULE.note(
            format!(
                "{} cannot tell which program of the package {package} to run",
                invocation.program
            ),
            hint,
        )
        .at(invocation.span(index))
        .trying(edits)
        .safe_if(is_only_program),
    ]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_program_that_uv_lists_is_tried() {
        let uvx = "#!/bin/sh\n[ \"$*\" = '--from notes@1.0 notes-mcp' ] && exec <server>\nprintf 'An executable named `notes` is not provided by package `notes`.\\n- notes-mcp\\n' >&2\n";
        scene(
            "codex",
            r#"{"command": "<home>/uvx", "args": ["notes@1.0"]}"#,
        )
        .file("~/uvx", uvx)
        .doctor()
        .finds(RULE.code, "--from notes@1.0 notes-mcp")
        .is_proven();
    }

    #[test]
    fn a_wrong_program_is_replaced() {
        let uvx = "#!/bin/sh\n[ \"$*\" = '--from notes@1.0 notes-mcp' ] && exec <server>\nprintf 'An executable named `serve` is not provided by package `notes`.\\n- notes-mcp\\n' >&2\n";
        scene(
            "codex",
            r#"{"command": "<home>/uvx", "args": ["--from", "notes@1.0", "serve"]}"#,
        )
        .file("~/uvx", uvx)
        .doctor()
        .finds(RULE.code, "notes-mcp")
        .is_cured_on_review(RULE.code);
    }
}
