//! The checks that are wanted, under way, or waiting to be tried again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use jiff::Timestamp;
use mcptend_checkup::{Case, Checkup, ToolNews, Verdict};
use mcptend_model::name_key;
use tokio::task::{AbortHandle, Id, JoinSet};
use tokio::time::Instant;

use crate::job::{self, Done};
use crate::record::{Checked, Checks, Next, Sighting};

/// Time for the network to come back.
const BEFORE_CONFIRMING: Duration = Duration::from_secs(20);

/// Entries go by the keys of their cases.
pub(crate) struct Jobs {
    cap: Duration,
    tasks: JoinSet<Done>,
    running: HashMap<Id, Job>,
    pub wanted: BTreeSet<String>,
    pub retries: BTreeMap<String, Retry>,
    pub news: ToolNews,
}

pub(crate) struct Retry {
    pub at: Instant,
    /// It is the rest of a check that has not ended, so it is made even where checks are only made on request.
    pub confirms: bool,
}

impl Retry {
    fn confirming() -> Self {
        Self {
            at: Instant::now() + BEFORE_CONFIRMING,
            confirms: true,
        }
    }

    fn after(pause: Duration) -> Self {
        Self {
            at: Instant::now() + pause,
            confirms: false,
        }
    }

    /// `has_rounds` unless checks are only made on request.
    fn is_made(&self, has_rounds: bool) -> bool {
        self.confirms || has_rounds
    }
}

struct Job {
    handle: AbortHandle,
    entries: Symptoms,
}

/// The entries of a job, each with the symptom that is being looked into. In the first step there is none yet.
type Symptoms = BTreeMap<String, Option<String>>;

impl Jobs {
    pub fn new(cap: Duration) -> Self {
        Self {
            cap,
            tasks: JoinSet::new(),
            running: HashMap::new(),
            wanted: BTreeSet::new(),
            retries: BTreeMap::new(),
            news: ToolNews::default(),
        }
    }

    pub fn next_retry(&self, has_rounds: bool) -> Option<Instant> {
        self.retries
            .values()
            .filter(|retry| retry.is_made(has_rounds))
            .map(|retry| retry.at)
            .min()
    }

    pub fn want_due_retries(&mut self, has_rounds: bool) {
        let due = self.retries.extract_if(.., |_, retry| {
            retry.is_made(has_rounds) && retry.at <= Instant::now()
        });
        self.wanted.extend(due.map(|(key, _)| key));
    }

    /// The entries whose check has been asked for and has not ended.
    pub fn checking(&self) -> BTreeSet<&String> {
        let confirming = self
            .retries
            .iter()
            .filter(|(_, retry)| retry.confirms)
            .map(|(key, _)| key);
        self.running
            .values()
            .flat_map(|job| job.entries.keys())
            .chain(&self.wanted)
            .chain(confirming)
            .collect()
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_empty()
            && self.wanted.is_empty()
            && self.retries.values().all(|retry| !retry.confirms)
    }

    /// Ends the checks of entries that have changed or may no longer start. Those beside them are wanted again.
    pub fn keep_only(&mut self, is_current: impl Fn(&String) -> bool) {
        let is_outdated = |job: &Job| !job.entries.keys().all(&is_current);
        for (_, job) in self.running.extract_if(|_, job| is_outdated(job)) {
            job.handle.abort();
            self.wanted.extend(job.entries.into_keys());
        }
        self.wanted.retain(&is_current);
        self.retries.retain(|key, _| is_current(key));
    }

    /// Starts the wanted checks. One of an entry that is being checked already waits for that to end.
    pub fn start(&mut self, checkup: &Checkup, checks: &Checks) {
        let keys: Vec<String> = checkup.cases.iter().map(Case::key).collect();
        let running: BTreeSet<&String> = self
            .running
            .values()
            .flat_map(|job| job.entries.keys())
            .collect();
        let mut due = Vec::new();
        let mut others = Vec::new();
        for (index, key) in keys.iter().enumerate() {
            if !running.contains(key) && self.wanted.remove(key) {
                due.push(index);
            } else {
                others.push((key, &checkup.cases[index]));
            }
        }
        if due.is_empty() {
            return;
        }

        // Experiments borrow from the agents in which the server works, so those cases go along.
        let mut working = working_by_name(others, checks);
        for group in checkup.independent(&due) {
            let mut cases: Vec<Case> = group
                .iter()
                .map(|&index| checkup.cases[index].clone())
                .collect();
            for &index in &group {
                let name = name_key(&checkup.cases[index].entry.name);
                cases.extend(working.remove(&name).unwrap_or_default());
            }
            let entries = group
                .iter()
                .map(|&index| (keys[index].clone(), None))
                .collect();
            self.spawn(entries, job::sight(checkup.with_cases(cases), self.cap));
        }
    }

    fn spawn(&mut self, entries: Symptoms, work: impl Future<Output = Done> + 'static) {
        for key in entries.keys() {
            self.retries.remove(key);
        }
        let handle = self.tasks.spawn_local(work);
        self.running.insert(handle.id(), Job { handle, entries });
    }

    /// Waits for a step of any check to end, and puts what it found into the records.
    pub async fn finish_one(&mut self, checks: &mut Checks) {
        let (id, done) = match self.tasks.join_next_with_id().await {
            Some(Ok(joined)) => joined,
            Some(Err(error)) => (error.id(), Done::Spoilt),
            None => std::future::pending().await,
        };
        // A job that was aborted is no longer listed.
        let Some(mut job) = self.running.remove(&id) else {
            return;
        };
        match done {
            Done::Spoilt => {
                for key in job.entries.into_keys() {
                    self.retries.insert(key, Retry::confirming());
                }
            }
            Done::Sighted(checkup, sightings, news) => {
                self.news.add(news);
                self.follow_up(*checkup, sightings, checks);
            }
            Done::Explained(results, news) => {
                self.news.add(news);
                for (key, checked) in results {
                    let symptom = job.entries.remove(&key).flatten();
                    checks.record_mut(&key).explain(symptom, checked);
                }
            }
        }
    }

    /// Records each sighting, and arranges the retries and the experiments that they call for.
    fn follow_up(
        &mut self,
        mut checkup: Checkup,
        sightings: Vec<(String, Sighting)>,
        checks: &mut Checks,
    ) {
        let mut unexplained = Symptoms::new();
        let mut settled = HashMap::new();
        for (key, sighting) in sightings {
            let symptom = sighting.symptom.clone();
            let state = sighting.checked.outcome.state;
            let is_offline = sighting.unreached.is_some() && mcptend_process::is_offline();
            let is_network_down = is_offline || checks.is_outage(Timestamp::now());
            match checks.record_mut(&key).take(sighting, is_network_down) {
                Next::Experiment => {
                    unexplained.insert(key, symptom);
                    continue;
                }
                Next::Confirm => {
                    self.retries.insert(key.clone(), Retry::confirming());
                }
                Next::Retry(pause) => {
                    self.retries.insert(key.clone(), Retry::after(pause));
                }
                Next::Rest => {}
            }
            settled.insert(key, state);
        }
        if unexplained.is_empty() {
            return;
        }

        // The second step leaves alone every case that has a verdict.
        for case in &mut checkup.cases {
            if case.verdict.is_none()
                && let Some(&state) = settled.get(&case.key())
            {
                case.verdict = Some(Verdict::new(state, "", ""));
            }
        }
        self.spawn(unexplained, job::explain(checkup, self.cap));
    }
}

/// Those of the cases that worked when they were last checked, by the key of their server's name.
fn working_by_name(cases: Vec<(&String, &Case)>, checks: &Checks) -> HashMap<String, Vec<Case>> {
    let mut working: HashMap<String, Vec<Case>> = HashMap::new();
    for (key, case) in cases {
        // It may not start, so no earlier result counts.
        if case.verdict.is_some() {
            continue;
        }
        let result = checks
            .records
            .get(key)
            .and_then(|record| record.result.as_ref());
        let case = Case {
            verdict: result.map(Checked::verdict),
            ..case.clone()
        };
        if case.works() {
            working
                .entry(name_key(&case.entry.name))
                .or_default()
                .push(case);
        }
    }
    working
}
