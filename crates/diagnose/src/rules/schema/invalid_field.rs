use mcptend_config::profile::Role;
use mcptend_config::{Edit, Flaw};
use serde_json::json;

use super::{flaws, wrong_types};
use crate::changes::assignment;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "invalid-field",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Written(check),
    meaning: "A field has the wrong type, is required and missing, or is not allowed beside the others.",
    why: "Strict agents reject the entry, and Codex the whole file.",
    example: "[mcp_servers.notes]\nurl = \"https://example.com/mcp\"\nargs = [\"--verbose\"]",
    cure: "Correct, add or remove the field.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let has_own_rule = |role| {
        matches!(
            role,
            Role::Command
                | Role::CommandLine
                | Role::Args
                | Role::Env
                | Role::Cwd
                | Role::Url
                | Role::HttpUrl
        )
    };
    let mut notes = wrong_types(machine, entry, &RULE, |role| !has_own_rule(role));
    notes.extend(flaws(entry, |flaw| match flaw {
        Flaw::MissingKey(key) => {
            let value = entry.agent.entry.role_of(key).map(|role| {
                if role == Role::Args {
                    json!([])
                } else {
                    json!(true)
                }
            })?;
            let is_empty_list = value.is_array();
            Some(
                RULE.note(
                    format!("\"{key}\" is required"),
                    format!("add {}", assignment(entry, key, value.clone())),
                )
                .curing(vec![Edit::Set(entry.place.keys.and(&**key), value)])
                .safe_if(is_empty_list),
            )
        }
        Flaw::Misplaced(place) => {
            let (key, kind) = (
                place.keys.name(),
                if entry.spec.is_remote() {
                    "a URL"
                } else {
                    "a command"
                },
            );
            let note = match entry
                .agent
                .entry
                .key_for(Role::BearerVariable)
                .filter(|_| entry.agent.entry.role_of(key) == Some(Role::Forbidden))
            {
                Some(better) => RULE.note(
                    format!("\"{key}\" is not allowed"),
                    format!("put the token in a variable, and name that in {better}"),
                ),
                None => RULE.note(
                    format!("\"{key}\" is not allowed in an entry with {kind}"),
                    format!("remove \"{key}\""),
                ),
            };
            let is_empty = entry.node.get(key).is_some_and(|node| {
                (node.is_map() || node.is_list()) && node.members().len() + node.items().len() == 0
            });
            Some(
                note.at(place.span)
                    .curing(is_empty.then(|| vec![Edit::Remove(place.keys.clone())]))
                    .safe(),
            )
        }
        _ => None,
    }));
    notes
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn misplaced_missing_and_mistyped_fields_are_named() {
        scene(
            "codex",
            r#"{"url": "http://127.0.0.1:1", "env": {"A": "b"}}"#,
        )
        .check()
        .finds(RULE.code, "not allowed in an entry with a URL");
        scene(
            "codex",
            r#"{"command": "<server>", "startup_timeout_sec": "20"}"#,
        )
        .check()
        .finds(RULE.code, "remove the quotes")
        .is_cured_by_fix();
        scene(
            "goose",
            r#"{"type": "stdio", "cmd": "<server>", "enabled": true}"#,
        )
        .check()
        .finds(RULE.code, "\"args\" is required")
        .is_cured_by_fix();
    }
}
