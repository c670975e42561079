use super::*;

pub static RULE: Rule = Rule {
    code: "invalid-cwd",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Written(check),
    meaning: "`cwd` is not a string.",
    why: "The agent skips the entry, or rejects the whole file.",
    example: r#""cwd": ["~", "notes"]"#,
    cure: "Write the folder's path as one string.",
};

fn check(entry: &Entry) -> Vec<Note> {
    wrong_types(entry, &RULE, |role| role == Role::Cwd)
}

#[test]
fn a_number_is_no_folder() {
    scene("gemini", r#"{"command": "<server>", "cwd": 7}"#)
        .check()
        .finds(RULE.code, "a number");
}
