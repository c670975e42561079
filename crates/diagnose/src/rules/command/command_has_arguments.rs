use mcptend_config::Entry;
use mcptend_config::profile::Role;

use super::missing_command;
use crate::changes::{self, rewrite};
use crate::rule::Check;
use crate::{Evidence, Kind, Machine, Note, Rule, Severity, Weight, portability};

pub static RULE: Rule = Rule {
    code: "command-has-arguments",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "`command` holds a whole command line.",
    why: "No shell splits it, so the agent looks for one program with that long name.",
    example: r#""command": "npx -y notes-mcp""#,
    cure: "Keep the program in `command`, and put the rest in `args`.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    Vec::from_iter(split(machine, entry))
}

fn split(machine: &dyn Machine, entry: &Entry) -> Option<Note> {
    let (written, process) = missing_command(machine, entry)?;
    let platform = entry.host().platform;
    // A space in another system's path parts no words, and that path has a finding of its own.
    let foreign = written
        .text
        .split(' ')
        .next()
        .and_then(portability::of_path);
    if foreign.is_some_and(|habit| !habit.platforms.contains(&platform)) {
        return None;
    }
    let words = platform
        .split_words(&written.text)
        .filter(|words| words.len() > 1)?;
    let program = platform.split_words(&process.command)?.into_iter().next()?;
    let is_program = machine
        .find_program(&program, &process.env, &process.cwd)
        .found()
        .is_some()
        || !program.contains(['/', '\\']);
    let needs_shell = words
        .iter()
        .any(|word| ["&&", "|", ";", "||"].contains(&word.as_str()))
        || program.contains('=');
    let (program, args) = if needs_shell {
        let (shell, flag) = platform.shell();
        (shell, vec![flag.into(), written.text.clone()])
    } else {
        (&*words[0], words[1..].to_vec())
    };
    let edits = changes::insert_after(entry, written, &args)
        .map(|insertion| vec![insertion, rewrite(written, program)]);
    let rest = if entry.spec.field(Role::CommandLine).is_some() {
        "make each word an item of its own"
    } else {
        "put the rest in \"args\""
    };
    let message = format!(
        "\"{}\" holds a whole command line, and {} runs no shell to split it",
        written.name(),
        entry.agent.name
    );
    let note = RULE
        .note(message, format!("make {program} the command, and {rest}"))
        .at(written.place.span)
        .curing(edits)
        .safe();
    is_program.then(|| {
        if entry.agent.is_generic() {
            note
        } else {
            note.weighing(Weight::Prediction)
        }
    })
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_line_is_split_and_a_path_with_a_space_is_not() {
        scene(
            "claude-code",
            r#"{"command": "<python> <server>", "args": ["-v"]}"#,
        )
        .doctor()
        .finds(RULE.code, "args")
        .is_proven()
        .is_cured_by_fix();
        scene("codex", r#"{"command": "cd <home>/notes && ./server.py"}"#)
            .check()
            .finds(RULE.code, "/bin/sh")
            .is_cured_by_fix();
        scene("codex", r#"{"command": "<home>/my notes/run"}"#)
            .file("~/my notes/run", "#!/bin/sh\n")
            .check()
            .is_quiet();
        scene("cursor", r#"{"command": "<python> <server>"}"#)
            .doctor()
            .is_quiet();
    }
}
