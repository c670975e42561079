use mcptend_launch::Lookup;

use super::bad_interpreter;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "command-not-executable",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The command is a folder, or a file without permission to run.",
    why: "The agent reports `EACCES`, or only that the connection closed.",
    example: "-rw-r--r--  server.py",
    cure: "Run `chmod +x` on it, or start it through its interpreter.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let Some((written, lookup)) = entry.spec.command.as_ref().zip(machine.lookup_entry(entry))
    else {
        return Vec::new();
    };
    let note = match lookup {
        Lookup::Folder(path) => RULE.note(
            format!("the command is a folder: {}", path.display()),
            "name the program inside it",
        ),
        Lookup::NotExecutable(path) if !machine.is_file(&path) => RULE.note(
            format!("the command is a pipe or a device: {}", path.display()),
            "name a program",
        ),
        Lookup::NotExecutable(path) => {
            let (through, edits) =
                bad_interpreter::through_interpreter(machine, entry, &path).unzip();
            let hint = format!(
                "run `chmod +x {}`{}",
                entry.host().quote(&path.to_string_lossy()),
                through.map_or(String::new(), |through| format!(", or {through}"))
            );
            RULE.note(format!("{} is not executable", path.display()), hint)
                .trying(edits.flatten())
                .safe()
        }
        _ => return Vec::new(),
    };
    vec![note.at(written.place.span)]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_file_and_a_folder_are_told_apart() {
        scene("cursor", r#"{"command": "<server>"}"#)
            .shell("chmod -x <server>")
            .doctor()
            .finds(RULE.code, "chmod +x")
            .is_cured_by_fix();
        scene("cursor", r#"{"command": "<home>"}"#)
            .check()
            .finds(RULE.code, "is a folder");
    }
}
