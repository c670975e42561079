use mcptend_config::profile::Role;
use mcptend_probe::{Failure, Status};

use super::said;
use crate::changes::rewrite;
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "credential-rejected",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server, or the service behind it, refuses the credential that the entry gives.",
    why: "The token has expired, is wrong, or has too few rights. Agents then start a sign-in, whose errors hide \
        the cause.",
    example: r#""Authorization": "Bearer <last year's token>""#,
    cure: "Replace the token.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let entry = attempt.entry;
    let Failure::Status(Status {
        code,
        body,
        challenge,
        ..
    }) = failure
    else {
        let line = attempt.said(r"(?i)\b40[13]\b|unauthori[sz]ed|(?:invalid|bad|expired|incorrect) (?:api.?key|token|credentials)|authentication failed|token (?:has )?expired");
        let has_one = entry
            .resolved
            .own_env
            .iter()
            .any(|(name, value)| mcptend_redact::looks_secret(name, value))
            || !entry.spec.forwarded_env.is_empty();
        let note = |line| {
            RULE.note(
                format!("the service behind it rejects its credential: {line}"),
                "replace the key or token",
            )
            .at(entry.span_of(Role::Env))
            .weighing(Weight::Suspect)
        };
        return Vec::from_iter(line.filter(|_| has_one).map(note));
    };
    if !failure.is_unauthorized() || !attempt.sends_credential() {
        return Vec::new();
    }
    let lacks_rights = *code == 403
        || challenge
            .as_ref()
            .is_some_and(|challenge| challenge.contains("insufficient_scope"));
    let hint = if lacks_rights {
        "use a token with more rights or scopes"
    } else {
        "replace the token: it is wrong, or has expired"
    };
    let note = RULE.note(
        format!(
            "the server rejects the credential that the entry sends (HTTP {code}){}",
            said(body)
        ),
        hint,
    );
    let mut notes = vec![
        note.at(entry.span_of(Role::Headers))
            .weighing(Weight::Suspect),
    ];
    let bare = entry.spec.headers.iter().find(|header| {
        header.name().eq_ignore_ascii_case("authorization") && !header.text.trim().contains(' ')
    });
    notes.extend(bare.map(|header| {
        let note = RULE.note(
            "the server rejects the Authorization header, which lacks the word Bearer",
            "write Bearer and a space before the token",
        );
        note.at(header.place.span)
            .trying(vec![rewrite(header, format!("Bearer {}", header.text))])
            .safe()
            .weighing(Weight::Guess)
    }));
    notes
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_wrong_token_is_broken_and_a_bare_one_is_mended() {
        let sending = |value: &str| {
            scene(
                "cursor",
                &format!(r#"{{"url": "<url>", "headers": {{"Authorization": "{value}"}}}}"#),
            )
            .env("T", "made-up-1234")
            .env("OLD", "made-up-5678")
            .http("serve_http(needs={'Authorization': 'Bearer made-up-1234'})")
            .doctor()
        };
        sending("Bearer ${env:OLD}")
            .finds(RULE.code, "expired")
            .has_state("broken")
            .hides("made-up-5678");
        sending("${env:T}")
            .finds(RULE.code, "lacks the word Bearer")
            .is_proven()
            .is_cured_by_fix();
    }
}
