//! A credential that the server refuses, or that the service behind it refuses.

use mcptend_config::Entry;
use mcptend_config::profile::Role;
use mcptend_model::{Kind, Severity};
use mcptend_probe::{Failure, Status};
use mcptend_redact::looks_secret;

use super::quote_body;
use crate::changes::rewrite;
use crate::rule::Check;
use crate::{Attempt, Note, Rule, Weight};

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

/// How a server reports that a service has refused its credential.
const REJECTED: &str = concat!(
    r"(?i)\b40[13]\b",
    "|unauthori[sz]ed",
    "|(?:invalid|bad|expired|incorrect) (?:api.?key|token|credentials)",
    "|authentication failed",
    "|token (?:has )?expired",
);

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let Failure::Status(status) = failure else {
        return Vec::from_iter(rejected_by_service(attempt));
    };
    if !failure.is_unauthorized() || !attempt.sends_credential() {
        return Vec::new();
    }
    let mut notes = vec![rejected_by_server(attempt.entry, status)];
    notes.extend(missing_bearer(attempt.entry));
    notes
}

fn rejected_by_service(attempt: &Attempt<'_>) -> Option<Note> {
    let entry = attempt.entry;
    let sets_secret = entry
        .resolved
        .own_env
        .iter()
        .any(|(name, value)| looks_secret(name, value));
    if !sets_secret && entry.spec.forwarded_env.is_empty() {
        return None;
    }
    let line = attempt.said(REJECTED)?;
    let message = format!("the service behind it rejects its credential: {line}");
    let note = RULE.note(message, "replace the key or token");
    Some(note.at(entry.span_of(Role::Env)).weighing(Weight::Suspect))
}

fn rejected_by_server(entry: &Entry, status: &Status) -> Note {
    let challenge = status.challenge.as_deref().unwrap_or_default();
    let hint = if status.code == 403 || challenge.contains("insufficient_scope") {
        "use a token with more rights or scopes"
    } else {
        "replace the token: it is wrong, or has expired"
    };
    let message = format!(
        "the server rejects the credential that the entry sends (HTTP {}){}",
        status.code,
        quote_body(&status.body)
    );
    RULE.note(message, hint)
        .at(entry.span_of(Role::Headers))
        .weighing(Weight::Suspect)
}

/// A guess for an `Authorization` header that is one word, and so has no scheme.
fn missing_bearer(entry: &Entry) -> Option<Note> {
    let header = entry.spec.headers.iter().find(|header| {
        header.name().eq_ignore_ascii_case("authorization") && !header.text.trim().contains(' ')
    })?;
    let edit = rewrite(header, format!("Bearer {}", header.text));
    let note = RULE.note(
        "the server rejects the Authorization header, which lacks the word Bearer",
        "write Bearer and a space before the token",
    );
    Some(
        note.at(header.place.span)
            .trying(vec![edit])
            .safe()
            .weighing(Weight::Guess),
    )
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
