//! What the monitor remembers of each entry, and how one check after another moves it from state to state.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use mcptend_checkup::Verdict;
use mcptend_model::{Clean, Outcome, State, Turn};
use mcptend_store::Stored;
use serde::{Deserialize, Serialize};

use crate::set_up::SetUp;

const TURNS_KEPT: usize = 20;
/// How long a record outlives its entry, which may only be hidden by a slip in its file.
const KEPT_UNSEEN: SignedDuration = SignedDuration::from_hours(7 * 24);
const MOST_UNSEEN: usize = 500;
/// So many turns between working and broken within a day, with no change to the entry, make a server unsteady.
const UNSTEADY_TURNS: usize = 4;
/// After this, hosts that cannot be reached are broken even if they all went together.
const LONGEST_OUTAGE: SignedDuration = SignedDuration::from_hours(1);
/// After a first timeout, and while the network is down.
const BEFORE_RETRYING: Duration = Duration::from_mins(1);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Checks {
    /// When the last round ended.
    pub checked: Option<Timestamp>,
    /// When the configs were last read.
    #[serde(skip)]
    pub read: Option<Timestamp>,
    /// By the key of the case.
    pub records: BTreeMap<String, Record>,
}

impl Stored for Checks {
    const FILE: &str = "checks.json";
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    /// When a reading of the configs last had the entry.
    pub seen: Timestamp,
    pub set_up: SetUp,
    /// The last change to the entry, until a check has shown what came of it.
    changed: Option<Clean>,
    pub result: Option<Checked>,
    /// A digest of how it failed when experiments were last made.
    pub symptom: Option<String>,
    /// In a row. A failure that leaves no doubt counts as two.
    pub failures: u32,
    unreached: Option<Unreached>,
    /// A fault of its file makes its state worse than its own check found.
    #[serde(skip)]
    is_lost_with_file: bool,
    pub history: Vec<Turn>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Checked {
    pub at: Timestamp,
    /// Where the entry was then, since an agent that rewrites its file moves it.
    pub line: usize,
    pub outcome: Outcome,
}

#[derive(Clone, Serialize, Deserialize)]
struct Unreached {
    /// A digest.
    host: String,
    since: Timestamp,
}

/// What the first launch of a check showed.
pub(crate) struct Sighting {
    pub checked: Checked,
    /// `None` unless it failed.
    pub symptom: Option<String>,
    pub timed_out: bool,
    /// A digest of the other machine that could not be reached, if that is the failure.
    pub unreached: Option<String>,
    /// The failure rests on an unverified fact, so an experiment may clear the server.
    pub is_unsure: bool,
}

/// What is to follow a sighting.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Rest,
    Experiment,
    /// The sighting counts for nothing until another bears it out.
    Confirm,
    Retry(Duration),
}

impl Checks {
    pub fn record_mut(&mut self, key: &str) -> &mut Record {
        self.records.entry(key.into()).or_default()
    }

    /// Drops the records of entries that have been gone for long, and the oldest of too many.
    pub fn forget_old(&mut self, now: Timestamp) {
        let mut unseen: Vec<Timestamp> = self
            .records
            .values()
            .map(|record| record.seen)
            .filter(|seen| *seen < now)
            .collect();
        unseen.sort();
        let mut cutoff = now - KEPT_UNSEEN;
        if let Some(&first_too_many) = unseen.iter().nth_back(MOST_UNSEEN) {
            cutoff = cutoff.max(first_too_many);
        }
        self.records.retain(|_, record| record.seen > cutoff);
    }

    /// Whether several hosts have gone at once, which points at our own network.
    pub fn is_outage(&self, now: Timestamp) -> bool {
        let hosts: BTreeSet<&String> = self
            .records
            .values()
            .filter_map(|record| record.unreached.as_ref())
            .filter(|unreached| unreached.since > now - LONGEST_OUTAGE)
            .map(|unreached| &unreached.host)
            .collect();
        hosts.len() > 1
    }
}

impl Checked {
    pub fn verdict(&self) -> Verdict {
        let hint = self.outcome.hint.as_deref().unwrap_or("");
        Verdict::new(self.outcome.state, &*self.outcome.message, hint)
    }
}

impl Record {
    /// Returns whether the entry has changed, which voids its result.
    pub fn adopt(&mut self, set_up: SetUp, now: Timestamp) -> bool {
        self.seen = now;
        if set_up == self.set_up {
            return false;
        }
        *self = Self {
            seen: now,
            changed: set_up.change_from(&self.set_up).map(Clean::plain),
            set_up,
            history: mem::take(&mut self.history),
            ..Self::default()
        };
        true
    }

    /// `slack` lets a check that would fall just after this round be made in it.
    pub fn is_backing_off(&self, now: Timestamp, slack: Duration) -> bool {
        let pause = Duration::from_mins(match self.failures {
            ..2 => 0,
            2 => 5,
            3 => 15,
            _ => 60,
        });
        let Some(result) = &self.result else {
            return false;
        };
        // The time is negative if the clock was set back, and then the entry is due.
        let waited = Duration::try_from(now.duration_since(result.at));
        waited.is_ok_and(|waited| waited + slack < pause)
    }

    /// Takes what the first launch of a check showed.
    pub fn take(&mut self, mut sighting: Sighting, is_network_down: bool) -> Next {
        let was_reached = self.unreached.is_none();
        let since = self
            .unreached
            .as_ref()
            .map_or(sighting.checked.at, |unreached| unreached.since);
        self.unreached = sighting
            .unreached
            .take()
            .map(|host| Unreached { host, since });
        if self.unreached.is_some() && self.state() != Some(State::Broken) {
            // The network takes a while to come back after sleep, so one miss says nothing.
            if was_reached && self.result.is_some() {
                return Next::Confirm;
            }
            if is_network_down {
                return self.take_outage(sighting.checked);
            }
        }
        if sighting.symptom.is_none() {
            return self.take_answer(sighting.checked);
        }
        let has_not_failed = self.failures == 0 || self.state() == Some(State::NeedsSignIn);
        if sighting.timed_out && has_not_failed {
            return self.take_first_timeout(sighting.checked);
        }
        self.take_failure(sighting)
    }

    fn take_outage(&mut self, mut checked: Checked) -> Next {
        checked.outcome = Outcome {
            message: Clean::plain("it cannot be reached, and the network seems to be down"),
            ..Outcome::default()
        };
        self.result = Some(checked);
        self.symptom = None;
        Next::Retry(BEFORE_RETRYING)
    }

    fn take_answer(&mut self, checked: Checked) -> Next {
        // A server that wants a sign-in will go on wanting one, so it backs off as a broken one does.
        if checked.outcome.state == State::NeedsSignIn {
            self.failures = self.failures.saturating_add(1);
        } else {
            self.failures = 0;
        }
        self.result = Some(checked);
        self.symptom = None;
        Next::Rest
    }

    fn take_first_timeout(&mut self, mut checked: Checked) -> Next {
        let waited = checked.outcome.seconds.unwrap_or_default();
        let message = format!("it did not answer in {waited:.0} s; a second time makes it broken");
        checked.outcome = Outcome {
            state: State::Slow,
            message: Clean::plain(&message),
            hint: None,
            findings: Vec::new(),
            ..checked.outcome
        };
        self.failures = 1;
        self.result = Some(checked);
        Next::Retry(BEFORE_RETRYING)
    }

    fn take_failure(&mut self, sighting: Sighting) -> Next {
        self.failures = self.failures.saturating_add(1).max(2);
        if sighting.symptom == self.symptom
            && let Some(result) = &mut self.result
        {
            // It fails as before, so what the experiments proved still stands.
            result.at = sighting.checked.at;
            return Next::Rest;
        }
        if !sighting.is_unsure {
            self.result = Some(sighting.checked);
        }
        Next::Experiment
    }

    /// Takes what the experiments on a failure showed.
    pub fn explain(&mut self, symptom: Option<String>, checked: Checked) {
        if checked.outcome.state != State::Broken {
            self.failures = 0;
        }
        self.symptom = symptom;
        self.result = Some(checked);
    }

    fn state(&self) -> Option<State> {
        self.result.as_ref().map(|result| result.outcome.state)
    }

    /// Takes the state that the user is shown, which a fault of the file may have made worse than the check's.
    pub fn note_state(&mut self, state: State, now: Timestamp) {
        if state == State::NotChecked {
            return;
        }
        let is_lost_with_file = self.state().is_some_and(|own| own != state);
        if is_lost_with_file != self.is_lost_with_file {
            self.is_lost_with_file = is_lost_with_file;
            self.changed.get_or_insert_with(|| Clean::plain("its file"));
        }
        if self.history.last().is_none_or(|last| last.state != state) {
            self.history.push(Turn {
                at: now,
                state,
                after_change_of: self.changed.clone(),
            });
            let too_many = self.history.len().saturating_sub(TURNS_KEPT);
            self.history.drain(..too_many);
        }
        // A first timeout is not yet all that the change leads to.
        if self.failures != 1 {
            self.changed = None;
        }
    }

    pub fn comes_and_goes(&self, now: Timestamp) -> bool {
        let mut flips = 0;
        for [before, after] in self.history.array_windows().rev() {
            let is_recent = now.duration_since(after.at) < SignedDuration::from_hours(24);
            if after.after_change_of.is_some() || !is_recent {
                break;
            }
            if (before.state == State::Broken) != (after.state == State::Broken) {
                flips += 1;
            }
        }
        flips >= UNSTEADY_TURNS
    }
}

#[cfg(test)]
mod tests;
