use mcptend_config::Entry;

use super::missing_command;
use crate::changes::{self, rewrite};
use crate::invocation::find_elsewhere;
use crate::rule::Check;
use crate::{Evidence, Kind, Machine, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "command-not-on-path",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The command is installed, but not on the `PATH` that the server gets.",
    why: "An app started from the desktop does not have your terminal's `PATH`, and a `PATH` in the entry \
        replaces the inherited one.",
    example: "// Claude Desktop, with Node from fnm\n\"command\": \"npx\"",
    cure: "Give the command's full path, and put its folder on the entry's `PATH` if it needs its neighbours.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    Vec::from_iter(locate(machine, entry))
}

fn locate(machine: &dyn Machine, entry: &Entry) -> Option<Note> {
    let (written, process) = missing_command(machine, entry)
        .filter(|(_, process)| !process.command.contains(['/', '\\']))?;
    let program = find_elsewhere(machine, entry, &process.command)?;
    let folder = program.parent()?;
    let whose = if entry.resolved.own_env.has("PATH") {
        "the entry's own PATH".into()
    } else {
        format!("the PATH that {} gives its servers", entry.agent.name)
    };
    let needs_neighbour = machine
        .header(&program)
        .interpreter()
        .is_some_and(|interpreter| {
            !interpreter.contains('/') && machine.exists(&folder.join(interpreter))
        });
    let edits = [
        Some(rewrite(written, program.to_string_lossy())),
        needs_neighbour
            .then(|| changes::put_first_on_path(entry, folder))
            .flatten(),
    ];
    let message = format!(
        "{} is in {}, which is not on {whose}",
        process.command,
        folder.display()
    );
    let hint = format!(
        "make the command {}{}",
        program.display(),
        if needs_neighbour {
            ", and put its folder on the entry's PATH"
        } else {
            ""
        }
    );
    let note = RULE
        .note(message, hint)
        .at(written.place.span)
        .local()
        .curing(Vec::from_iter(edits.into_iter().flatten()))
        .safe();
    // Only `doctor` asks a login shell, which may well add that folder.
    Some(if entry.environment.lacks_login_path {
        Note {
            message: note.message.clone() + ", unless your login shell adds it",
            ..note.graded(Severity::Warning)
        }
    } else {
        note
    })
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_desktop_app_has_the_login_shells_path_and_not_the_terminals() {
        let launcher = || {
            scene("claude-desktop", r#"{"command": "launch"}"#)
                .file("~/tools/launch", "#!/bin/sh\nexec <server>\n")
                .env("PATH", "<home>/tools:/usr/bin:/bin")
        };
        launcher()
            .doctor()
            .finds(RULE.code, "/tools, which is not on the PATH")
            .is_proven()
            .is_cured_by_fix();
        launcher()
            .file("~/.profile", "PATH=$HOME/tools:$PATH\n")
            .doctor()
            .is_quiet()
            .has_state("fine");
        assert_eq!(
            launcher().check().finds(RULE.code, "login shell")["ok"],
            true
        );
    }
}
