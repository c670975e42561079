//! Replies in a form that some agents throw away.

use mcptend_config::profile::Quirk;
use mcptend_model::{Kind, Severity};
use mcptend_probe::Oddity;

use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "malformed-reply",
    title: "its replies are malformed",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Session(check),
    meaning: "The server's replies are in a form that this agent throws away.",
    why: "The agent waits for a proper reply until it times out, or drops the server at once.",
    example: r#"{"jsonrpc": "2.0", "id": 1, "result": {…}, "error": null}"#,
    cure: "Update the server, or tell its author what is wrong.",
};

fn check(attempt: &Attempt<'_>) -> Vec<Note> {
    let mut notes = Vec::new();
    for oddity in &attempt.seen.oddities {
        if let Some((quirk, message)) = describe(oddity) {
            let note = RULE.note(message, "update the server, or tell its author");
            notes.extend(attempt.judged(quirk, note));
        }
    }
    notes
}

/// The quirk by which agents' profiles know an oddity, and its message. `None` for an oddity of another rule.
fn describe(oddity: &Oddity) -> Option<(Quirk, String)> {
    let described = match oddity {
        Oddity::SpreadOverLines => (
            Quirk::SpreadOverLines,
            "it pretty-prints each reply over several lines, where one line is required".into(),
        ),
        Oddity::ExtraKey(key) => (
            Quirk::ExtraKey,
            format!("its replies have an extra top-level key, \"{key}\""),
        ),
        Oddity::NotUtf8 => (
            Quirk::NotUtf8,
            "a reply of it is not UTF-8, as when a Windows program prints in its code page".into(),
        ),
        Oddity::LoneSurrogate => (
            Quirk::LoneSurrogate,
            "a reply of it holds half a character, as when a text is cut inside an emoji".into(),
        ),
        Oddity::DeepNesting => (
            Quirk::DeepNesting,
            "a reply of it is nested more than 127 levels deep, most likely in a tool's schema"
                .into(),
        ),
        Oddity::QuotedId => (
            Quirk::QuotedId,
            "its replies have the request's id as a string, where a number was sent".into(),
        ),
        Oddity::NullError => (
            Quirk::NullError,
            "its replies have \"error\": null beside the result".into(),
        ),
        Oddity::UnknownVersion(version) => (
            Quirk::UnknownVersion,
            format!("it answers with the unknown protocol version {version}"),
        ),
        Oddity::MissingServerInfo => (
            Quirk::MissingServerInfo,
            "its reply to initialize lacks serverInfo with a name and a version".into(),
        ),
        Oddity::StreamFailed(status) => (
            Quirk::StreamFails,
            format!(
                "it answers the GET for its event stream with HTTP {status}, where 405 would say that it has none"
            ),
        ),
        Oddity::NullCursor => (
            Quirk::NullCursor,
            "its tool list has \"nextCursor\": null, where the key should be left out".into(),
        ),
        _ => return None,
    };
    Some(described)
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn each_agent_is_held_to_its_own_table() {
        let extra = "serve(write=lambda reply: json.dumps(reply | {'took': 1}) + '\\n')";
        scene("claude-code", r#"{"command": "<server>"}"#)
            .server(extra)
            .doctor()
            .finds(RULE.code, "\"took\"")
            .has_state("broken");
        scene("codex", r#"{"command": "<server>"}"#)
            .server(extra)
            .doctor()
            .is_quiet()
            .has_state("fine");
        scene("cursor", r#"{"command": "<server>"}"#)
            .server("serve(write=lambda reply: json.dumps(reply, indent=2) + '\\n')")
            .doctor()
            .finds(RULE.code, "several lines");
    }

    #[test]
    fn what_javascript_reads_is_no_timeout() {
        for description in [r"cut \\ud83d", r"caf\xe9"] {
            let server = format!(
                "serve(write=lambda reply: sys.stdout.buffer.write(json.dumps(reply).encode().replace(b'\"result\": {{', b'\"result\": {{\"_meta\": {{\"a\": \"{description}\"}}, ') + b'\\n') and '')"
            );
            let doctor = |agent| {
                scene(agent, r#"{"command": "<server>"}"#)
                    .server(&server)
                    .doctor()
            };
            doctor("claude-code").is_quiet().has_state("fine");
            doctor("codex")
                .finds(RULE.code, "a reply of it")
                .has_state("broken");
        }
    }
}
