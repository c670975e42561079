use mcptend_config::Edit;

use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "cwd-not-found",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The folder named in `cwd` does not exist.",
    why: "The server cannot start, and the system's error blames the command instead.",
    example: r#""cwd": "/home/me/old-checkout""#,
    cure: "Correct `cwd`, or remove it.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let Some((written, folder)) = entry.spec.cwd.as_ref().zip(
        entry
            .resolved
            .cwd
            .as_ref()
            .filter(|folder| !machine.exists(folder)),
    ) else {
        return Vec::new();
    };
    let note = RULE
        .note(
            match folder.as_os_str().is_empty() {
                true => format!("\"{}\" is empty, which names no folder", written.name()),
                false => format!(
                    "the folder in \"{}\" does not exist: {}",
                    written.name(),
                    folder.display()
                ),
            },
            "correct it, or remove it",
        )
        .at(written.place.span);
    let is_local = !folder.as_os_str().is_empty() && !folder.starts_with(&entry.places.project);
    let note = Note {
        is_local,
        ..note
            .trying(vec![Edit::Remove(written.place.keys.clone())])
            .safe_if(folder.as_os_str().is_empty())
    };
    vec![if *entry.agent.process.ignores_missing_cwd {
        note.graded(Severity::Warning).weighing(Weight::Suspect)
    } else {
        note
    }]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_folder_is_blamed_and_not_the_command() {
        assert_eq!(
            scene(
                "codex",
                r#"{"command": "./server.py", "cwd": "<home>/gone"}"#
            )
            .doctor()
            .finds(RULE.code, "gone")
            .complaints()
            .len(),
            1
        );
    }
}
