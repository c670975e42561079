use super::*;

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

fn check(entry: &Entry) -> Vec<Note> {
    let Some((written, file)) = entry.spec.cwd.as_ref().zip(
        entry
            .resolved
            .cwd
            .as_ref()
            .filter(|path| path.exists() && !path.is_dir()),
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

#[test]
fn the_files_folder_is_tried() {
    scene("codex", r#"{"command": "<server>", "cwd": "<server>"}"#)
        .doctor()
        .finds(RULE.code, "not a folder")
        .is_cured_by_fix();
}
