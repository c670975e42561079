use mcptend_launch::Framing;
use mcptend_probe::{Failure, Stage};

use super::silence;
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "content-length-framing",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server puts a `Content-Length` header before each message, as language servers do. MCP has one \
        message a line.",
    why: "Each side waits for the other, and the agent times out.",
    example: "Content-Length: 120",
    cure: "Update the server, or tell its author.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let Some(launch) = attempt
        .entry
        .launch()
        .filter(|launch| launch.process().is_some() && attempt.seen.stage < Stage::Listing)
    else {
        return Vec::new();
    };
    let note = RULE.note(
        "it frames its messages with Content-Length headers, which agents do not speak",
        "update the server, or tell its author that MCP has one message a line",
    );
    let note = note.proving(launch.with_client(|client| {
        (client.framing, client.discovery) =
            (Framing::ContentLength, mcptend_launch::Discovery::Never)
    }));
    match attempt.said("(?i)content-length") {
        Some(_) => vec![note],
        None => Vec::from_iter(
            silence(attempt, failure)
                .filter(|silence| !silence.answered_at_exit && silence.ports.is_empty())
                .map(|_| note.weighing(Weight::Guess)),
        ),
    }
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_server_that_says_nothing_is_tried_with_headers() {
        scene("cursor", r#"{"command": "<server>"}"#)
            .server("serve(framed=True)")
            .impatient()
            .doctor()
            .finds(RULE.code, "Content-Length")
            .is_proven();
    }
}
