//! A server that answers, against what its agent puts up with.

use mcptend_config::profile::{Effect, Quirk};
use serde_json::Value as Json;

use crate::{Attempt, Note, Rule, changes, offered_tools, tool_name};

pub(super) mod answers_notification;
pub(super) mod hidden_characters;
pub(super) mod list_failed;
pub(super) mod malformed_reply;
pub(super) mod no_tools;
pub(super) mod outlives_client;
pub(super) mod probe_non_json_stdout;
pub(super) mod session_header_repeated;
pub(super) mod stderr_not_read;
pub(super) mod tool_name_refused;
pub(super) mod tool_pages;
pub(super) mod tool_schema_refused;
pub(super) mod tools_changed;

/// Grades a note by what the agent makes of the quirk. If the agent tolerates it, the note stays as it is.
fn judged_or_as_is(attempt: &Attempt<'_>, quirk: Quirk, note: Note) -> Note {
    attempt.judged(quirk, note.clone()).unwrap_or(note)
}

/// One note for all the tools that have the same kind of fault. `fault` ends a sentence about one of them.
fn about_tools(
    attempt: &Attempt<'_>,
    rule: &'static Rule,
    quirk: Quirk,
    hint: &str,
    fault: impl Fn(&Json) -> Option<String>,
) -> Option<Note> {
    let entry = attempt.entry;
    let mut effect = entry.agent.effect_of(quirk);
    if *effect == Effect::Tolerated {
        return None;
    }
    let mut faulty =
        offered_tools(entry, attempt.seen).filter_map(|tool| Some((tool_name(tool), fault(tool)?)));
    let (name, first_fault) = faulty.next()?;
    let mut message = format!("the tool {name} {first_fault}");
    let others: Vec<&str> = faulty.map(|(name, _)| name).collect();
    if !others.is_empty() {
        message += &format!("; the same goes for {}", others.join(", "));
    }
    let is_every_tool = others.len() + 1 == offered_tools(entry, attempt.seen).count();
    if is_every_tool && *effect == Effect::ToolLost {
        effect.value = Effect::ServerLost;
        return attempt.with_effect(effect, rule.note(message, hint));
    }
    let hint = format!("{hint}; {}", changes::how_to_hide(entry, name));
    attempt.with_effect(effect, rule.note(message, hint))
}
