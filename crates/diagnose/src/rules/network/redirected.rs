use mcptend_config::profile::{Effect, Quirk};
use mcptend_probe::Failure;
use url::Url;

use super::{at_url, url, wrong_url_path};
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "redirected",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The URL redirects in a way that agents do not follow, or to another host.",
    why: "A 301 or 302 turns the request into one that the server cannot answer. A redirect to another host \
        either fails or takes your headers there; mcptend never follows one.",
    example: r#""url": "https://example.com/mcp"   → 301 → /mcp/"#,
    cure: "Write the final address in the entry, if you trust it.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let (
        Failure::Redirected {
            status,
            to,
            same_origin,
        },
        Some(written),
    ) = (failure, &attempt.entry.spec.url)
    else {
        return Vec::new();
    };
    let (agent, shown) = (attempt.agent(), to.split(['?', '#']).next().unwrap_or(to));
    let is_followed = *status >= 307
        && *attempt.entry.agent.effect_of(Quirk::RedirectToOtherOrigin) == Effect::Tolerated;
    let note = match (same_origin, is_followed) {
        (true, _) => {
            // Only the path is taken over, so that a reference in the rest of the URL stays one.
            let paths = url(attempt).zip(Url::parse(to).ok());
            let edits = paths
                .and_then(|(from, to)| wrong_url_path::with_path(written, &from, to.path()))
                .map(|edit| vec![edit]);
            RULE.note(
                format!("the URL redirects ({status}) to {shown}, which {agent} cannot follow"),
                "write that address in the entry",
            )
            .trying(edits).safe()
        }
        (false, true) => {
            let message = format!(
                "the URL redirects to another host, {shown}; {agent} would take your headers there, and mcptend did not follow"
            );
            RULE.note(message, "if you trust that address, write it in the entry")
                .graded(Severity::Warning)
                .weighing(Weight::Remark)
        }
        (false, false) => RULE.note(
            format!("the URL redirects ({status}) to another host, {shown}, which {agent} does not follow"),
            "if you trust that address, write it in the entry",
        ),
    };
    vec![at_url(attempt, note)]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_redirect_is_followed_only_on_its_own_origin() {
        let moved = |agent, target: &str| {
            scene(agent, r#"{"url": "http://127.0.0.1:<port>/old"}"#)
                .http(&format!("serve_http(moved={target})"))
                .doctor()
        };
        moved("codex", "(307, '/mcp')").is_quiet().has_state("fine");
        moved("codex", "(301, '/mcp')")
            .finds(RULE.code, "301")
            .is_proven()
            .is_cured_on_review(RULE.code);
        assert_eq!(
            moved("codex", "(307, 'http://localhost:{port}/mcp')")
                .finds(RULE.code, "another host")
                .has_state("broken")
                .starts(),
            0
        );
        assert_eq!(
            moved("cursor", "(307, 'http://localhost:{port}/mcp')")
                .finds(RULE.code, "did not follow")
                .has_state("not-checked")
                .starts(),
            0
        );
    }
}
