use mcptend_config::Written;

use super::missing_command;
use crate::changes::rewrite;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "stray-quotes",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The command or an argument has quotes or blanks around it that a shell would have removed.",
    why: "No shell runs, so they become part of the name.",
    example: r#""command": "\"C:\\Program Files\\nodejs\\node.exe\"""#,
    cure: "Remove them. A path with spaces needs no quotes of its own.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let spec = &entry.spec;
    let note = |written: &Written| {
        let bare = written
            .text
            .trim()
            .trim_matches(['"', '\'', '“', '”'])
            .replace("\\ ", " ");
        let (found, is_command) = (
            bare != written.text && !bare.is_empty(),
            spec.command.as_ref() == Some(written),
        );
        let note = RULE
            .note(
                format!(
                    "\"{}\" has quotes, blanks or escapes that no shell removes",
                    written.name()
                ),
                "remove them",
            )
            .at(written.place.span)
            .trying(vec![rewrite(written, &bare)])
            .safe();
        match missing_command(machine, entry).filter(|_| found && is_command) {
            Some((_, process)) => machine
                .find_program(&bare, &process.env, &process.cwd)
                .found()
                .map(|_| note.graded(Severity::Error).weighing(Weight::Prediction)),
            None => found.then(|| note.weighing(Weight::Guess)),
        }
    };
    spec.command
        .iter()
        .chain(&spec.args)
        .chain(&spec.env)
        .chain(&spec.headers)
        .filter_map(note)
        .collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn quotes_are_removed_where_that_helps() {
        scene("codex", r#"{"command": "'<server>' "}"#)
            .check()
            .finds(RULE.code, "no shell")
            .is_cured_by_fix();
        scene("codex", r#"{"command": "<server>", "args": ["\"a b\""]}"#)
            .server("assert sys.argv[1] == 'a b'; serve()")
            .doctor()
            .finds(RULE.code, "args")
            .is_proven();
    }
}
