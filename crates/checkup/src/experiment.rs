//! Starts a server again with one thing changed. Every limit on what an experiment may do is kept here, so that no
//! rule can break one.

use std::mem::discriminant;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcptend_config::{Disk, Entry};
use mcptend_diagnose::{Attempt, Change, Note, Search, Weight, of_entry, of_session, telling_line};
use mcptend_launch::{Discovery, Launch};
use mcptend_probe::{Failure, Load, Observation, probe};
use mcptend_redact::could_be_secret;
use url::Url;

use crate::schedule::capped;
use crate::{Case, Experiments, Noted, Probing, Trial};

/// One more launch then checks a cure against chance.
const MOST_LAUNCHES: usize = 11;
/// How long a change may take to help a server that never answered.
const PATIENCE: Duration = Duration::from_secs(10);
/// No experiment begins after this.
const TIME_LIMIT: Duration = Duration::from_secs(90);

pub(crate) struct Lab<'a> {
    pub probing: Probing<'a>,
    case: &'a Case,
    disk: &'a Disk,
    load: &'a Load,
    launches_left: usize,
    deadline: Option<Instant>,
    tried: Vec<(Launch, Arc<Observation>)>,
}

impl<'a> Lab<'a> {
    pub fn new(case: &'a Case, disk: &'a Disk, load: &'a Load, probing: Probing<'a>) -> Self {
        let launches_left = if probing.experiments == Experiments::None {
            0
        } else {
            MOST_LAUNCHES
        };
        Self {
            probing,
            case,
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

    pub async fn try_change(
        &mut self,
        note: &Note,
        attempt: Option<&Attempt<'_>>,
    ) -> (Trial, Option<Arc<Observation>>) {
        let original = &self.case.entry;
        let edited = match &note.change {
            Some(Change::Edit(edits)) if self.launches_left > 0 => original
                .after(edits, self.disk)
                .filter(|entry| entry.hold.is_none()),
            _ => None,
        };
        let (entry, launch) = match (&note.change, &edited) {
            (Some(Change::Launch(launch)), _) => (original, Some(&**launch)),
            (_, Some(edited)) => (edited, edited.launch()),
            _ => return (Trial::Untried, None),
        };
        let is_refused = of_entry(entry)
            .iter()
            .any(|note| matches!(note.weight, Weight::Cause | Weight::CauseForFile));
        let Some(launch) = launch.filter(|_| !is_refused) else {
            return (Trial::Changed, None);
        };
        let variables = withheld_secrets(original, launch);
        let are_named = variables.iter().all(|name| {
            original.node.to_json().to_string().contains(name)
                || attempt.is_some_and(|attempt| attempt.mentions(name))
        });
        if !variables.is_empty()
            && !self
                .probing
                .observer
                .consents(original, &variables, are_named)
        {
            return (
                Trial::NeedsConsent {
                    variables,
                    are_named,
                },
                None,
            );
        }
        let Some(seen) = self.run(launch).await else {
            return (Trial::Untried, None);
        };
        let remarks = || of_session(&Attempt::new(entry, &seen, &[]));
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
        let launch = Some(
            entry
                .launch()?
                .with_process(|process| process.env.extend(values)),
        )
        .filter(|launch| withheld_secrets(entry, launch).is_empty())?;
        self.run(&launch)
            .await
            .map(|seen| self.succeeded(entry, &seen).then_some(seen))
    }

    pub async fn works_unchanged(&self) -> bool {
        let Some(launch) = self.case.entry.launch() else {
            return false;
        };
        self.succeeded(
            &self.case.entry,
            &probe(&self.shortened(launch), self.load).await,
        )
    }

    async fn run(&mut self, launch: &Launch) -> Option<Arc<Observation>> {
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
        self.launches_left = self.launches_left.checked_sub(1).filter(|_| {
            Instant::now() < deadline
                && first.is_none_or(|first| keeps_credentials_home(first, launch))
        })?;
        let seen = Arc::new(probe(&self.shortened(launch), self.load).await);
        self.tried.push((launch.clone(), Arc::clone(&seen)));
        Some(seen)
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
        let attempt = Attempt::new(entry, seen, &[]);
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

/// The user's secret-looking variables that `trial` gives the server and its agent does not.
fn withheld_secrets(entry: &Entry, trial: &Launch) -> Vec<String> {
    let is_handed = |launch: &Launch, name: &str, value: &str| {
        launch
            .process()
            .is_some_and(|process| process.env.get(name) == Some(value))
            || (value.len() >= 4 && launch.conveys(value))
    };
    let is_usual = |name, value| {
        entry
            .launch()
            .map_or(entry.environment.passed.has(name), |faithful| {
                is_handed(faithful, name, value)
            })
    };
    let variables = entry.environment.agent.iter().filter(|(name, value)| {
        could_be_secret(name, value) && is_handed(trial, name, value) && !is_usual(name, value)
    });
    variables.map(|(name, _)| name.to_owned()).collect()
}

/// Headers go to no other host or port than the one that they were written for.
fn keeps_credentials_home(first: &Launch, trial: &Launch) -> bool {
    let Some((first, trial)) = first.endpoint().zip(trial.endpoint()) else {
        return true;
    };
    let address = |url: &str| {
        Url::parse(url).ok().filter(Url::has_host).map(|url| {
            (
                url.host_str().map(str::to_owned),
                url.port_or_known_default(),
            )
        })
    };
    let has_headers = trial.headers.names().next().is_some() || trial.header_command.is_some();
    !has_headers
        || address(first.url.expose())
            .is_none_or(|first| Some(first) == address(trial.url.expose()))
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
