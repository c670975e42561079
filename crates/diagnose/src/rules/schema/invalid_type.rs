use mcptend_config::profile::Role;
use mcptend_config::{Edit, Flaw};
use mcptend_launch::Transport;

use super::flaws;
use crate::changes::assignment;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "invalid-type",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Written(check),
    meaning: "The entry's `type` is missing where the agent needs one, or is another agent's word for the transport.",
    why: "The agent skips the entry, or rejects the whole file.",
    example: "// Cline wants \"streamableHttp\"\n\"type\": \"http\"",
    cure: "Use this agent's word.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    flaws(entry, |flaw| {
        let (message, span, written) = match flaw {
            Flaw::MissingType => (
                format!(
                    "the entry has no \"type\", which {} needs",
                    entry.agent.name
                ),
                entry.place.span,
                "",
            ),
            Flaw::UnknownType(place, word) => (
                format!("{} does not know the type \"{word}\"", entry.agent.name),
                place.span,
                word.as_str(),
            ),
            _ => return None,
        };
        let schema = &entry.agent.entry;
        let word = match entry.endpoint() {
            None => schema.word_for(Transport::Stdio),
            Some(endpoint)
                if written.eq_ignore_ascii_case("sse")
                    || endpoint.url.expose().ends_with("/sse") =>
            {
                schema
                    .word_for(Transport::Sse)
                    .or(schema.word_for(Transport::Http))
            }
            Some(_) => schema.word_for(Transport::Http),
        }?;
        let keys = entry.keys_for(Role::Type)?;
        Some(
            RULE.note(
                message,
                format!("set {}", assignment(entry, keys.name(), word)),
            )
            .at(span)
            .curing(vec![Edit::set(keys, word)])
            .safe(),
        )
    })
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_agents_own_word_is_offered() {
        scene("cline", r#"{"type": "http", "url": "<url>"}"#)
            .http("serve_http()")
            .doctor()
            .finds(RULE.code, "streamableHttp")
            .is_proven()
            .is_cured_by_fix();
        scene("claude-code", r#"{"url": "<url>"}"#)
            .http("serve_http()")
            .doctor()
            .finds(RULE.code, r#""type": "http""#)
            .is_cured_by_fix();
        scene("opencode", r#"{"type": "stdio", "command": ["<server>"]}"#)
            .check()
            .finds(RULE.code, "local")
            .is_cured_by_fix();
    }
}
