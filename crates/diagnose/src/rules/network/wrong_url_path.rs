use mcptend_config::{Edit, Written};
use mcptend_launch::Transport;
use mcptend_probe::Failure;
use url::Url;

use super::{at_url, is_misdirected, url};
use crate::changes::{self, rewrite};
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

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
    let entry = attempt.entry;
    let Some((url, (written, endpoint))) = url(attempt)
        .zip(entry.spec.url.as_ref().zip(entry.endpoint()))
        .filter(|_| is_misdirected(attempt, failure))
    else {
        return Vec::new();
    };
    let base = url
        .path()
        .trim_end_matches('/')
        .trim_end_matches("/sse")
        .trim_end_matches("/mcp");
    let mut candidates = vec![
        (format!("{base}/mcp"), Transport::Http),
        ("/mcp".into(), Transport::Http),
        (format!("{base}/mcp/"), Transport::Http),
        (format!("{base}/sse"), Transport::Sse),
    ];
    candidates.dedup();
    let note = |(path, transport): (String, Transport)| {
        let retyped = if endpoint.transports.contains(&transport) {
            None
        } else {
            Some(changes::set_transport(entry, transport)?)
        };
        let (also, more) = retyped.map_or((String::new(), None), |(hint, edits)| {
            (format!(", and {hint}"), edits)
        });
        let edits = [
            vec![with_path(written, &url, &path)?],
            more.unwrap_or_default(),
        ]
        .concat();
        let note = RULE.note(
            format!("the server answers at {path}, not at {}", url.path()),
            format!("change the URL's path to {path}{also}"),
        );
        Some(at_url(
            attempt,
            note.trying(edits).safe().weighing(Weight::Guess),
        ))
    };
    candidates
        .into_iter()
        .filter(|(path, _)| path != url.path())
        .filter_map(note)
        .collect()
}

pub(super) fn with_path(written: &Written, url: &Url, path: &str) -> Option<Edit> {
    let (address, query) = written
        .text
        .split_at(written.text.find('?').unwrap_or(written.text.len()));
    let origin = address
        .trim_end_matches('/')
        .strip_suffix(url.path().trim_end_matches('/'))?;
    Some(rewrite(written, format!("{origin}{path}{query}")))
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
