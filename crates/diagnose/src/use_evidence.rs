//! The evidence about a server in real use, and which of its incidents still stand.

use std::collections::BTreeMap;

use jiff::{SignedDuration, ZonedDateTime};
use mcptend_config::Entry;
use mcptend_model::time::moment;
use mcptend_model::{Clean, History, Incident, IncidentKind, Seen, Stage};

use crate::machine::Machine;
use crate::rule::{Note, Rule};

/// An incident that is older makes no finding.
const OLDEST: SignedDuration = SignedDuration::from_hours(7 * 24);
/// So many good calls end an incident that concerns no one tool.
const GOOD_CALLS: usize = 3;
/// So many good calls of other tools end a refused credential, which perhaps only one tool needs.
const GOOD_CALLS_OF_OTHER_TOOLS: usize = 10;

/// For a rule about what an agent's records tell of a server since its entry last changed.
pub struct UseEvidence<'a> {
    pub entry: &'a Entry,
    pub machine: &'a dyn Machine,
    pub history: &'a History,
    /// Our own probe has got its tools.
    pub works: bool,
    pub now: &'a ZonedDateTime,
}

impl UseEvidence<'_> {
    pub(crate) fn agent(&self) -> &'static str {
        &self.entry.agent.name
    }

    /// The recent incidents of a kind that nothing has ended, the oldest first.
    pub(crate) fn standing(&self, kind: IncidentKind) -> Vec<&Incident> {
        let oldest = self.now.timestamp() - OLDEST;
        let stands = |incident: &&Incident| {
            incident.kind == kind && incident.time >= oldest && !self.is_over(incident)
        };
        self.history.incidents.iter().filter(stands).collect()
    }

    fn is_over(&self, incident: &Incident) -> bool {
        let good_calls = || self.history.successes_after(incident.time);
        let has_started = self
            .history
            .last_start
            .is_some_and(|start| start > incident.time);
        let has_tool_worked =
            || good_calls().any(|call| Some(&call.tool) == incident.tool.as_ref());
        match incident.kind {
            IncidentKind::FailedStart | IncidentKind::LostSession => {
                has_started || good_calls().next().is_some()
            }
            // An agent that records no calls can show only that it has started the server again.
            _ if self.history.calls.is_empty() => has_started,
            _ if incident.tool.is_none() => good_calls().nth(GOOD_CALLS - 1).is_some(),
            IncidentKind::RefusedCredential => {
                has_tool_worked() || good_calls().nth(GOOD_CALLS_OF_OTHER_TOOLS - 1).is_some()
            }
            IncidentKind::HugeResult => self.has_had_usual_result(incident),
            _ => has_tool_worked(),
        }
    }

    /// A call whose result was too large has succeeded too.
    fn has_had_usual_result(&self, huge: &Incident) -> bool {
        let mut good_calls = self.history.successes_after(huge.time);
        good_calls.any(|call| {
            let is_huge = |other: &Incident| other.kind == huge.kind && other.time == call.time;
            Some(&call.tool) == huge.tool.as_ref() && !self.history.incidents.iter().any(is_huge)
        })
    }

    /// How long the call took that ended in an incident.
    pub(crate) fn duration_of(&self, incident: &Incident) -> Option<SignedDuration> {
        let call = self
            .history
            .calls
            .iter()
            .find(|call| call.time == incident.time)?;
        Some(SignedDuration::from_millis(call.millis?.try_into().ok()?))
    }

    /// As in "once in Codex (14:02)" or "in all 14 calls in Codex since Tuesday 14:02".
    pub(crate) fn how_often(&self, incidents: &[&Incident]) -> String {
        let agent = self.agent();
        let first = incidents[0].time;
        let since = moment(first, self.now);
        let calls_since = self.history.calls.iter().filter(|call| call.time >= first);
        let are_calls = incidents.iter().all(|incident| incident.tool.is_some());
        match incidents.len() {
            1 => format!("once in {agent} ({since})"),
            number if are_calls && calls_since.count() == number => {
                format!("in all {number} calls in {agent} since {since}")
            }
            number => format!("{number} times in {agent} since {since}"),
        }
    }

    /// A note on some incidents, which quotes the last. `what` is as in "a call of report timed out".
    pub(crate) fn note(
        &self,
        rule: &'static Rule,
        incidents: &[&Incident],
        what: &str,
        hint: String,
    ) -> Note {
        let last = incidents[incidents.len() - 1];
        let message = format!("{what}, {}: {}", self.how_often(incidents), last.text);
        Note {
            stage: Stage::Use,
            // No start can show that an edit helps, so any is offered.
            is_edit_sure: true,
            seen: Some(Seen {
                count: incidents.len(),
                first: incidents[0].time,
                last: last.time,
            }),
            ..rule.note(message, hint)
        }
    }

    /// The command that switches one tool off.
    pub(crate) fn disable_command(&self, tool: &str) -> String {
        let host = self.entry.host();
        let server = host.quote(&self.entry.name);
        format!(
            "`mcptend disable {server} --agent {} --tool {}`",
            self.entry.agent.id,
            host.quote(tool)
        )
    }
}

/// Leaves out the incidents that are of no call.
pub(crate) fn by_tool<'a>(incidents: &[&'a Incident]) -> BTreeMap<&'a Clean, Vec<&'a Incident>> {
    let mut groups: BTreeMap<&Clean, Vec<&Incident>> = BTreeMap::new();
    for incident in incidents {
        if let Some(tool) = &incident.tool {
            groups.entry(tool).or_default().push(incident);
        }
    }
    groups
}

/// As in "a call of report" or "calls of lookup, report and 2 more tools".
pub(crate) fn calls_of(incidents: &[&Incident]) -> String {
    let tools: Vec<&str> = by_tool(incidents).into_keys().map(|tool| &**tool).collect();
    match tools[..] {
        [] => "a request".into(),
        [only] => format!("a call of {only}"),
        [first, second] => format!("calls of {first} and {second}"),
        [first, ..] => format!("calls of {first} and {} more tools", tools.len() - 1),
    }
}
