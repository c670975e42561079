use super::*;

pub static RULE: Rule = Rule {
    code: "secret-value",
    severity: Severity::Error,
    kind: Kind::Advice,
    check: Check::Written(check),
    meaning: "A variable's value is a token whose form names its issuer.",
    why: "Config files are committed, synced and pasted into chats, and scanners find such tokens within \
        minutes.",
    example: r#""env": {"GITHUB_TOKEN": "ghp_…"}"#,
    cure: "Keep the token in a variable of your shell and refer to it. If the file has been shared, replace the \
        token.",
};

fn check(entry: &Entry) -> Vec<Note> {
    let note = |variable: &Written| {
        RULE.note(
            format!(
                "{} holds a real-looking token in plain text",
                variable.name()
            ),
            how_to_move_out(entry, variable.name(), Role::Env),
        )
        .at(variable.place.span)
    };
    entry
        .spec
        .env
        .iter()
        .filter(|variable| vendor_token(&variable.text).is_some() && is_real_secret(&variable.text))
        .map(note)
        .collect()
}

#[test]
fn advice_leaves_the_server_fine() {
    let token = concat!("ghp", "_madeUp0123456789madeUp0123456789");
    scene(
        "cursor",
        &format!(r#"{{"command": "<server>", "env": {{"GH": "{token}"}}}}"#),
    )
    .doctor()
    .finds(RULE.code, "${env:GH}")
    .has_state("fine")
    .hides(token);
}
