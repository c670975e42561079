//! Calls that get no answer within the limit of their agent.

use mcptend_config::Edit;
use mcptend_model::{Incident, IncidentKind, Kind, Severity};

use super::reply_lost_to_junk::met_junk;
use crate::changes::assignment;
use crate::rule::Check;
use crate::use_evidence::{UseEvidence, by_tool, calls_of};
use crate::{Note, Rule};

pub static RULE: Rule = Rule {
    code: "calls-time-out",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Use(check),
    meaning: "A call got no answer in the time that the agent waits.",
    why: "The tool is slow or hangs. If every later call times out too, the whole server is blocked, as it is when its \
        agent never reads what it writes to stderr.",
    example: "MCP error -32001: Request timed out",
    cure: "Raise the limit for a tool that is only slow, or switch the tool off.",
};

/// The new limit is twice the old one, and at least this many seconds.
const SHORTEST_LIMIT_SECONDS: i64 = 120;

fn check(evidence: &UseEvidence<'_>) -> Vec<Note> {
    let mut timeouts = evidence.standing(IncidentKind::Timeout);
    timeouts.retain(|timeout| !met_junk(evidence, timeout));
    let tools = by_tool(&timeouts);
    let Some(first) = timeouts.first() else {
        return Vec::new();
    };
    let has_answered_since = evidence
        .history
        .successes_after(first.time)
        .next()
        .is_some();
    if tools.len() > 1 && !has_answered_since {
        return vec![blocked(evidence, &timeouts)];
    }
    let notes = tools
        .iter()
        .map(|(tool, timeouts)| slow_tool(evidence, tool, timeouts));
    notes.collect()
}

fn blocked(evidence: &UseEvidence<'_>, timeouts: &[&Incident]) -> Note {
    let entry = evidence.entry;
    let agent = evidence.agent();
    let what = format!("it stopped answering, and {} timed out", calls_of(timeouts));
    let may_block_on_stderr = entry.agent.process.stderr_capacity.is_some()
        && entry.process().is_some()
        && entry.spec.wrapper.is_none();
    if !may_block_on_stderr {
        return evidence.note(&RULE, timeouts, &what, format!("restart {agent}"));
    }
    let hint = format!(
        "{agent} never reads stderr, so a server that logs much there blocks; lower its log level"
    );
    let note = evidence.note(&RULE, timeouts, &what, hint);
    note.offering_wrapper(evidence.machine, entry)
}

fn slow_tool(evidence: &UseEvidence<'_>, tool: &str, timeouts: &[&Incident]) -> Note {
    let entry = evidence.entry;
    let what = format!("a call of {tool} timed out");
    let switch_off = format!("{} switches the tool off", evidence.disable_command(tool));
    let longest_wait = timeouts
        .iter()
        .filter_map(|timeout| evidence.duration_of(timeout))
        .max();
    let (Some(field), Some(wait)) = (&entry.agent.client.call_limit, longest_wait) else {
        return evidence.note(&RULE, timeouts, &what, switch_off);
    };
    let seconds = (2 * wait.as_secs()).max(SHORTEST_LIMIT_SECONDS);
    let value = if field.is_millis {
        seconds * 1000
    } else {
        seconds
    };
    let written = entry.node.get(&field.key).and_then(|limit| limit.number());
    // The wait that ran out was the server's own.
    if written.is_some_and(|written| written >= value as f64) {
        return evidence.note(&RULE, timeouts, &what, switch_off);
    }
    let hint = format!(
        "if it is only slow, set {}; {switch_off}",
        assignment(entry, &field.key, value)
    );
    let edit = Edit::set(entry.place.keys.and(field.key.as_str()), value);
    evidence
        .note(&RULE, timeouts, &what, hint)
        .trying(edit)
        .safe()
}
