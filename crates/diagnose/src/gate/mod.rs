//! The one place that decides whether a changed launch may run, and how an edit is graded.
//!
//! A rule only proposes. The gate compares the entry before and after, and knows nothing of the rule but whether it
//! vouches for its edit. An experiment starts from a [`Clearance`], which nothing else can make.

mod command_line;
mod endpoint;
mod folders;
mod places;
mod settings;
mod spelling;
#[cfg(test)]
mod tests;
mod wrapper;

use mcptend_config::{Disk, Edit, Entry};
use mcptend_launch::{Launch, Process, Target};
use mcptend_probe::{Failure, Observation};
use mcptend_redact::could_be_secret;
use places::ApprovedPlaces;

use crate::attempt::Attempt;
use crate::concern::{Concern, Risk};
use crate::machine::Machine;
use crate::output::has_word;
use crate::rule::Proposal;

/// Judges changes to one entry. Its "faithful" launch is the unchanged one, as its agent would start it.
pub struct Gate<'a> {
    machine: &'a dyn Machine,
    entry: &'a Entry,
    /// What its faithful launch showed.
    seen: Option<&'a Observation>,
    places: ApprovedPlaces<'a>,
}

/// Permission to start one changed launch. Its fields are private, so only a [`Gate`] can make one.
pub struct Clearance {
    launch: Launch,
    needs_empty_folder: bool,
}

impl Clearance {
    pub fn launch(&self) -> &Launch {
        &self.launch
    }

    /// Its agent would start it in the terminal's folder, where a new command line could find anything to run.
    pub fn needs_empty_folder(&self) -> bool {
        self.needs_empty_folder
    }
}

impl<'a> Gate<'a> {
    pub fn new(machine: &'a dyn Machine, entry: &'a Entry, seen: Option<&'a Observation>) -> Self {
        Self {
            machine,
            entry,
            seen,
            places: ApprovedPlaces::of(machine, entry, seen.map_or("", |seen| &seen.stderr.text)),
        }
    }

    /// Why an edit of the entry is for review, or `None` if it is safe.
    pub fn review(&self, proposal: &Proposal, disk: &Disk) -> Option<Concern> {
        let mut concerns = match self.entry.with_edits(&proposal.edits, disk) {
            Some(edited) => self.concerns_about_entry(&edited),
            None => self.concerns_about_its_place(&proposal.edits),
        };
        // The entry or the server has asked for such a secret by name, so to pass it widens nothing.
        concerns.retain(|concern| concern.risk != Risk::NamedSecret);
        Concern::of_all(concerns).or_else(|| proposal.doubt())
    }

    /// Clears what the agent would start after an edit, or gives `None` if it would start nothing.
    ///
    /// `consents` is asked only if there is a concern that the user can consent to.
    pub fn clear_entry(
        &self,
        edited: &Entry,
        consents: impl FnOnce(&Concern) -> bool,
    ) -> Option<Result<Clearance, Concern>> {
        if edited.hold.is_some() {
            return None;
        }
        let launch = edited.launch()?;
        let concerns = if edited.is_same_as(self.entry) {
            self.concerns_about_entry(edited)
        } else {
            // Another entry has come out from behind this one. It starts as it is written, on its own approval.
            Gate::new(self.machine, edited, None).concerns_about_entry(edited)
        };
        Some(self.decide(launch, concerns, consents))
    }

    /// Clears a change that no config can make.
    pub fn clear_launch(
        &self,
        launch: &Launch,
        consents: impl FnOnce(&Concern) -> bool,
    ) -> Result<Clearance, Concern> {
        let mut concerns = self.concerns_about_launch(launch);
        if !self.keeps_target(launch) {
            concerns.push(Concern::retarget("changes what the entry starts"));
        }
        self.decide(launch, concerns, consents)
    }

    /// A concern that only bears on the grade of an edit does not stop a trial. No consent opens an unapproved folder.
    fn decide(
        &self,
        launch: &Launch,
        mut concerns: Vec<Concern>,
        consents: impl FnOnce(&Concern) -> bool,
    ) -> Result<Clearance, Concern> {
        concerns.retain(|concern| concern.risk != Risk::Unshown);
        if let Some(concern) = Concern::of_all(concerns)
            && (concern.risk == Risk::UnapprovedFolder || !consents(&concern))
        {
            return Err(concern);
        }
        Ok(Clearance {
            launch: launch.clone(),
            needs_empty_folder: self.is_new_to_unapproved_folder(launch),
        })
    }

    fn concerns_about_entry(&self, edited: &Entry) -> Vec<Concern> {
        let mut concerns = Vec::new();
        concerns.extend(command_line::compare(self.entry, edited, &self.places));
        concerns.extend(endpoint::compare(self.entry, edited, &self.places));
        concerns.extend(settings::compare(self.entry, edited, &self.places));
        concerns.extend(wrapper::compare(self.entry, edited));
        if let Some(launch) = edited.launch() {
            concerns.extend(self.concerns_about_launch(launch));
        }
        concerns
    }

    /// For edits after which the entry is no longer found under its name.
    fn concerns_about_its_place(&self, edits: &[Edit]) -> Vec<Concern> {
        let own_keys = &self.entry.place.keys;
        match edits {
            [Edit::Rename(keys, _)] if keys == own_keys => Vec::new(),
            [Edit::Remove(keys)] if keys == own_keys => vec![Concern::unshown("removes the entry")],
            _ => vec![Concern::unshown("changes more than this entry")],
        }
    }

    fn concerns_about_launch(&self, launch: &Launch) -> Vec<Concern> {
        let mut concerns = Vec::from_iter(self.withheld_secrets(launch));
        if let Some(process) = launch.process() {
            concerns.extend(self.places.check(process));
        }
        concerns
    }

    /// Whether `launch` differs only in how it is spoken to, or in variables that the entry or the user has set.
    fn keeps_target(&self, launch: &Launch) -> bool {
        let Some(faithful) = self.entry.launch() else {
            return false;
        };
        match (&faithful.target, &launch.target) {
            (Target::Process(before), Target::Process(after)) => self.keeps_process(before, after),
            (Target::Endpoint(before), Target::Endpoint(after)) => {
                let mut after = after.clone();
                after.transports.clone_from(&before.transports);
                *before == after
            }
            _ => false,
        }
    }

    fn keeps_process(&self, before: &Process, after: &Process) -> bool {
        let is_known = |(name, value): (&str, &str)| {
            // The terminal's value never replaces one that the entry sets.
            let own = self.entry.resolved.own_env.get(name);
            let allowed = own.or(self.entry.host().env.get(name));
            before.env.get(name) == Some(value) || allowed == Some(value)
        };
        before.command == after.command
            && before.args == after.args
            && before.wrapper == after.wrapper
            && before.cwd == after.cwd
            && before.env.names().all(|name| after.env.has(name))
            && after.env.iter().all(is_known)
    }

    /// The user's variables that `launch` hands the server, that its agent does not, and that may be secret.
    fn withheld_secrets(&self, launch: &Launch) -> Option<Concern> {
        let entry = self.entry;
        let is_usual = |name, value| match entry.launch() {
            Some(faithful) => hands_over(faithful, name, value),
            None => entry.environment.passed.has(name),
        };
        let mut names: Vec<&str> = Vec::new();
        for (name, value) in entry.environment.agent.iter() {
            if hands_over(launch, name, value)
                && !is_usual(name, value)
                && could_be_secret(name, value)
            {
                names.push(name);
            }
        }
        if names.is_empty() {
            return None;
        }
        let risk = if self.are_asked_for(&names) {
            Risk::NamedSecret
        } else {
            Risk::UnnamedSecret
        };
        let action = format!(
            "hands the server {}, which {} withholds",
            names.join(" and "),
            entry.agent.name
        );
        Some(Concern { risk, action })
    }

    /// Whether each of these variables is named in the entry, or in the server's error.
    fn are_asked_for(&self, names: &[&str]) -> bool {
        let written = self.entry.node.to_json().to_string();
        let attempt = self
            .seen
            .map(|seen| Attempt::new(self.machine, self.entry, seen, &[]));
        names.iter().all(|name| {
            has_word(&written, name)
                || attempt
                    .as_ref()
                    .is_some_and(|attempt| attempt.mentions(name))
        })
    }

    /// A command line that the agent has itself run in the terminal's folder finds nothing new there.
    fn is_new_to_unapproved_folder(&self, launch: &Launch) -> bool {
        let Some(process) = launch.process() else {
            return false;
        };
        let has_run = self
            .seen
            .is_some_and(|seen| !matches!(seen.failure, Some(Failure::Spawn(..))));
        let is_same_line = self.entry.process().is_some_and(|faithful| {
            faithful.command == process.command && faithful.args == process.args
        });
        self.places.is_unapproved_folder(&process.cwd) && !(has_run && is_same_line)
    }
}

/// Whether `launch` gives the server this variable, or its value in any other place.
fn hands_over(launch: &Launch, name: &str, value: &str) -> bool {
    /// A shorter value turns up in other text by chance.
    const SHORTEST_TELLING: usize = 4;
    let is_set = launch
        .process()
        .is_some_and(|process| process.env.get(name) == Some(value));
    is_set || (value.len() >= SHORTEST_TELLING && launch.conveys(value))
}
