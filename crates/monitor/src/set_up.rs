//! Digests of all that a verdict on an entry rests on, in parts, so that a change can be named.

use std::collections::BTreeMap;

use mcptend_checkup::{Case, Checkup};
use mcptend_config::{Entry, fingerprint};
use mcptend_launch::Variables;
use mcptend_model::RuleId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SetUp(BTreeMap<Part, String>);

/// Of several parts that have changed, the first is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Part {
    Command,
    Url,
    Arguments,
    Variables,
    Headers,
    Rest,
    /// What lies outside the entry, such as whether its program is installed.
    Surroundings,
}

impl SetUp {
    pub fn of(case: &Case, checkup: &Checkup) -> Self {
        let entry = &case.entry;
        let mut parts = Vec::new();
        if let Some(process) = entry.process() {
            parts.push((Part::Command, process.command.clone()));
            parts.push((Part::Arguments, format!("{:?}", process.args)));
        }
        if let Some(endpoint) = entry.endpoint() {
            parts.push((Part::Url, endpoint.url.expose().into()));
            parts.push((Part::Headers, written_out(&endpoint.headers)));
        }
        let variables = written_out(&entry.resolved.own_env) + &written_out(&set_by_agent(entry));
        parts.push((Part::Variables, variables));

        let mut whole = entry.node.to_json();
        whole.sort_all_objects();
        parts.push((Part::Rest, whole.to_string()));
        parts.push((Part::Surroundings, surroundings(case, checkup)));

        let digests = parts
            .into_iter()
            .map(|(part, text)| (part, fingerprint(&[&text])));
        Self(digests.collect())
    }

    /// What it was that changed, as the subject of a sentence.
    pub fn change_from(&self, before: &Self) -> Option<&'static str> {
        // A new entry has not changed.
        if before.0.is_empty() {
            return None;
        }
        let (part, _) = self
            .0
            .iter()
            .find(|(part, digest)| before.0.get(part) != Some(digest))?;
        Some(match part {
            Part::Command => "its command",
            Part::Url => "its URL",
            Part::Arguments => "its arguments",
            Part::Variables => "its variables",
            Part::Headers => "its headers",
            Part::Rest => "its entry",
            Part::Surroundings => "its surroundings",
        })
    }
}

/// The digests are stored, so this form must stay as it is.
fn written_out(variables: &Variables) -> String {
    format!("{:?}", Vec::from_iter(variables.iter()))
}

/// What the agent adds to the user's variables, from its settings and its env files.
fn set_by_agent(entry: &Entry) -> Variables {
    let variables = entry.environment.agent.iter();
    variables
        .filter(|(name, value)| *name != "PATH" && entry.host().env.get(name) != Some(value))
        .collect()
}

fn surroundings(case: &Case, checkup: &Checkup) -> String {
    let faults: Vec<&str> = case
        .notes
        .iter()
        .filter(|note| note.is_fault() || RuleId::new(note.rule.code).awaits_a_person())
        .map(|note| note.rule.code)
        .collect();
    let marks = checkup.marks_of(&case.entry);
    let is_signed_in = marks.is_some_and(|marks| marks.is_signed_in_to(&case.entry.agent.id));
    format!("{faults:?} {is_signed_in}")
}
