//! A server that replies to a notification.

use mcptend_config::profile::Quirk;
use mcptend_model::{Kind, Severity};
use mcptend_probe::Oddity;

use super::judged_or_as_is;
use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "answers-notification",
    title: "it answers a notification",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Session(check),
    meaning: "The server replies to a notification, which takes no reply.",
    why: "Strict agents close the connection just after the handshake.",
    example: r#"{"jsonrpc": "2.0", "id": null, "result": {}}"#,
    cure: "Update the server, or tell its author.",
};

fn check(attempt: &Attempt<'_>) -> Vec<Note> {
    let note = |message: &str| RULE.note(message, "update the server, or tell its author");
    let with_200 = |body: &str| {
        note(&format!(
            "it answers the notification after initialize with HTTP 200 and {body}, where 202 with no body is due"
        ))
    };
    let found = attempt
        .seen
        .oddities
        .iter()
        .find_map(|oddity| match oddity {
            Oddity::StrayReply => {
                let note = note("it replies to a notification, a message that takes no reply");
                Some(judged_or_as_is(attempt, Quirk::StrayReply, note))
            }
            Oddity::JsonForNotification => Some(judged_or_as_is(
                attempt,
                Quirk::JsonForNotification,
                with_200("a JSON body"),
            )),
            Oddity::TextForNotification => {
                attempt.judged(Quirk::TextForNotification, with_200("a text"))
            }
            Oddity::EmptyOkForNotification => {
                attempt.judged(Quirk::EmptyOkForNotification, with_200("an empty body"))
            }
            _ => None,
        });
    Vec::from_iter(found)
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn only_a_strict_agent_loses_the_server() {
        let server = "serve(on=lambda method: method.startswith('notifications') and send(id=None, result={}))";
        scene("gemini", r#"{"command": "<server>"}"#)
            .server(server)
            .doctor()
            .finds(RULE.code, "notification")
            .has_state("broken");
        scene("claude-code", r#"{"command": "<server>"}"#)
            .server(server)
            .doctor()
            .finds(RULE.code, "notification")
            .has_state("fine");
    }

    #[test]
    fn an_answer_with_200_is_judged_for_each_agent() {
        let answering = |agent: &str, entry: &str, kind: &str, body: &str| {
            scene(agent, entry)
                .http(&format!(
                    "serve_http(refuses={{'notifications/initialized': (200, '{kind}', '{body}')}})"
                ))
                .doctor()
        };
        let reply = r#"{"jsonrpc": "2.0", "id": null, "result": {}}"#;
        let for_codex = |kind, body| answering("codex", r#"{"url": "<url>"}"#, kind, body);
        for_codex("application/json", "null")
            .finds(RULE.code, "a JSON body")
            .has_state("broken");
        for_codex("text/plain", "Accepted")
            .finds(RULE.code, "a text")
            .has_state("broken");
        let for_gemini = |kind, body| answering("gemini", r#"{"httpUrl": "<url>"}"#, kind, body);
        for_gemini("application/json", reply)
            .finds(RULE.code, "202")
            .has_state("fine");
        for_gemini("text/plain", "").is_quiet();
    }
}
