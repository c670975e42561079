//! A command that the system refuses to start.

use std::io::ErrorKind;

use mcptend_config::profile::Role;
use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Note, Rule, Weight};

pub static RULE: Rule = Rule {
    code: "probe-start-failed",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The system refuses to start the command.",
    why: "The program is built for another processor or system, or the entry holds something that no process can \
        be given.",
    example: "Exec format error",
    cure: "Install the build for this machine.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let Failure::Spawn(kind, reason) = failure else {
        return Vec::new();
    };
    // A program whose loader is missing is reported as not found, although the file exists.
    let is_for_another_system =
        *kind == ErrorKind::NotFound || reason.to_lowercase().contains("format");
    let hint = if is_for_another_system {
        "it may be built for another processor or C library: install the build for this machine"
    } else {
        "check the command, its arguments and its folder"
    };
    let span = attempt.entry.span_of(Role::Command);
    let note = RULE.note(format!("the system cannot start it: {reason}"), hint);
    vec![note.at(span).weighing(Weight::Suspect)]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_null_character_is_no_panic() {
        scene("cursor", r#"{"command": "<server>", "args": ["a\u0000b"]}"#)
            .doctor()
            .finds(RULE.code, "nul byte");
    }
}
