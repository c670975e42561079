//! Starts a server again with one thing changed, within a budget. The gate decides what may run.

use std::borrow::Cow;
use std::mem::discriminant;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcptend_config::{Disk, Entry};
use mcptend_diagnose::{
    Attempt, Change, Clearance, Concern, Gate, LocalMachine, Note, Risk, Search, ServerError,
    Trial, Weight, of_entry, of_session,
};
use mcptend_launch::{Discovery, Launch};
use mcptend_model::Clean;
use mcptend_probe::{Failure, Load, Observation, probe};
use tracing::debug;

use crate::case::Case;
use crate::probing::{Experiments, Probing, capped};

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

/// What came of passing on some of the user's variables.
enum WithVariables {
    Works(Arc<Observation>),
    Fails,
    /// The gate or the budget did not allow it.
    NotTried,
}

/// The experiments on one server.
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
    /// Two rules may propose the same change.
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

    pub fn has_work(&self, candidates: &[Note]) -> bool {
        self.launches_left > 0 && candidates.iter().any(|note| note.change.is_some())
    }

    /// For an edit that the user is about to be offered.
    pub fn extend_budget(&mut self) {
        self.launches_left = self.launches_left.max(1);
        self.deadline = None;
    }

    pub fn announce(&self, symptom: &str) {
        let symptom = (self.mask)(symptom);
        self.probing
            .observer
            .experimenting(&self.case.entry, &symptom);
    }

    /// Tries a note's change, and writes what came of it into the note. Returns what was seen if it cured the server.
    pub async fn try_change(&mut self, note: &mut Note) -> Option<Arc<Observation>> {
        if self.leads_off_allow_list(note) {
            note.change = None;
        }
        let (trial, seen) = self.trial(note).await;
        if trial != Trial::Untried {
            debug!("experiment for {}: {trial}", note.rule.code);
        }
        note.trial = trial;
        if note.trial == Trial::Cured {
            seen
        } else {
            None
        }
    }

    fn leads_off_allow_list(&self, note: &Note) -> bool {
        let Case { entry, policy, .. } = self.case;
        if !policy.has_list() {
            return false;
        }
        let edited = note.edits().and_then(|edits| entry.draft(edits, self.disk));
        edited.is_some_and(|edited| policy.forbids(&edited).is_some())
    }

    async fn trial(&mut self, note: &Note) -> (Trial, Option<Arc<Observation>>) {
        let Some(entry) = self.entry_with_change(note) else {
            return (Trial::Untried, None);
        };
        if is_refused_by_agent(&entry) {
            return (Trial::Changed, None);
        }
        let consents = |concern: &Concern| self.consents(note, concern);
        let clearance = match &note.change {
            Some(Change::Launch(launch)) => Some(self.gate.clear_launch(launch, consents)),
            _ => self.gate.clear_entry(&entry, consents),
        };
        let clearance = match clearance {
            Some(Ok(clearance)) => clearance,
            Some(Err(concern)) => return (Trial::Withheld(concern), None),
            // The edited entry names nothing to start.
            None => return (Trial::Changed, None),
        };
        debug!("experiment for {} begins: {}", note.rule.code, note.hint);
        match self.run(&clearance).await {
            Some(seen) => (self.compare(note, &entry, &seen), Some(seen)),
            None => (Trial::Untried, None),
        }
    }

    /// The entry as the note would have it, if that can be tried in one launch.
    fn entry_with_change(&self, note: &Note) -> Option<Cow<'a, Entry>> {
        if self.launches_left == 0 {
            return None;
        }
        let original = &self.case.entry;
        let entry = match note.change.as_ref()? {
            Change::Edit(proposal) => Cow::Owned(original.draft(&proposal.edits, self.disk)?),
            Change::Launch(_) => Cow::Borrowed(original),
            Change::Search(_) => return None,
        };
        entry.hold.is_none().then_some(entry)
    }

    /// Holds what was seen with a note's change against the first launch.
    fn compare(&self, note: &Note, entry: &Entry, seen: &Observation) -> Trial {
        if self.succeeded(entry, seen) {
            let remarks = of_session(&Attempt::new(&LocalMachine, entry, seen, &[]));
            if remarks
                .iter()
                .all(|remark| remark.rule.code != note.rule.code)
            {
                return Trial::Cured;
            }
        }
        match self.case.seen.as_deref() {
            Some(first) if symptom(first) == symptom(seen) => Trial::Unchanged,
            _ => Trial::Changed,
        }
    }

    fn consents(&self, note: &Note, concern: &Concern) -> bool {
        if let Experiments::OnEveryEdit(named) = self.probing.experiments
            && !named.is_empty()
        {
            // Nobody is asked about an edit that will not be offered.
            if !note.rule.is_among(named) {
                return false;
            }
            // To name the rule is consent to this much.
            if concern.risk == Risk::Retarget {
                return true;
            }
        }
        let hint = note.hint.trim_end_matches(['.', '?']);
        let change = (self.mask)(&format!("{hint}. That {}", concern.action));
        self.probing
            .observer
            .consents(&self.case.entry, concern.risk, &change)
    }

    /// Finds the last variable that is needed by halving, and repeats among those before it until the ones found
    /// are enough. If the launches run out, the smallest set that was seen to work is the answer.
    pub async fn search(
        &mut self,
        search: &Search,
        attempt: &Attempt<'_>,
    ) -> Option<(Note, Arc<Observation>)> {
        let WithVariables::Works(mut best_seen) = self.try_variables(&search.names).await else {
            return None;
        };
        let mut best_names = search.names.clone();
        let mut needed: Vec<String> = Vec::new();
        let mut rest: &[String] = &search.names;
        'search: while !rest.is_empty() {
            // Together with `needed`, so many names from the start of `rest` are too few, and so many are enough.
            let mut too_few = 0;
            let mut enough = rest.len();
            while enough - too_few > 1 {
                let middle = (too_few + enough) / 2;
                let names = [&rest[..middle], &needed].concat();
                match self.try_variables(&names).await {
                    WithVariables::Works(seen) => {
                        enough = middle;
                        best_names = names;
                        best_seen = seen;
                    }
                    WithVariables::Fails => too_few = middle,
                    WithVariables::NotTried => break 'search,
                }
            }
            needed.insert(0, rest[enough - 1].clone());
            rest = &rest[..enough - 1];
            if let WithVariables::Works(seen) = self.try_variables(&needed).await {
                best_names = needed;
                best_seen = seen;
                break;
            }
        }
        Some(((search.conclude)(attempt, &best_names), best_seen))
    }

    async fn try_variables(&mut self, names: &[String]) -> WithVariables {
        let entry = &self.case.entry;
        let Some(launch) = entry.launch() else {
            return WithVariables::NotTried;
        };
        let values = names
            .iter()
            .filter_map(|name| Some((name, entry.host().env.get(name)?)));
        let launch = launch.with_process(|process| process.env.extend(values));
        let Ok(clearance) = self.gate.clear_launch(&launch, |_| false) else {
            return WithVariables::NotTried;
        };
        debug!("experiment with the variables {}", names.join(", "));
        match self.run(&clearance).await {
            Some(seen) if self.succeeded(entry, &seen) => WithVariables::Works(seen),
            Some(_) => WithVariables::Fails,
            None => WithVariables::NotTried,
        }
    }

    /// Starts the server as its entry has it, in the same kind of folder as the last experiment.
    pub async fn control(&self) -> Control {
        let entry = &self.case.entry;
        let Some(launch) = entry.launch() else {
            return Control::Fails;
        };
        debug!("control: the same launch without the change");
        match self.start(launch, self.was_set_apart).await {
            Some(seen) if !self.succeeded(entry, &seen) => Control::Fails,
            Some(_) if !self.was_set_apart => Control::Works,
            _ => Control::Inconclusive,
        }
    }

    /// `None` if the budget is spent.
    async fn run(&mut self, clearance: &Clearance) -> Option<Arc<Observation>> {
        let launch = clearance.launch();
        self.was_set_apart = clearance.needs_empty_folder();
        if let Some(seen) = self.already_seen(launch) {
            return Some(Arc::clone(seen));
        }
        let time_limit = TIME_LIMIT.min(self.probing.cap.saturating_mul(3));
        let deadline = *self.deadline.get_or_insert(Instant::now() + time_limit);
        if self.launches_left == 0 || Instant::now() >= deadline {
            return None;
        }
        self.launches_left -= 1;
        let seen = Arc::new(self.start(launch, self.was_set_apart).await?);
        self.tried.push((launch.clone(), Arc::clone(&seen)));
        Some(seen)
    }

    fn already_seen(&self, launch: &Launch) -> Option<&Arc<Observation>> {
        let cap = self.probing.cap;
        if let Some(first) = self.case.entry.launch()
            && let Some(seen) = &self.case.seen
            && capped(first, cap) == capped(launch, cap)
        {
            return Some(seen);
        }
        let (_, seen) = self.tried.iter().find(|(tried, _)| tried == launch)?;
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
        let mut shortened = capped(launch, self.probing.cap);
        let Some(first) = self.case.entry.launch() else {
            return shortened;
        };
        match self.first_failure() {
            // Only a change that raises the limit gets the full wait after a silence.
            Some(Failure::Silent(_)) if launch.client.start_limit <= first.client.start_limit => {
                shortened.client.cap_waits(PATIENCE);
            }
            // A server that quits on `server/discover` would be started twice for each experiment.
            Some(Failure::Exited(_))
                if matches!(launch.client.discovery, Discovery::First(_))
                    && first.client.restarts_after_discovery =>
            {
                shortened.client.discovery = Discovery::AfterRefusal;
            }
            _ => {}
        }
        shortened
    }

    fn succeeded(&self, entry: &Entry, seen: &Observation) -> bool {
        let attempt = Attempt::new(&LocalMachine, entry, seen, &[]);
        let Some(failure) = &seen.failure else {
            return of_session(&attempt)
                .iter()
                .all(|note| note.weight != Weight::Cause);
        };
        // Getting as far as a sign-in counts for a server that did not before.
        let was_unauthorized = self.first_failure().is_some_and(Failure::is_unauthorized);
        failure.is_unauthorized() && !attempt.sends_credential() && !was_unauthorized
    }

    fn first_failure(&self) -> Option<&Failure> {
        self.case.seen.as_ref()?.failure.as_ref()
    }
}

fn is_refused_by_agent(entry: &Entry) -> bool {
    let notes = of_entry(&LocalMachine, entry);
    notes
        .iter()
        .any(|note| matches!(note.weight, Weight::Cause | Weight::CauseForFile))
}

/// Equal for two launches that end in the same way.
fn symptom(seen: &Observation) -> impl PartialEq {
    let kind_of_failure = seen.failure.as_ref().map(discriminant);
    let http_status = match &seen.failure {
        Some(Failure::Status(status)) => Some(status.code),
        _ => None,
    };
    // Numbers are left out, since times and process ids differ on every start.
    let error = ServerError::of(seen).map(|error| error.to_string().replace(char::is_numeric, ""));
    (seen.stage, kind_of_failure, http_status, error)
}
