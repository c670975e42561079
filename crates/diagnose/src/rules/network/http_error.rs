//! An HTTP error that is not about signing in.

use mcptend_model::{Kind, Severity};
use mcptend_probe::{Failure, Status};

use super::{at_url, quote_body};
use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "http-error",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server answers with an HTTP error.",
    why: "A 404 means a wrong or retired address, a 429 too many requests, and a 5xx a fault on the server's \
        side.",
    example: "HTTP 502 Bad Gateway",
    cure: "Correct the URL, or wait and tell whoever runs the server.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let Failure::Status(Status { code, body, .. }) = failure else {
        return Vec::new();
    };
    if failure.is_unauthorized() {
        return Vec::new();
    }
    let (meaning, hint) = match code {
        404 | 410 => (
            "nothing is at that path",
            "check the URL against the server's instructions",
        ),
        405 => (
            "it does not take this kind of request there",
            "check the URL's path and the entry's type",
        ),
        407 => (
            "the proxy wants a sign-in",
            "put your proxy's credentials in HTTPS_PROXY",
        ),
        421 => (
            "it does not accept this host name",
            "use the host name that the server is set up for",
        ),
        429 => (
            "it is limiting your requests",
            "wait, or check your plan's quota",
        ),
        500.. => (
            "the fault is on its side",
            "try again later, or tell whoever runs it",
        ),
        _ => (
            "it does not accept the request",
            "check the URL and the headers against the server's instructions",
        ),
    };
    let quote = quote_body(body);
    let message = format!("the server answers HTTP {code}: {meaning}{quote}");
    vec![at_url(attempt, RULE.note(message, hint))]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_servers_own_words_are_quoted() {
        scene("cursor", r#"{"url": "<url>"}"#)
            .http(
                "serve_http(answer=(503, 'application/json', json.dumps({'message': 'back at noon'})))",
            )
            .doctor()
            .finds(
                RULE.code,
                "HTTP 503: the fault is on its side; it says: back at noon",
            );
    }
}
