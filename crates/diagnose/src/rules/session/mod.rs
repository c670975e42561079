//! A server that answers, against what its agent puts up with.

use mcptend_config::profile::Quirk;
use serde_json::Value as Json;

use crate::{Attempt, Note, Rule, changes, offered_tools, tool_name};

pub(super) mod answers_notification;
pub(super) mod hidden_characters;
pub(super) mod list_failed;
pub(super) mod malformed_reply;
pub(super) mod outlives_client;
pub(super) mod probe_non_json_stdout;
pub(super) mod stderr_not_read;
pub(super) mod tool_name_refused;
pub(super) mod tool_pages;
pub(super) mod tool_schema_refused;
pub(super) mod tools_changed;

/// One note for all the tools that have the same kind of fault. `fault` ends a sentence about one of them.
fn about_tools(
    attempt: &Attempt<'_>,
    rule: &'static Rule,
    quirk: Quirk,
    hint: &str,
    fault: impl Fn(&Json) -> Option<String>,
) -> Option<Note> {
    if *attempt.entry.agent.effect_of(quirk) == mcptend_config::profile::Effect::Tolerated {
        return None;
    }
    let mut faulty = offered_tools(attempt.entry, attempt.seen)
        .filter_map(|tool| Some((tool_name(tool), fault(tool)?)));
    let (name, fault) = faulty.next()?;
    let others: Vec<&str> = faulty.map(|(name, _)| name).collect();
    let more = if others.is_empty() {
        String::new()
    } else {
        format!("; the same goes for {}", others.join(", "))
    };
    attempt.judged(
        quirk,
        rule.note(
            format!("the tool {name} {fault}{more}"),
            format!("{hint}; {}", changes::how_to_hide(attempt.entry, name)),
        ),
    )
}
