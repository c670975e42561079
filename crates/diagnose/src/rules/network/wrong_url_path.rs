//! A server that answers at another of the usual paths, which an experiment has to show.

use mcptend_launch::Transport;
use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;
use url::Url;

use super::{at_url, entry_url, is_misdirected, with_path};
use crate::rule::Check;
use crate::{Attempt, Note, Rule, Weight, changes};

pub static RULE: Rule = Rule {
    code: "wrong-url-path",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The host is right, and the server answers at another path.",
    why: "Servers have moved from `/sse` to `/mcp`, and a bare host name is seldom the whole address.",
    example: r#""url": "https://example.com/sse""#,
    cure: "Correct the path, and the type with it.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    if !is_misdirected(attempt, failure) {
        return Vec::new();
    }
    let Some(url) = entry_url(attempt) else {
        return Vec::new();
    };
    let mut notes = Vec::new();
    for (path, transport) in usual_paths(&url) {
        if path != url.path() {
            notes.extend(guess(attempt, &url, &path, transport));
        }
    }
    notes
}

/// The paths to try in order, each with the transport that is usual there.
fn usual_paths(url: &Url) -> Vec<(String, Transport)> {
    let base = url
        .path()
        .trim_end_matches('/')
        .trim_end_matches("/sse")
        .trim_end_matches("/mcp");
    let mut paths = vec![
        (format!("{base}/mcp"), Transport::Http),
        ("/mcp".into(), Transport::Http),
        (format!("{base}/mcp/"), Transport::Http),
        (format!("{base}/sse"), Transport::Sse),
    ];
    paths.dedup();
    paths
}

/// `None` if the entry cannot be changed to that path and transport.
fn guess(attempt: &Attempt<'_>, url: &Url, path: &str, transport: Transport) -> Option<Note> {
    let entry = attempt.entry;
    let mut hint = format!("change the URL's path to {path}");
    let mut edits = vec![with_path(entry.spec.url.as_ref()?, url, path)?];
    if !entry.endpoint()?.transports.contains(&transport) {
        let (type_hint, type_edits) = changes::set_transport(entry, transport)?;
        hint += &format!(", and {type_hint}");
        edits.extend(type_edits.unwrap_or_default());
    }
    let message = format!("the server answers at {path}, not at {}", url.path());
    let note = RULE.note(message, hint).trying(edits).safe();
    Some(at_url(attempt, note.weighing(Weight::Guess)))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_path_and_the_type_change_together() {
        scene(
            "claude-code",
            r#"{"type": "sse", "url": "http://127.0.0.1:<port>/sse?a=b"}"#,
        )
        .http("serve_http()")
        .doctor()
        .finds(RULE.code, "to /mcp, and set")
        .is_proven()
        .is_cured_by_fix();
        scene("codex", r#"{"url": "http://127.0.0.1:<port>"}"#)
            .http("serve_http()")
            .doctor()
            .finds(RULE.code, "not at /")
            .is_cured_by_fix();
    }
}
