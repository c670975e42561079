//! Starts a server again with one thing changed, within a budget. The gate decides what may run.

use std::mem::discriminant;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcptend_config::{Disk, Entry};
use mcptend_diagnose::{
    Attempt, Change, Clearance, Concern, Gate, LocalMachine, Note, Risk, Search, Weight, of_entry,
    of_session, telling_line,
};
use mcptend_launch::{Discovery, Launch};
use mcptend_probe::{Failure, Load, Observation, probe};
use mcptend_redact::Clean;

use crate::schedule::capped;
use crate::{Case, Experiments, Noted, Probing, Trial};

/// One more launch then checks a cure against chance.
const MOST_LAUNCHES: usize = 11;
/// How long a change may take to help a server that never answered.
const PATIENCE: Duration = Duration::from_secs(10);
/// No experiment begins after this.
const TIME_LIMIT: Duration = Duration::from_secs(90);

/// What a second launch with no change says about a cure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Control {
    /// So the change is what helped.
    Fails,
    /// Any change would seem to cure a server that fails only at its first start.
    Works,
    /// It may have been the empty folder that helped.
    Inconclusive,
}

pub(crate) struct Lab<'a> {
    pub probing: Probing<'a>,
    case: &'a Case,
    gate: Gate<'a>,
    mask: &'a dyn Fn(&str) -> Clean,
    /// The last launch ran in an empty folder, and not in the terminal's.
    was_set_apart: bool,
    disk: &'a Disk,
    load: &'a Load,
    launches_left: usize,
    deadline: Option<Instant>,
    tried: Vec<(Launch, Arc<Observation>)>,
}

impl<'a> Lab<'a> {
    pub fn new(
        case: &'a Case,
        disk: &'a Disk,
        load: &'a Load,
        probing: Probing<'a>,
        mask: &'a dyn Fn(&str) -> Clean,
    ) -> Self {
        let launches_left = match probing.experiments {
            Experiments::None => 0,
            _ => MOST_LAUNCHES,
        };
        Self {
            probing,
            case,
            gate: Gate::new(&LocalMachine, &case.entry, case.seen.as_deref()),
            mask,
            was_set_apart: false,
            disk,
            load,
            launches_left,
            deadline: None,
            tried: Vec::new(),
        }
    }

    pub fn has_work(&self, candidates: &[Noted]) -> bool {
        self.launches_left > 0 && candidates.iter().any(|noted| noted.note.change.is_some())
    }

    /// For an edit that the user is about to be offered.
    pub fn extend_budget(&mut self) {
        (self.launches_left, self.deadline) = (self.launches_left.max(1), None);
    }

    pub fn announce(&self, symptom: &str) {
        let symptom = (self.mask)(symptom);
        self.probing
            .observer
            .experimenting(&self.case.entry, &symptom);
    }

    pub async fn try_change(&mut self, note: &Note) -> (Trial, Option<Arc<Observation>>) {
        if self.launches_left == 0 {
            return (Trial::Untried, None);
        }
        let original = &self.case.entry;
        let edited = note
            .edits()
            .and_then(|edits| original.draft(edits, self.disk));
        let entry = edited.as_ref().unwrap_or(original);
        let consents = |concern: &Concern| self.consents(note, concern);
        let clearance = match &note.change {
            _ if entry.hold.is_some() => return (Trial::Untried, None),
            Some(Change::Edit(_)) if edited.is_none() => return (Trial::Untried, None),
            None | Some(Change::Search(_)) => return (Trial::Untried, None),
            _ if is_refused_by_agent(entry) => None,
            Some(Change::Edit(_)) => self.gate.clear_entry(entry, consents),
            Some(Change::Launch(launch)) => Some(self.gate.clear_launch(launch, consents)),
        };
        let clearance = match clearance {
            Some(Ok(clearance)) => clearance,
            Some(Err(concern)) => return (Trial::Withheld(concern), None),
            None => return (Trial::Changed, None),
        };
        let Some(seen) = self.run(&clearance).await else {
            return (Trial::Untried, None);
        };
        let remarks = || of_session(&Attempt::new(&LocalMachine, entry, &seen, &[]));
        let trial = match self.case.seen.as_deref() {
            _ if self.succeeded(entry, &seen)
                && remarks()
                    .iter()
                    .all(|remark| remark.rule.code != note.rule.code) =>
            {
                Trial::Cured
            }
            Some(first) if symptom(first) == symptom(&seen) => Trial::Unchanged,
            _ => Trial::Changed,
        };
        (trial, Some(seen))
    }

    fn consents(&self, note: &Note, concern: &Concern) -> bool {
        let is_named = match self.probing.experiments {
            Experiments::OnEveryEdit([]) => false,
            // Nobody is asked about an edit that will not be offered.
            Experiments::OnEveryEdit(named) if !note.rule.is_among(named) => return false,
            Experiments::OnEveryEdit(_) => true,
            _ => false,
        };
        if is_named && concern.risk == Risk::Retarget {
            return true;
        }
        let action = (self.mask)(&concern.action);
        self.probing
            .observer
            .consents(&self.case.entry, concern.risk, &action)
    }

    /// Finds the last variable that is needed by halving, and repeats among those before it until the ones found
    /// are enough. If the launches run out, the smallest set that was seen to work is the answer.
    pub async fn search(
        &mut self,
        search: &Search,
        attempt: &Attempt<'_>,
    ) -> Option<(Note, Arc<Observation>)> {
        let (mut needed, mut rest): (Vec<String>, &[String]) = (Vec::new(), &search.names);
        let mut best = (rest.to_vec(), self.try_variables(rest).await??);
        'search: while let Some(last) = rest.len().checked_sub(1) {
            let (mut fails, mut works) = (0, last + 1);
            while works - fails > 1 {
                let names = [&rest[..(fails + works) / 2], &needed].concat();
                match self.try_variables(&names).await {
                    Some(Some(seen)) => (works, best) = ((fails + works) / 2, (names, seen)),
                    Some(None) => fails = (fails + works) / 2,
                    None => break 'search,
                }
            }
            needed.insert(0, rest[works - 1].clone());
            rest = &rest[..works - 1];
            if let Some(Some(seen)) = self.try_variables(&needed).await {
                best = (needed, seen);
                break;
            }
        }
        Some(((search.conclude)(attempt, &best.0), best.1))
    }

    /// `None` if it could not be tried, and `Some(None)` if the server still fails.
    async fn try_variables(&mut self, names: &[String]) -> Option<Option<Arc<Observation>>> {
        let entry = &self.case.entry;
        let values = names
            .iter()
            .filter_map(|name| Some((name, entry.host().env.get(name)?)));
        let launch = entry
            .launch()?
            .with_process(|process| process.env.extend(values));
        let clearance = self.gate.clear_launch(&launch, |_| false).ok()?;
        self.run(&clearance)
            .await
            .map(|seen| self.succeeded(entry, &seen).then_some(seen))
    }

    /// Starts the server as its entry has it, in the same kind of folder as the last experiment.
    pub async fn control(&self) -> Control {
        let entry = &self.case.entry;
        let Some(launch) = entry.launch() else {
            return Control::Fails;
        };
        match self.start(launch, self.was_set_apart).await {
            Some(seen) if !self.succeeded(entry, &seen) => Control::Fails,
            Some(_) if !self.was_set_apart => Control::Works,
            _ => Control::Inconclusive,
        }
    }

    async fn run(&mut self, clearance: &Clearance) -> Option<Arc<Observation>> {
        let launch = clearance.launch();
        self.was_set_apart = clearance.needs_empty_folder();
        let first = self.case.entry.launch();
        let is_same_as_first = first.is_some_and(|first| {
            capped(first, self.probing.cap) == capped(launch, self.probing.cap)
        });
        let known = self
            .case
            .seen
            .as_ref()
            .filter(|_| is_same_as_first)
            .or_else(|| {
                self.tried
                    .iter()
                    .find(|(tried, _)| tried == launch)
                    .map(|(_, seen)| seen)
            });
        if known.is_some() {
            return known.cloned();
        }
        let deadline = *self.deadline.get_or_insert_with(|| {
            Instant::now() + TIME_LIMIT.min(self.probing.cap.saturating_mul(3))
        });
        if self.launches_left == 0 || Instant::now() >= deadline {
            return None;
        }
        self.launches_left -= 1;
        let seen = Arc::new(self.start(launch, clearance.needs_empty_folder()).await?);
        self.tried.push((launch.clone(), Arc::clone(&seen)));
        Some(seen)
    }

    /// `None` if no empty folder can be made.
    async fn start(&self, launch: &Launch, in_empty_folder: bool) -> Option<Observation> {
        let launch = self.shortened(launch);
        if !in_empty_folder {
            return Some(probe(&launch, self.load).await);
        }
        let folder = tempfile::tempdir().ok()?;
        let launch = launch.with_process(|process| process.cwd = folder.path().into());
        Some(probe(&launch, self.load).await)
    }

    /// Spares an experiment what the first launch has shown to be wasted.
    fn shortened(&self, launch: &Launch) -> Launch {
        let Some((first, seen)) = self.case.entry.launch().zip(self.case.seen.as_ref()) else {
            return capped(launch, self.probing.cap);
        };
        // Only a change that raises the limit gets the full wait after a silence.
        let is_hopeless = matches!(seen.failure, Some(Failure::Silent(_)))
            && first.client.start_limit >= launch.client.start_limit;
        let mut launch = capped(
            launch,
            if is_hopeless {
                PATIENCE.min(self.probing.cap)
            } else {
                self.probing.cap
            },
        );
        // A server that quits on `server/discover` would be started twice for each experiment.
        if matches!(
            (&seen.failure, first.client.discovery),
            (Some(Failure::Exited(_)), Discovery::First(_))
        ) {
            launch.client.discovery = Discovery::AfterRefusal;
        }
        launch
    }

    /// Getting as far as a sign-in counts for a server that did not before.
    fn succeeded(&self, entry: &Entry, seen: &Observation) -> bool {
        let attempt = Attempt::new(&LocalMachine, entry, seen, &[]);
        match &seen.failure {
            None => of_session(&attempt)
                .iter()
                .all(|note| note.weight != Weight::Cause),
            Some(failure) => {
                let was_unauthorized = self
                    .case
                    .seen
                    .as_ref()
                    .and_then(|first| first.failure.as_ref())
                    .is_some_and(Failure::is_unauthorized);
                failure.is_unauthorized() && !attempt.sends_credential() && !was_unauthorized
            }
        }
    }
}

fn is_refused_by_agent(entry: &Entry) -> bool {
    let notes = of_entry(&LocalMachine, entry);
    notes
        .iter()
        .any(|note| matches!(note.weight, Weight::Cause | Weight::CauseForFile))
}

/// Numbers are left out, since times and process ids differ on every start.
fn symptom(seen: &Observation) -> impl PartialEq {
    let status = if let Some(Failure::Status(status)) = &seen.failure {
        status.code
    } else {
        0
    };
    let line = telling_line(&seen.stderr.text).map(|line| line.replace(char::is_numeric, ""));
    (
        seen.stage,
        seen.failure.as_ref().map(discriminant),
        status,
        line,
    )
}
