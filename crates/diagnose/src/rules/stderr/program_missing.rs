use std::path::Path;

use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, changes};

pub static RULE: Rule = Rule {
    code: "program-missing",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "A shell or the server itself cannot find another program that it runs.",
    why: "The agent's `PATH` is shorter than your terminal's, or the program is not installed.",
    example: "sh: 1: uvx: not found",
    cure: "Install the program, or put its folder on the entry's `PATH`.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let machine = attempt.machine;
    let signs = r"(\S+): (?:command )?not found$|command not found: (\S+)|env: .?([\w.-]+).?: No such file|spawn (\S+) ENOENT|'(\S+)' is not recognized as|Bad (git) executable";
    let Some(program) = attempt
        .said(signs)
        .filter(|_| attempt.entry.process().is_some())
    else {
        return Vec::new();
    };
    let note = |hint| {
        RULE.note(
            format!("it runs {program}, which is not on the PATH that the server gets"),
            hint,
        )
    };
    vec![
        match crate::invocation::find_elsewhere(machine, attempt.entry, program)
            .as_deref()
            .and_then(Path::parent)
        {
            Some(folder) => note(format!("put {} on the entry's PATH", folder.display()))
                .trying(changes::put_first_on_path(attempt.entry, folder).map(|edit| vec![edit]))
                .safe(),
            None => note(format!("install {program}")),
        },
    ]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_wrappers_program_is_looked_for() {
        let scene = scene("codex", r#"{"command": "<home>/run"}"#)
            .file("~/run", "#!/bin/sh\nexec helper\n")
            .file("~/.local/bin/helper", "#!/bin/sh\nexec <server>\n");
        scene
            .doctor()
            .finds(RULE.code, ".local/bin")
            .is_proven()
            .is_cured_by_fix();
    }
}
