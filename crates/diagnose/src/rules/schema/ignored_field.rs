use mcptend_config::profile::Role;
use mcptend_config::{Edit, Entry, Field, Written};
use serde_json::json;

use super::intended_role;
use crate::changes::{self, rewrite};
use crate::rule::Check;
use crate::{Evidence, Kind, Machine, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "ignored-field",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The entry has a field that means something in another agent, or is misspelt, and this agent ignores \
        it.",
    why: "The value is in the file and never reaches the server: a token is not sent, a folder is not entered, a \
        server is not switched off.",
    example: "# Codex reads \"http_headers\"\nheaders = { Authorization = \"Bearer …\" }",
    cure: "Use this agent's name for the field, or its own way to the same end.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let says_something = |field: &&Field| {
        !field.node.is_null()
            && field.node.to_json() != json!({})
            && field.node.to_json() != json!([])
    };
    let unknown = entry
        .spec
        .fields
        .iter()
        .filter(|field| field.role.is_none())
        .filter(says_something);
    unknown
        .filter_map(|field| {
            Some(
                explain(machine, entry, field)?
                    .at(field.place.span)
                    .resting_on(entry.agent.entry.fields.basis, entry.agent),
            )
        })
        .collect()
}

fn explain(machine: &dyn Machine, entry: &Entry, field: &Field) -> Option<Note> {
    let (key, agent, schema) = (field.place.keys.name(), entry.agent, &entry.agent.entry);
    let role = intended_role(entry, key)?;
    let ignores = format!("{} ignores \"{key}\"", agent.name);
    let is_relevant = if entry.spec.is_remote() {
        role.is_for_endpoints()
    } else {
        role.is_for_processes()
    };
    match (
        role,
        schema
            .key_for(role)
            .filter(|_| entry.spec.field(role).is_none()),
    ) {
        (Role::Enabled | Role::Disabled, _) => {
            let hint = format!(
                "run `mcptend disable {} --agent {}`, which uses the agent's own switch",
                entry.host().quote(&entry.name),
                agent.id
            );
            (field.node.flag()? == (role == Role::Disabled)).then(|| {
                RULE.note(format!("{ignores}, so the server still starts"), hint)
                    .weighing(Weight::Remark)
            })
        }
        _ if !is_relevant
            || matches!(
                role,
                Role::Url | Role::HttpUrl | Role::Command | Role::CommandLine
            ) =>
        {
            None
        }
        (_, Some(better)) => Some(
            RULE.note(
                format!("{ignores}; it reads \"{better}\""),
                format!("rename it to \"{better}\""),
            )
            .curing(vec![Edit::Rename(field.place.keys.clone(), better.into())])
            .safe_if(role.only_reaches_the_server()),
        ),
        (Role::Args, None) if entry.spec.field(Role::CommandLine).is_some() => {
            let words: Vec<&str> = field
                .node
                .items()
                .iter()
                .filter_map(|word| word.text())
                .collect();
            let edits = changes::append_args(entry, &words)
                .map(|edits| [edits, vec![Edit::Remove(field.place.keys.clone())]].concat());
            Some(
                RULE.note(
                    format!("{ignores}; the arguments belong in the \"command\" list"),
                    "move them there",
                )
                .curing(edits)
                .safe(),
            )
        }
        (Role::Cwd, None) => ignored_folder(machine, entry, field, &ignores),
        _ => Some(RULE.note(
            format!("{ignores}, so its value never reaches the server"),
            format!("put the value in a field that {} reads", agent.name),
        )),
    }
}

/// The paths that were meant to count from the folder can be written out in full.
fn ignored_folder(
    machine: &dyn Machine,
    entry: &Entry,
    field: &Field,
    ignores: &str,
) -> Option<Note> {
    let process = entry.process()?;
    let folder = process
        .cwd
        .join(entry.host().expand_home(field.node.text()?));
    if folder == process.cwd || field.node.text()? == "${workspaceFolder}" {
        return None;
    }
    let is_under_it = |written: &&Written| {
        !written.text.is_empty()
            && !machine.exists(&process.cwd.join(&written.text))
            && machine.exists(&folder.join(&written.text))
    };
    let words = entry
        .spec
        .command
        .iter()
        .filter(|command| command.text.contains('/'))
        .chain(&entry.spec.args);
    let mut edits: Vec<Edit> = words
        .filter(is_under_it)
        .map(|written| {
            rewrite(
                written,
                folder
                    .join(written.text.trim_start_matches("./"))
                    .to_string_lossy(),
            )
        })
        .collect();
    let message = format!(
        "{ignores}, so the server starts in {} and not in {}",
        process.cwd.display(),
        folder.display()
    );
    if !edits.is_empty() {
        edits.push(Edit::Remove(field.place.keys.clone()));
        return Some(
            RULE.note(
                message,
                format!("write the paths in full, from {}", folder.display()),
            )
            .trying(edits)
            .safe(),
        );
    }
    let (hint, edits) = changes::start_in(entry, &folder);
    Some(
        RULE.note(message, hint)
            .trying(
                edits.map(|edits| [edits, vec![Edit::Remove(field.place.keys.clone())]].concat()),
            )
            .safe(),
    )
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_foreign_field_is_renamed() {
        scene(
            "codex",
            r#"{"url": "<url>", "headers": {"X-Team": "blue"}}"#,
        )
        .http("serve_http(needs={'X-Team': 'blue'})")
        .doctor()
        .finds(RULE.code, "http_headers")
        .is_proven()
        .has_state("broken")
        .is_cured_by_fix();
        scene(
            "opencode",
            r#"{"type": "local", "command": ["<python>"], "args": ["<server>"]}"#,
        )
        .check()
        .finds(RULE.code, "\"command\" list")
        .is_cured_by_fix();
    }

    #[test]
    fn an_ignored_folder_is_one_finding() {
        let report = scene(
            "claude-code",
            r#"{"command": "<python>", "args": ["server.py"], "cwd": "<home>/notes"}"#,
        )
        .doctor()
        .finds(RULE.code, "cwd")
        .is_proven();
        assert_eq!(report.complaints().len(), 1);
        report.is_cured_by_fix();
        scene(
            "claude-code",
            r#"{"command": "<server>", "cwd": "<home>/notes"}"#,
        )
        .server("open('server.py'); serve()")
        .doctor()
        .finds(RULE.code, "cwd")
        .is_cured_by_fix();
    }

    #[test]
    fn harmless_extras_are_no_fault() {
        scene(
            "claude-code",
            r#"{"command": "<server>", "disabled": false, "autoApprove": ["a"], "timeout": 5, "description": "x"}"#,
        )
        .check()
        .is_quiet();
        scene(
            "claude-code",
            r#"{"command": "<server>", "disabled": true}"#,
        )
        .check()
        .finds(RULE.code, "still starts");
    }
}
