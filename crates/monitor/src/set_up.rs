//! Digests of all that a verdict on an entry rests on, in parts, so that a change can be named.

use std::collections::BTreeMap;

use mcptend_checkup::{Case, Checkup};
use mcptend_config::fingerprint;
use mcptend_launch::Variables;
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
        let (entry, process, endpoint) = (&case.entry, case.entry.process(), case.entry.endpoint());
        let pairs = |variables: &Variables| format!("{:?}", Vec::from_iter(variables.iter()));
        let from_files = entry
            .environment
            .agent
            .iter()
            .filter(|(name, value)| entry.host().env.get(name) != Some(value));
        let from_files = from_files.filter(|(name, _)| *name != "PATH").collect();
        let faults = Vec::from_iter(
            case.notes
                .iter()
                .filter(|noted| noted.is_fault())
                .map(|noted| noted.note.rule.code),
        );
        let is_signed_in = checkup
            .marks_of(entry)
            .is_some_and(|marks| marks.is_signed_in_to(&entry.agent.id));
        let mut node = entry.node.to_json();
        node.sort_all_objects();
        let parts = [
            (
                Part::Command,
                process.map(|process| process.command.clone()),
            ),
            (
                Part::Url,
                endpoint.map(|endpoint| endpoint.url.expose().into()),
            ),
            (
                Part::Arguments,
                process.map(|process| format!("{:?}", process.args)),
            ),
            (
                Part::Variables,
                Some(pairs(&entry.resolved.own_env) + &pairs(&from_files)),
            ),
            (
                Part::Headers,
                endpoint.map(|endpoint| pairs(&endpoint.headers)),
            ),
            (Part::Rest, Some(node.to_string())),
            (
                Part::Surroundings,
                Some(format!("{faults:?} {is_signed_in}")),
            ),
        ];
        Self(
            parts
                .into_iter()
                .filter_map(|(part, text)| Some((part, fingerprint(&[&text?]))))
                .collect(),
        )
    }

    /// What it was that changed, as the subject of a sentence.
    pub fn change_from(&self, before: &Self) -> Option<&'static str> {
        let (part, _) = self
            .0
            .iter()
            .find(|(part, digest)| before.0.get(part) != Some(digest))?;
        Some(match part {
            _ if before.0.is_empty() => return None,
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
