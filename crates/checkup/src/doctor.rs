//! Decides which servers start, and takes each from its first launch to a verdict.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::join_all;
use mcptend_config::{Entry, Hold, name_key};
use mcptend_diagnose::{Attempt, LocalMachine, Weight, of_session};
use mcptend_model::State;
use mcptend_probe::{Load, Observation};

use crate::experiment::Lab;
use crate::schedule::{Lanes, probe_all};
use crate::verdict::Judge;
use crate::{Case, Checkup, Noted, Probing, Verdict};

impl Checkup {
    pub(crate) fn hold_back(&mut self) {
        self.was_probed = true;
        for index in self.undecided() {
            self.cases[index].verdict = self.reason_not_to_start(&self.cases[index]);
        }
    }

    fn undecided(&self) -> Vec<usize> {
        let is_undecided =
            |case: &Case| case.verdict.is_none() && self.request.selects(&case.entry);
        (0..self.cases.len())
            .filter(|&index| is_undecided(&self.cases[index]))
            .collect()
    }

    /// Makes the first, faithful launch of each server that has no verdict.
    pub async fn start(&mut self, probing: Probing<'_>) {
        // An entry that its agent refuses is not started as it is, though a cure for it may be tried.
        let is_accepted = |index: &usize| !self.cases[*index].notes.iter().any(Noted::is_fatal);
        let launches = self
            .undecided()
            .into_iter()
            .filter(is_accepted)
            .filter_map(|index| {
                Some((
                    index,
                    (&self.cases[index].entry, self.cases[index].entry.launch()?),
                ))
            });
        let (started, launches): (Vec<usize>, Vec<_>) = launches.unzip();
        for (index, seen) in started.into_iter().zip(probe_all(&launches, probing).await) {
            self.cases[index].seen = Some(seen);
        }
    }

    /// Gives each server that has none its verdict, from its first launch and any experiments.
    pub async fn judge(&mut self, probing: Probing<'_>) {
        let judged = self.undecided();
        for (index, (notes, seen, verdict)) in
            judged.iter().zip(self.verdicts(&judged, probing).await)
        {
            let case = &mut self.cases[*index];
            (case.notes, case.seen, case.verdict) = (notes, seen, Some(verdict));
        }
        self.compare_tools(&judged);
    }

    async fn verdicts(
        &self,
        indices: &[usize],
        probing: Probing<'_>,
    ) -> Vec<(Vec<Noted>, Option<Arc<Observation>>, Verdict)> {
        let answers = |case: &&Case| {
            case.seen
                .as_ref()
                .map_or(case.works(), |seen| seen.failure.is_none())
        };
        let is_sound = |case: &&Case| {
            case.seen
                .iter()
                .flat_map(|seen| of_session(&Attempt::new(&LocalMachine, &case.entry, seen, &[])))
                .all(|note| note.weight != Weight::Cause)
        };
        let key = |index: &usize| name_key(&self.cases[*index].entry.name);
        let (load, lanes, masker) = (
            Load::full(),
            Lanes::new(indices.iter().map(key)),
            std::cell::LazyCell::new(|| self.masker()),
        );
        let mut answering: HashMap<String, Vec<&Case>> = HashMap::new();
        for case in self.cases.iter().filter(answers) {
            answering
                .entry(name_key(&case.entry.name))
                .or_default()
                .push(case);
        }
        let one = async |index: &usize| {
            let case = &self.cases[*index];
            let namesakes = answering
                .get(&key(index))
                // A set-up that the user has marked as intended follows no other.
                .filter(|_| !answers(&case) && !self.is_intended(&case.entry))
                .into_iter()
                .flatten()
                .copied();
            let working: Vec<&Entry> = namesakes
                .filter(is_sound)
                .map(|other| &other.entry)
                .collect();
            let is_signed_in = || {
                self.marks_of(&case.entry)
                    .is_some_and(|marks| marks.is_signed_in_to(&case.entry.agent.id))
                    || case.entry.is_signed_in(&self.disk)
            };
            let mask = |text: &str| masker.text(text);
            let judge = Judge {
                lab: Lab::new(case, &self.disk, load, probing, &mask),
                case,
                working: &working,
                is_signed_in: &is_signed_in,
            };
            lanes.take_turn(&key(index), Box::pin(judge.judge())).await
        };
        join_all(indices.iter().map(one)).await
    }

    fn reason_not_to_start(&self, case: &Case) -> Option<Verdict> {
        let (entry, agent) = (&case.entry, &case.entry.agent.name);
        let quoted = |text: &str| entry.host().quote(text);
        let path = entry.host().shorten(&entry.file.path);
        let (message, hint) = match &entry.hold {
            _ if self
                .marks_of(entry)
                .is_some_and(|marks| marks.is_paused_in(&entry.agent.id)) =>
            {
                (
                    "it is paused".into(),
                    format!(
                        "`mcptend mark {} paused --clear` resumes it",
                        quoted(&entry.name)
                    ),
                )
            }
            None => return None,
            Some(Hold::Misplaced) => {
                let fault = self.files[case.file]
                    .1
                    .iter()
                    .find(|noted| noted.is_fatal());
                return Some(fault.map_or(
                    Verdict::new(
                        State::NotChecked,
                        format!("{agent} does not look for it there"),
                        "",
                    ),
                    |noted| Verdict::because(State::Broken, &noted.note),
                ));
            }
            Some(Hold::Off) => ("it is disabled".into(), String::new()),
            Some(Hold::Hidden(rival)) => (
                format!(
                    "the entry at {}:{} overrides it",
                    entry.host().shorten(&rival.path),
                    rival.line
                ),
                String::new(),
            ),
            Some(Hold::BuiltIn) => (format!("it runs inside {agent}"), String::new()),
            Some(Hold::Unprobed) => ("mcptend does not speak its transport".into(), String::new()),
            Some(Hold::NeedsValue(value)) => (
                format!("it needs {value}, which only {agent} holds"),
                String::new(),
            ),
            Some(Hold::Untrusted) => (
                "it is not trusted yet".into(),
                format!("`mcptend trust {}` lets it start", quoted(&path)),
            ),
        };
        Some(Verdict::new(State::NotChecked, message, hint))
    }

    /// A server that works by itself is still lost with its file, and in some agents with any of their files.
    pub(crate) fn spread_faults_of_files(&mut self) {
        let in_files = self
            .files
            .iter()
            .enumerate()
            .flat_map(|(file, (_, notes))| notes.iter().map(move |noted| (file, noted)));
        let in_entries = self
            .cases
            .iter()
            .flat_map(|case| case.notes.iter().map(|noted| (case.file, noted)));
        let is_loaded =
            |file: usize| !self.files[file].0.is_dormant && !self.files[file].0.layer.never_read;
        let mut faults: Vec<(usize, Verdict)> = in_files
            .chain(in_entries)
            .filter(|(file, noted)| noted.note.weight == Weight::CauseForFile && is_loaded(*file))
            .map(|(file, noted)| (file, Verdict::because(State::Broken, &noted.note)))
            .collect();
        faults.dedup_by_key(|(file, _)| *file);
        for case in self.cases.iter_mut().filter(|case| {
            case.entry.hold.is_none()
                && case
                    .state()
                    .is_some_and(|state| state != State::Broken && (case.seen.is_some()))
        }) {
            let is_hit = |file: usize| {
                let (reading, entry) = (&self.files[file].0, &case.entry);
                file == case.file
                    || (reading.agent == entry.agent
                        && *entry.agent.syntax.stops_agent
                        && reading.places.start == entry.places.start
                        && reading.layer.scope != mcptend_config::profile::Scope::Plugin)
            };
            if let Some((_, verdict)) = faults.iter().find(|(file, _)| is_hit(*file)) {
                case.verdict = Some(Verdict {
                    message: format!(
                        "it works, but is lost through a fault in the config: {}",
                        verdict.message
                    ),
                    ..verdict.clone()
                });
            }
        }
    }
}
