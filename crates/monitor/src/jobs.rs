//! The checks that are wanted, under way, or waiting to be tried again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use jiff::Timestamp;
use mcptend_checkup::{Case, Checkup, ToolNews, Verdict};
use mcptend_config::name_key;
use mcptend_status::State;
use tokio::task::{AbortHandle, Id, JoinSet};
use tokio::time::Instant;

use crate::job::{self, Done};
use crate::publish::verdict_of;
use crate::record::{Checks, Next};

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

    fn is_made(&self, has_rounds: bool) -> bool {
        self.confirms || has_rounds
    }
}

struct Job {
    handle: AbortHandle,
    /// Its entries, each with the symptom that is being looked into.
    entries: BTreeMap<String, Option<String>>,
}

impl Jobs {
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
        for (_, job) in self
            .running
            .extract_if(|_, job| !job.entries.keys().all(&is_current))
        {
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
        let (due, others): (Vec<usize>, Vec<usize>) = (0..keys.len()).partition(|&index| {
            !running.contains(&keys[index]) && self.wanted.remove(&keys[index])
        });
        // Experiments borrow from the agents in which the server works.
        let mut working: HashMap<String, Vec<Case>> = HashMap::new();
        for index in others
            .into_iter()
            .filter(|&index| !due.is_empty() && checkup.cases[index].verdict.is_none())
        {
            let result = checks
                .records
                .get(&keys[index])
                .and_then(|record| record.result.as_ref());
            let case = Case {
                verdict: result.map(|result| verdict_of(&result.outcome)),
                ..checkup.cases[index].clone()
            };
            working
                .entry(name_key(&case.entry.name))
                .or_default()
                .extend(case.works().then_some(case));
        }
        for group in checkup.independent(&due) {
            let own = group.iter().map(|&index| checkup.cases[index].clone());
            let namesakes = own
                .clone()
                .filter_map(|case| working.remove(&name_key(&case.entry.name)))
                .flatten();
            let entries = group
                .iter()
                .map(|&index| (keys[index].clone(), None))
                .collect();
            self.spawn(
                entries,
                job::sight(checkup.with_cases(own.chain(namesakes).collect()), self.cap),
            );
        }
    }

    fn spawn(
        &mut self,
        entries: BTreeMap<String, Option<String>>,
        work: impl Future<Output = Done> + 'static,
    ) {
        for key in entries.keys() {
            self.retries.remove(key);
        }
        let handle = self.tasks.spawn_local(work);
        self.running.insert(handle.id(), Job { handle, entries });
    }

    /// Waits for a step of any check to end, and puts what it found into the records.
    pub async fn finish_one(&mut self, checks: &mut Checks) {
        let (id, done) = match self.tasks.join_next_with_id().await {
            Some(joined) => joined.unwrap_or_else(|error| (error.id(), Done::Spoilt)),
            None => std::future::pending().await,
        };
        let Some(Job { mut entries, .. }) = self.running.remove(&id) else {
            return;
        };
        match done {
            Done::Spoilt => self
                .retries
                .extend(entries.into_keys().map(|key| (key, Retry::confirming()))),
            Done::Explained(results, news) => {
                self.news.add(news);
                for (key, checked) in results {
                    let symptom = entries.remove(&key).flatten();
                    checks
                        .records
                        .entry(key)
                        .or_default()
                        .explain(symptom, checked);
                }
            }
            Done::Sighted(mut checkup, sightings, news) => {
                self.news.add(news);
                let (mut unexplained, mut settled) = (BTreeMap::new(), HashMap::new());
                for (key, sighting) in sightings {
                    let (symptom, state) =
                        (sighting.symptom.clone(), sighting.checked.outcome.state);
                    let is_offline = sighting.unreached.is_some() && mcptend_probe::is_offline();
                    let is_outage = checks.is_outage(Timestamp::now());
                    match checks
                        .records
                        .entry(key.clone())
                        .or_default()
                        .take(sighting, is_offline, is_outage)
                    {
                        Next::Experiment => {
                            unexplained.insert(key.clone(), symptom);
                        }
                        Next::Confirm => {
                            self.retries.insert(key.clone(), Retry::confirming());
                        }
                        Next::Retry(pause) => {
                            let at = Instant::now() + pause;
                            self.retries.insert(
                                key.clone(),
                                Retry {
                                    at,
                                    confirms: false,
                                },
                            );
                        }
                        Next::Rest => {}
                    }
                    settled.extend((!unexplained.contains_key(&key)).then_some((key, state)));
                }
                for case in &mut checkup.cases {
                    let settled = settled
                        .get(&case.key())
                        .map(|&state: &State| Verdict::new(state, "", ""));
                    case.verdict = case.verdict.take().or(settled);
                }
                if !unexplained.is_empty() {
                    self.spawn(unexplained, job::explain(*checkup, self.cap));
                }
            }
        }
    }
}
