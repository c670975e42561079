use crate::changes::rewrite;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "cwd-not-directory",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "`cwd` names a file.",
    why: "The server cannot start there.",
    example: r#""cwd": "/home/me/notes/server.py""#,
    cure: "Name the file's folder.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let Some((written, file)) = entry.spec.cwd.as_ref().zip(
        entry
            .resolved
            .cwd
            .as_ref()
            .filter(|path| machine.exists(path) && !machine.is_dir(path)),
    ) else {
        return Vec::new();
    };
    let edits = file
        .parent()
        .map(|folder| vec![rewrite(written, folder.to_string_lossy())]);
    vec![
        RULE.note(
            format!(
                "\"{}\" names a file, not a folder: {}",
                written.name(),
                file.display()
            ),
            "name the folder that holds it",
        )
        .at(written.place.span)
        .trying(edits)
        .safe(),
    ]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_files_folder_is_tried() {
        scene("codex", r#"{"command": "<server>", "cwd": "<server>"}"#)
            .doctor()
            .finds(RULE.code, "not a folder")
            .is_cured_by_fix();
    }
}
