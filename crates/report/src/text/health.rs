//! A server's health in each agent: by its probes if it has any, and else by its config.

use std::collections::BTreeMap;

use mcptend_model::{Clean, Finding, Health, Severity};

use super::style::sorted_list;
use crate::model::{Probe, Report, Row, Server};

/// What the worst of these problems makes of a file, or of a server that was not started.
pub(super) fn health_from<'a>(problems: impl IntoIterator<Item = &'a Finding>) -> Option<Health> {
    let worst = problems.into_iter().map(|problem| problem.severity).min()?;
    if worst == Severity::Error {
        Some(Health::ConfigError)
    } else {
        Some(Health::ConfigWarning)
    }
}

/// A row, with the probes and the problems that it refers to by index.
pub(super) struct RowDetails<'a> {
    pub row: &'a Row,
    pub probes: Vec<&'a Probe>,
    pub problems: Vec<&'a Finding>,
}

impl<'a> RowDetails<'a> {
    pub fn new(row: &'a Row, report: &'a Report) -> Self {
        let probes = row
            .probes
            .iter()
            .filter_map(|&index| report.probes.as_ref()?.get(index))
            .collect();
        let findings = row.findings.iter().map(|&index| &report.findings[index]);
        Self {
            row,
            probes,
            problems: findings.filter(|finding| finding.is_problem()).collect(),
        }
    }

    pub fn worst_health(&self) -> Health {
        let worst = self.agents_by_health().into_keys().next();
        worst.unwrap_or(Health::NoFaultFound)
    }

    /// As in "broken in Codex · fine in Cursor".
    pub fn health_by_agent(&self) -> String {
        let mut parts = Vec::new();
        for (health, labels) in self.agents_by_health() {
            parts.push(format!("{} in {}", health.label(), sorted_list(&labels)));
        }
        parts.join(" · ")
    }

    fn agents_by_health(&self) -> BTreeMap<Health, Vec<Clean>> {
        let mut agents: BTreeMap<Health, Vec<Clean>> = BTreeMap::new();
        for probe in &self.probes {
            agents
                .entry(self.health_by_probe(probe))
                .or_default()
                .push(reader(&probe.server));
        }
        if self.probes.is_empty() {
            for entry in &self.row.entries {
                let health = self.health_by_config(&entry.label);
                let mut reader = reader(entry);
                if let Some(place) = &entry.disabled_in {
                    reader = Clean::plain(&format!("{reader} (by {place})"));
                }
                agents.entry(health).or_default().push(reader);
            }
        }
        agents
    }

    fn health_by_probe(&self, probe: &Probe) -> Health {
        let Server { label, path, .. } = &probe.server;
        let mut problems = self.problems.clone();
        problems.retain(|problem| problem.label.as_ref() == Some(label) && problem.path == *path);
        Health::of(probe.state, probe.may_not_load, &problems)
    }

    fn health_by_config(&self, label: &Clean) -> Health {
        let problems = self.problems.iter().copied();
        let own_problems = problems.filter(|problem| problem.label.as_ref() == Some(label));
        if let Some(health) = health_from(own_problems) {
            return health;
        }
        let mut entries = self.row.entries.iter();
        if entries.any(|entry| entry.label == *label && entry.enabled) {
            Health::NoFaultFound
        } else {
            Health::Off
        }
    }
}

/// The entry's agent, with the project if it has the server only in another one.
fn reader(entry: &Server) -> Clean {
    match &entry.only_in {
        Some(project) => Clean::plain(&format!("{} (only in {project})", entry.label)),
        None => entry.label.clone(),
    }
}
