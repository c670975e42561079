use mcptend_config::profile::Role;
use mcptend_config::{Edit, Entry, Flaw};

use super::{flaws, intended_role};
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "missing-transport",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Written(check),
    meaning: "The entry has neither a command nor a URL that this agent reads.",
    why: "The agent has nothing to start. Often the field is there under another agent's name, or the agent takes \
        no URLs in this file.",
    example: "// Claude Code reads \"url\"\n\"serverUrl\": \"https://example.com/mcp\"",
    cure: "Add `command` or `url`, spelt as the agent spells it.",
};

const WITHOUT_URLS: &str = r#"add it as a connector in the app, or go through a bridge: "command": "npx", "args": ["mcp-remote", URL]"#;

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    flaws(entry, |flaw| {
        matches!(flaw, Flaw::NoTransport).then(|| explain(entry))
    })
}

fn explain(entry: &Entry) -> Note {
    let (schema, agent) = (&entry.agent.entry, &entry.agent.name);
    let meant = entry
        .spec
        .fields
        .iter()
        .filter(|field| field.role.is_none())
        .find_map(
            |field| match intended_role(entry, field.place.keys.name())? {
                Role::Url | Role::HttpUrl => Some((field, schema.key_for(Role::Url))),
                Role::Command | Role::CommandLine => Some((
                    field,
                    schema
                        .key_for(Role::Command)
                        .or(schema.key_for(Role::CommandLine)),
                )),
                _ => None,
            },
        );
    let declared = entry.spec.field(Role::Type).filter(|_| {
        entry
            .spec
            .command
            .as_ref()
            .or(entry.spec.url.as_ref())
            .is_some_and(|target| !target.text.trim().is_empty())
    });
    match (meant, declared) {
        (Some((field, Some(key))), _) => {
            let found = field.place.keys.name();
            RULE.note(
                format!("{agent} reads \"{key}\", not \"{found}\""),
                format!("rename it to \"{key}\""),
            )
            .at(field.place.span)
            .curing(vec![Edit::Rename(field.place.keys.clone(), key.into())])
            .safe()
        }
        (Some((field, None)), _) => RULE
            .note(
                format!(
                    "the entry has a url, but {agent} starts only local commands from this file"
                ),
                WITHOUT_URLS,
            )
            .at(field.place.span),
        (None, Some(field)) => {
            let (has, transport) = if entry.spec.url.is_some() {
                ("a URL", mcptend_launch::Transport::Http)
            } else {
                ("a command", mcptend_launch::Transport::Stdio)
            };
            let word = schema.word_for(transport).unwrap_or_default();
            RULE.note(
                format!("the entry has {has}, which does not fit its type"),
                format!("set the type to \"{word}\""),
            )
            .at(field.node.span)
            .curing(vec![Edit::set(field.place.keys.clone(), word)])
            .safe()
        }
        (None, None) => RULE.note(
            "the entry has neither a command nor a URL",
            "add the command that starts the server, or its URL",
        ),
    }
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn what_was_meant_is_named() {
        scene("claude-code", r#"{"type": "http", "serverUrl": "<url>"}"#)
            .http("serve_http()")
            .check()
            .finds(RULE.code, "rename it")
            .is_cured_by_fix();
        scene("claude-code", r#"{"type": "http", "command": "<server>"}"#)
            .check()
            .finds(RULE.code, "stdio")
            .is_cured_by_fix();
        scene("claude-desktop", r#"{"url": "https://example.com"}"#)
            .check()
            .finds(RULE.code, "mcp-remote");
        scene("cursor", "{}").check().finds(RULE.code, "neither");
    }
}
