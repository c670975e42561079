use mcptend_launch::{Discovery, LEGACY_PROTOCOLS, MODERN_PROTOCOL};
use mcptend_probe::{Failure, Stage};

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "protocol-version",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server and the agent have no revision of the protocol in common.",
    why: "A server should answer an unknown revision with one of its own. Some refuse instead, and the newest, \
        2026-07-28, has no handshake for an older agent to use.",
    example: "Unsupported protocol version",
    cure: "Update whichever is older, or use a release of the server that speaks both.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let Some(launch) = attempt
        .entry
        .launch()
        .filter(|_| attempt.seen.stage == Stage::Handshake)
    else {
        return Vec::new();
    };
    let (offered, agent) = (launch.client.protocol.as_str(), attempt.agent());
    let named = match failure {
        Failure::Refused(error) => error.supported.as_slice(),
        Failure::Status(status) if status.code == 400 => &[],
        Failure::Exited(_) if attempt.said("(?i)protocol.?version").is_some() => &[],
        _ => return Vec::new(),
    };
    let note = |version: &str| {
        let is_modern = version == MODERN_PROTOCOL;
        let hint = if version > offered {
            format!("update {agent}, or use an earlier release of the server")
        } else {
            "update the server, or tell its author to negotiate".into()
        };
        let trial = launch.with_client(|client| {
            if is_modern {
                client.discovery = Discovery::First(client.start_limit)
            } else {
                client.protocol = version.into()
            }
        });
        let note = RULE
            .note(
                format!("it accepts only protocol version {version}, and {agent} offers {offered}"),
                hint,
            )
            .proving(trial);
        if named.is_empty() {
            note.weighing(Weight::Guess)
        } else {
            note
        }
    };
    let usual = LEGACY_PROTOCOLS
        .into_iter()
        .rev()
        .chain([MODERN_PROTOCOL])
        .filter(|_| named.is_empty());
    named
        .iter()
        .map(String::as_str)
        .take(3)
        .chain(usual)
        .filter(|version| *version != offered)
        .map(note)
        .collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_version_that_works_is_named() {
        let speaking = |agent, version: &str| {
            scene(agent, r#"{"command": "<server>"}"#)
                .server(&format!("serve(only='{version}')"))
                .doctor()
        };
        speaking("gemini", "2025-03-26")
            .finds(RULE.code, "only protocol version 2025-03-26")
            .is_proven();
        speaking("gemini", "2026-07-28")
            .finds(RULE.code, "update Gemini CLI")
            .is_proven();
        speaking("claude-code", "2026-07-28")
            .is_quiet()
            .has_state("fine");
        scene("codex", r#"{"url": "<url>"}"#)
            .http("serve_http(only='2026-07-28')")
            .doctor()
            .finds(RULE.code, "2026-07-28")
            .is_proven();
        scene("claude-code", r#"{"type": "http", "url": "<url>"}"#)
            .http("serve_http(only='2026-07-28')")
            .doctor()
            .has_state("fine");
    }
}
