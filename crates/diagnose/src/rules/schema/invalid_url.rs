use mcptend_config::profile::Role;
use mcptend_config::{Hold, Outcome};
use mcptend_launch::is_this_machine;
use url::Url;

use super::wrong_types;
use crate::changes::rewrite;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "invalid-url",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Written(check),
    meaning: "`url` is not a string, or not an `http` or `https` address.",
    why: "The agent has nothing to connect to.",
    example: r#""url": "localhost:8080/mcp""#,
    cure: "Write the whole address, starting with `http://` or `https://`.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let mut notes = wrong_types(machine, entry, &RULE, |role| {
        matches!(role, Role::Url | Role::HttpUrl)
    });
    let is_filled = entry
        .resolved
        .references
        .iter()
        .all(|reference| reference.role != Role::Url || reference.outcome == Outcome::Filled);
    if let (Some(written), Some(endpoint), None | Some(Hold::Untrusted), true) =
        (&entry.spec.url, entry.endpoint(), &entry.hold, is_filled)
        && !Url::parse(endpoint.url.expose())
            .is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
    {
        let is_local = Url::parse(&format!("http://{}", endpoint.url.expose()))
            .is_ok_and(|url| is_this_machine(&url));
        let scheme = if is_local { "http://" } else { "https://" };
        let edits = (!written.text.contains("://"))
            .then(|| vec![rewrite(written, format!("{scheme}{}", written.text.trim()))]);
        notes.push(
            RULE.note(
                "the URL is not a valid http or https address",
                format!("write the whole address, starting with {scheme}"),
            )
            .at(written.place.span)
            .trying(edits)
            .safe(),
        );
    }
    notes
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_missing_scheme_is_added() {
        scene("cursor", r#"{"url": "127.0.0.1:<port>/mcp"}"#)
            .http("serve_http()")
            .doctor()
            .finds(RULE.code, "http://")
            .is_cured_by_fix();
    }

    #[test]
    fn plain_http_is_offered_only_for_this_machine() {
        for (host, scheme) in [
            ("[::1]:8080", "http://"),
            ("localhost.example.com", "https://"),
        ] {
            scene("cursor", &format!(r#"{{"url": "{host}/mcp"}}"#))
                .check()
                .finds(RULE.code, scheme);
        }
    }
}
