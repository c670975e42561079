//! How a server stands in each agent, whether or not it was started.

use std::collections::BTreeMap;

use mcptend_diagnose::Severity;
use mcptend_redact::Clean;

use super::{DIM, agent_names, count_in, paint, shape};
use crate::{Finding, Probe, Report, Row, State};

/// From the worst. All but `Probed` go by the config alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Error,
    Warning,
    Probed(State),
    NoFault,
    Off,
}

impl Standing {
    /// `None` if there are no problems.
    pub fn of<'a>(problems: impl IntoIterator<Item = &'a Finding>) -> Option<Self> {
        let of_one = |problem: &Finding| {
            if problem.severity == Severity::Error {
                Self::Error
            } else {
                Self::Warning
            }
        };
        problems.into_iter().map(of_one).min()
    }

    pub fn shape(self) -> String {
        match self {
            Self::Error => shape(State::Broken),
            Self::Warning => shape(State::Slow),
            Self::Probed(state) => shape(state),
            Self::NoFault => paint(DIM, "·"),
            Self::Off => shape(State::NotChecked),
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Probed(state) => state.label(),
            Self::NoFault => "no fault found",
            Self::Off => "off",
        }
    }

    /// As in "2 with errors".
    pub fn count(self, number: usize) -> String {
        match self {
            Self::Error | Self::Warning => format!("{number} with {}s", self.label()),
            Self::NoFault => format!("{number} with {}", self.label()),
            Self::Probed(_) | Self::Off => count_in(number, self.label()),
        }
    }
}

/// A row, with its part of the report.
pub(super) struct Server<'a> {
    pub row: &'a Row,
    pub probes: Vec<&'a Probe>,
    pub problems: Vec<&'a Finding>,
}

impl<'a> Server<'a> {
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

    pub fn worst(&self) -> Standing {
        self.agents()
            .into_keys()
            .next()
            .unwrap_or(Standing::NoFault)
    }

    /// As in "broken in Codex · fine in Cursor".
    pub fn standings(&self) -> String {
        let part = |(standing, agents): (Standing, Vec<&Clean>)| {
            format!("{} in {}", standing.label(), agent_names(agents))
        };
        Vec::from_iter(self.agents().into_iter().map(part)).join(" · ")
    }

    fn agents(&self) -> BTreeMap<Standing, Vec<&Clean>> {
        let probed = self
            .probes
            .iter()
            .map(|probe| (Standing::Probed(probe.state), &probe.server.label));
        let unstarted = self.row.entries.iter().filter(|_| self.probes.is_empty());
        let read = unstarted.map(|entry| (self.by_config(&entry.label), &entry.label));
        let mut agents = BTreeMap::<_, Vec<_>>::new();
        probed
            .chain(read)
            .for_each(|(standing, agent)| agents.entry(standing).or_default().push(agent));
        agents
    }

    fn by_config(&self, label: &Clean) -> Standing {
        let is_on = self
            .row
            .entries
            .iter()
            .any(|entry| entry.label == *label && entry.enabled);
        let problems = self
            .problems
            .iter()
            .copied()
            .filter(|problem| problem.label.as_ref() == Some(label));
        Standing::of(problems).unwrap_or(if is_on {
            Standing::NoFault
        } else {
            Standing::Off
        })
    }
}
