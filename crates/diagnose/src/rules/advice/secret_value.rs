use mcptend_config::Written;
use mcptend_config::profile::Role;
use mcptend_redact::vendor_token;

use super::{how_to_move_out, is_real_secret};
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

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

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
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

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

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
}
