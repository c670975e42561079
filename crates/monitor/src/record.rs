//! What the monitor remembers of each entry, and how one check after another moves it from state to state.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use mcptend_redact::Clean;
use mcptend_status::{Outcome, State, Turn};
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

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Checks {
    /// When the last round ended.
    pub checked: Option<Timestamp>,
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
    pub fn forget_old(&mut self, now: Timestamp) {
        let mut unseen: Vec<Timestamp> = self
            .records
            .values()
            .map(|record| record.seen)
            .filter(|seen| *seen < now)
            .collect();
        unseen.sort();
        let oldest_kept = unseen
            .iter()
            .rev()
            .nth(MOST_UNSEEN)
            .copied()
            .unwrap_or(Timestamp::MIN)
            .max(now - KEPT_UNSEEN);
        self.records.retain(|_, record| record.seen > oldest_kept);
    }

    /// Whether several hosts have gone at once, which points at our own network.
    pub fn is_outage(&self, now: Timestamp) -> bool {
        let unreached = self
            .records
            .values()
            .filter_map(|record| record.unreached.as_ref());
        let mut hosts = unreached
            .filter(|unreached| unreached.since > now - LONGEST_OUTAGE)
            .map(|unreached| &unreached.host);
        hosts
            .next()
            .is_some_and(|first| hosts.any(|other| other != first))
    }
}

impl Record {
    /// Returns whether the entry has changed, which voids its result.
    pub fn adopt(&mut self, set_up: SetUp, now: Timestamp) -> bool {
        self.seen = now;
        let has_changed = set_up != self.set_up;
        if has_changed {
            let (changed, history) = (
                set_up.change_from(&self.set_up).map(Clean::plain),
                std::mem::take(&mut self.history),
            );
            *self = Self {
                seen: now,
                set_up,
                changed,
                history,
                ..Self::default()
            };
        }
        has_changed
    }

    /// `slack` lets a check that would fall just after this round be made in it.
    pub fn is_backing_off(&self, now: Timestamp, slack: Duration) -> bool {
        let pause = Duration::from_mins(match self.failures {
            ..2 => 0,
            2 => 5,
            3 => 15,
            _ => 60,
        });
        let waited = |result: &Checked| Duration::try_from(now.duration_since(result.at)).ok();
        self.result
            .as_ref()
            .and_then(waited)
            .is_some_and(|waited| waited + slack < pause)
    }

    pub fn take(&mut self, sighting: Sighting, is_offline: bool, is_outage: bool) -> Next {
        let Sighting {
            mut checked,
            symptom,
            timed_out,
            unreached,
            is_unsure,
        } = sighting;
        let was_reached = self.unreached.is_none();
        let since = self
            .unreached
            .as_ref()
            .map_or(checked.at, |unreached| unreached.since);
        self.unreached = unreached.map(|host| Unreached { host, since });
        if self.unreached.is_some() && self.state() != Some(State::Broken) {
            // The network takes a while to come back after sleep, so one miss says nothing.
            if was_reached && self.result.is_some() {
                return Next::Confirm;
            } else if is_offline || is_outage {
                let message =
                    Clean::plain("it cannot be reached, and the network seems to be down");
                self.result = Some(Checked {
                    outcome: Outcome {
                        message,
                        ..Outcome::default()
                    },
                    ..checked
                });
                self.symptom = None;
                return Next::Retry(Duration::from_mins(1));
            }
        }
        if symptom.is_none() {
            self.failures = if checked.outcome.state == State::NeedsSignIn {
                self.failures.saturating_add(1)
            } else {
                0
            };
            (self.result, self.symptom) = (Some(checked), None);
            return Next::Rest;
        }
        let is_first_timeout =
            timed_out && (self.failures == 0 || self.state() == Some(State::NeedsSignIn));
        self.failures = if is_first_timeout {
            1
        } else {
            self.failures.saturating_add(1).max(2)
        };
        if is_first_timeout {
            let waited = checked.outcome.seconds.unwrap_or_default();
            let message = Clean::plain(&format!(
                "it did not answer in {waited:.0} s; a second time makes it broken"
            ));
            checked.outcome = Outcome {
                state: State::Slow,
                message,
                hint: None,
                findings: Vec::new(),
                ..checked.outcome
            };
            self.result = Some(checked);
            return Next::Retry(Duration::from_mins(1));
        }
        match self.result.as_mut().filter(|_| symptom == self.symptom) {
            // What the experiments proved still stands.
            Some(result) => result.at = checked.at,
            None if is_unsure => return Next::Experiment,
            None => {
                self.result = Some(checked);
                return Next::Experiment;
            }
        }
        Next::Rest
    }

    /// Takes what the experiments on a failure showed.
    pub fn explain(&mut self, symptom: Option<String>, checked: Checked) {
        self.failures = if checked.outcome.state == State::Broken {
            self.failures
        } else {
            0
        };
        (self.symptom, self.result) = (symptom, Some(checked));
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
        if std::mem::replace(&mut self.is_lost_with_file, is_lost_with_file) != is_lost_with_file {
            self.changed.get_or_insert_with(|| Clean::plain("its file"));
        }
        if self.history.last().is_none_or(|last| last.state != state) {
            self.history.push(Turn {
                at: now,
                state,
                after_change_of: self.changed.clone(),
            });
            self.history
                .drain(..self.history.len().saturating_sub(TURNS_KEPT));
        }
        // A first timeout is not yet all that the change leads to.
        self.changed.take_if(|_| self.failures != 1);
    }

    pub fn comes_and_goes(&self, now: Timestamp) -> bool {
        let recent = self.history.windows(2).rev().take_while(|pair| {
            pair[1].after_change_of.is_none()
                && now.duration_since(pair[1].at) < SignedDuration::from_hours(24)
        });
        recent
            .filter(|pair| (pair[0].state == State::Broken) != (pair[1].state == State::Broken))
            .count()
            >= UNSTEADY_TURNS
    }
}

#[cfg(test)]
mod tests;
