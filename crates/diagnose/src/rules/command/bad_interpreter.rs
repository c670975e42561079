use std::path::Path;

use mcptend_config::Entry;
use mcptend_launch::{Header, Platform};

use super::how_to_install;
use crate::changes::{self, Cure, rewrite};
use crate::invocation::find_elsewhere;
use crate::rule::Check;
use crate::{Evidence, Kind, Machine, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "bad-interpreter",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The command is a script whose first line, the `#!` shebang, is missing, ends in a Windows line ending, \
        or names an interpreter that is not there.",
    why: "The system reports that a file which exists is not found, or a shell tries to read JavaScript.",
    example: "#!/home/me/old/.venv/bin/python",
    cure: "Start the script through its interpreter, or mend its first line.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    Vec::from_iter(inspect(machine, entry).map(|note| {
        note.at(entry
            .spec
            .command
            .as_ref()
            .map_or(entry.place.span, |command| command.place.span))
    }))
}

fn inspect(machine: &dyn Machine, entry: &Entry) -> Option<Note> {
    let process = entry.process()?;
    // Windows goes by a file's ending, and where a `#!` line counts, only the interpreter's name does.
    let script = machine
        .lookup_entry(entry)?
        .found()
        .filter(|_| entry.host().platform != Platform::Windows)?;
    let (header, name) = (machine.header(&script), script.display());
    let offering =
        |message: String, advice: &str| match through_interpreter(machine, entry, &script) {
            Some((hint, edits)) => RULE
                .note(message, format!("{advice}, or {hint}"))
                .trying(edits)
                .safe(),
            None => RULE.note(message, advice),
        };
    match &header {
        Header::Binary => None,
        Header::BareScript
            if *entry.agent.process.falls_back_to_sh
                && script.extension().is_none_or(|ending| ending == "sh") =>
        {
            None
        }
        Header::BareScript => Some(offering(
            format!("{name} has no #! (shebang) line to say what runs it"),
            "add one",
        )),
        Header::Shebang(line) if line.ends_with('\r') => Some(offering(
            format!(
                "the #! line of {name} has a Windows line ending (CRLF), which becomes part of its interpreter's name"
            ),
            "save it with LF line endings",
        )),
        Header::Shebang(_) => {
            let interpreter = header.interpreter().filter(|interpreter| {
                machine
                    .find_program(interpreter, &process.env, &process.cwd)
                    .found()
                    .is_none()
            })?;
            if interpreter.contains('/') {
                return Some(
                    offering(
                        format!("the #! line of {name} names the interpreter {interpreter}, which is gone"),
                        "make its virtual environment anew, or install the server again",
                    )
                    .local(),
                );
            }
            let message = format!(
                "{name} needs {interpreter}, which is not on the PATH that the server gets"
            );
            Some(
                match find_elsewhere(machine, entry, interpreter)
                    .as_deref()
                    .and_then(Path::parent)
                {
                    Some(folder) => {
                        let note = RULE
                            .note(
                                message,
                                format!("put {} on the entry's PATH", folder.display()),
                            )
                            .curing(
                                changes::put_first_on_path(entry, folder).map(|edit| vec![edit]),
                            )
                            .safe();
                        if entry.environment.lacks_login_path {
                            note.graded(Severity::Warning)
                        } else {
                            note
                        }
                    }
                    None => RULE.note(message, how_to_install(interpreter)),
                }
                .local(),
            )
        }
    }
}

/// Makes the script an argument of the interpreter that its first line or its name suggests.
pub(super) fn through_interpreter(
    machine: &dyn Machine,
    entry: &Entry,
    script: &Path,
) -> Option<Cure> {
    let (written, process, header) = (
        entry.spec.command.as_ref()?,
        entry.process()?,
        machine.header(script),
    );
    let by_name = match script.extension().and_then(|ending| ending.to_str()) {
        Some("js" | "mjs" | "cjs") => Some("node"),
        Some("py") => Some("python3"),
        Some("sh") | None if header == Header::BareScript => Some("sh"),
        _ => None,
    };
    let beside = header.interpreter().and_then(|gone| {
        Some(
            script
                .with_file_name(Path::new(gone).file_name()?)
                .to_str()?
                .to_owned(),
        )
    });
    let candidates = header
        .interpreter()
        .into_iter()
        .chain(beside.as_deref())
        .chain(by_name);
    let interpreter = candidates.into_iter().find(|interpreter| {
        machine
            .find_program(interpreter, &process.env, &process.cwd)
            .found()
            .is_some()
    })?;
    let edits = vec![
        changes::insert_after(entry, written, &[script.to_string_lossy()])?,
        rewrite(written, interpreter),
    ];
    Some((format!("start it through {interpreter}"), Some(edits)))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn each_fault_of_the_first_line_is_named() {
        let script = |agent, text| {
            scene(agent, r#"{"command": "<home>/run"}"#)
                .file("~/run", text)
                .shell("chmod +x ~/run")
        };
        script("codex", "#!/bin/sh\r\nexec <server>\n")
            .doctor()
            .finds(RULE.code, "CRLF")
            .is_cured_by_fix();
        script("codex", "#!<home>/gone/bin/python9\n")
            .check()
            .finds(RULE.code, "which is gone");
        script("codex", "exec <server>\n")
            .doctor()
            .finds(RULE.code, "shebang")
            .is_cured_by_fix();
        script("gemini", "exec <server>\n")
            .doctor()
            .is_quiet()
            .has_state("fine");
    }
}
