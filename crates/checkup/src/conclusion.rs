//! The last step: what only shows when files and servers are taken together.

use std::collections::BTreeSet;

use mcptend_config::Reading;
use mcptend_config::profile::Scope;
use mcptend_diagnose::{LocalMachine, Note, Subject, Weight, across_agents};
use mcptend_model::{Kind, Severity, State};

use crate::case::{Case, Verdict};
use crate::checkup::Checkup;

impl Checkup {
    pub fn conclude(&mut self) {
        self.spread_faults_of_files();
        let subjects: Vec<Subject<'_>> = self.cases.iter().map(|case| self.subject(case)).collect();
        for (index, note) in across_agents(&LocalMachine, &subjects) {
            self.cases[index].notes.push(note);
        }
        self.add_notes_from_use();
        self.drop_unreported();
        self.spread_doubts_of_files();
    }

    /// Leaves out the guesses that cured nothing, and what the user ignores.
    pub fn drop_unreported(&mut self) {
        for case in &mut self.cases {
            case.notes.retain(|note| note.weight != Weight::Guess);
            // Nothing says that any agent uses such a file.
            if case.entry.was_found_by_scan() && case.entry.hold.is_some() {
                for note in &mut case.notes {
                    if note.kind == Kind::Fault {
                        note.severity = Severity::Info;
                    }
                }
            }
        }
        self.apply_policies();
    }

    fn subject<'a>(&self, case: &'a Case) -> Subject<'a> {
        let has_error = case
            .notes
            .iter()
            .any(|note| note.severity == Severity::Error);
        Subject {
            entry: &case.entry,
            seen: if case.works() {
                case.seen.as_deref()
            } else {
                None
            },
            is_intended: self.is_intended(&case.entry),
            is_broken: has_error || case.state() == Some(State::Broken),
        }
    }

    /// A server that works by itself is still lost with its file, and in some agents with any of their files.
    fn spread_faults_of_files(&mut self) {
        let faults = self.faults_of_files();
        for case in &mut self.cases {
            let has_answered =
                case.seen.is_some() && case.state().is_some_and(|state| state != State::Broken);
            if !has_answered || case.entry.hold.is_some() {
                continue;
            }
            let fault = faults
                .iter()
                .find(|(file, _)| *file == case.file || stops_agent_of(&self.files[*file].0, case));
            if let Some((_, verdict)) = fault {
                let message = format!(
                    "it works, but is lost through a fault in the config: {}",
                    verdict.message
                );
                case.verdict = Some(Verdict {
                    message,
                    ..verdict.clone()
                });
            }
        }
    }

    /// Where it is unverified whether a fault costs a whole file, its servers keep their state and are in doubt.
    fn spread_doubts_of_files(&mut self) {
        let doubts = self
            .notes_in_loaded_files()
            .filter(|(_, note)| note.may_cost_file);
        let doubted: BTreeSet<usize> = doubts.map(|(file, _)| file).collect();
        for case in &mut self.cases {
            let may_not_load = case.works() && doubted.contains(&case.file);
            if let Some(verdict) = &mut case.verdict {
                verdict.may_not_load = may_not_load;
            }
        }
    }

    /// Those on the files that agents load and on their entries, each after the index of its file.
    fn notes_in_loaded_files(&self) -> impl Iterator<Item = (usize, &Note)> {
        let of_files = self.files.iter().map(|(_, notes)| notes).enumerate();
        let of_entries = self.cases.iter().map(|case| (case.file, &case.notes));
        let is_loaded = |file: usize| {
            let (reading, _) = &self.files[file];
            !reading.is_dormant && !reading.layer.never_read
        };
        of_files
            .chain(of_entries)
            .filter(move |(file, _)| is_loaded(*file))
            .flat_map(|(file, notes)| notes.iter().map(move |note| (file, note)))
    }

    /// The faults that cost a whole file which its agent loads, each after the index of that file.
    fn faults_of_files(&self) -> Vec<(usize, Verdict)> {
        let mut faults = Vec::new();
        for (file, note) in self.notes_in_loaded_files() {
            if note.weight == Weight::CauseForFile {
                faults.push((file, Verdict::because(State::Broken, note)));
            }
        }
        // One is enough for a file, and every server is compared with all of them.
        faults.dedup_by_key(|(file, _)| *file);
        faults
    }
}

/// Whether a fault in this file keeps the case's agent from running at all.
pub(crate) fn stops_agent_of(faulty: &Reading, case: &Case) -> bool {
    let entry = &case.entry;
    faulty.agent == entry.agent
        && *entry.agent.syntax.stops_agent
        && faulty.places.start == entry.places.start
        && faulty.layer.scope != Scope::Plugin
}
