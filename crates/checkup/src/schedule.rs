//! Runs the first, faithful launches side by side, so that none spoils another's verdict.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use mcptend_config::Entry;
use mcptend_launch::{Launch, Variables};
use mcptend_model::name_key;
use mcptend_probe::{Failure, Load, Observation, probe};
use tokio::sync::Mutex;
use tracing::Instrument;

use crate::probing::{Probing, SLOW, capped, log_span};

/// A server that hangs must not keep its twin in another agent waiting for a minute.
const LONGEST_TURN: Duration = Duration::from_secs(10);

/// Work with the same key takes turns.
pub(crate) struct Lanes<K>(HashMap<K, Mutex<()>>);

impl<K: Hash + Eq> Lanes<K> {
    pub fn new(keys: impl IntoIterator<Item = K>) -> Self {
        Self(keys.into_iter().map(|key| (key, Mutex::new(()))).collect())
    }

    /// Work that outlasts its turn goes on, and lets the next begin beside it.
    pub async fn take_turn<T>(&self, key: &K, work: impl Future<Output = T>) -> T {
        let turn = self.0[key].lock().await;
        let mut work = pin!(work);
        if let Ok(done) = tokio::time::timeout(LONGEST_TURN, &mut work).await {
            return done;
        }
        drop(turn);
        work.await
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub entry: &'a Entry,
    pub launch: &'a Launch,
}

#[derive(PartialEq, Eq, Hash)]
enum Lane<'a> {
    /// One command with the same settings would collide with itself on a port or a lock.
    Command {
        program: Option<PathBuf>,
        args: &'a [String],
        env: &'a Variables,
    },
    /// A URL collides with nothing, so it gets the lane of its job's index.
    Own(usize),
}

/// A job's first probe, with when it ran.
struct Run<'a> {
    job: Job<'a>,
    start: Instant,
    end: Instant,
    seen: Observation,
}

/// One observation for each job. Equal launches share one.
pub(crate) async fn probe_all(jobs: Vec<Job<'_>>, probing: Probing<'_>) -> Vec<Arc<Observation>> {
    let mut distinct = Vec::new();
    let mut index_of_launch = HashMap::new();
    let mut indices = Vec::new();
    for job in jobs {
        let index = *index_of_launch.entry(job.launch).or_insert(distinct.len());
        if index == distinct.len() {
            distinct.push(job);
        }
        indices.push(index);
    }
    probing.observer.planned(distinct.len());

    let runs = run_side_by_side(&distinct, probing).await;
    let observations = repeat_disturbed(runs, probing.cap).await;
    indices
        .into_iter()
        .map(|index| Arc::clone(&observations[index]))
        .collect()
}

async fn run_side_by_side<'a>(jobs: &[Job<'a>], probing: Probing<'_>) -> Vec<Run<'a>> {
    let lanes = Lanes::new(jobs.iter().enumerate().map(|(index, job)| job.lane(index)));
    let run = async |(index, &job): (usize, &Job<'a>)| {
        let timed = async {
            let start = Instant::now();
            let seen = job.probe(probing.cap, Load::full()).await;
            let end = Instant::now();
            Run {
                job,
                start,
                end,
                seen,
            }
        };
        let run = lanes.take_turn(&job.lane(index), timed).await;
        probing.observer.finished_one();
        run
    };
    join_all(jobs.iter().enumerate().map(run)).await
}

/// Probes again, one after another, each server whose result may be our own doing.
async fn repeat_disturbed(runs: Vec<Run<'_>>, cap: Duration) -> Vec<Arc<Observation>> {
    let disturbed: Vec<bool> = runs.iter().map(|run| run.was_disturbed(&runs)).collect();
    let one_lane = Lanes::new([()]);
    let settle = async |(run, was_disturbed): (Run<'_>, bool)| {
        if !was_disturbed {
            return Arc::new(run.seen);
        }
        tracing::debug!(parent: log_span(run.job.entry), "other probes may have disturbed it, so it is probed again");
        Arc::new(
            one_lane
                .take_turn(&(), run.job.probe(cap, Load::light()))
                .await,
        )
    };
    join_all(runs.into_iter().zip(disturbed).map(settle)).await
}

impl<'a> Job<'a> {
    async fn probe(self, cap: Duration, load: &Load) -> Observation {
        let launch = capped(self.launch, cap);
        // Boxed, since a probe's future is large and every waiting job would hold room for one.
        Box::pin(probe(&launch, load))
            .instrument(log_span(self.entry))
            .await
    }

    fn lane(self, index: usize) -> Lane<'a> {
        match self.launch.process() {
            Some(process) => Lane::Command {
                program: process.lookup().found(),
                args: &process.args,
                env: &self.entry.resolved.own_env,
            },
            None => Lane::Own(index),
        }
    }

    fn may_collide_with(self, other: Self) -> bool {
        let (Some(ours), Some(theirs)) = (self.launch.process(), other.launch.process()) else {
            return false;
        };
        let is_same_command = ours.command == theirs.command && ours.args == theirs.args;
        is_same_command || name_key(&self.entry.name) == name_key(&other.entry.name)
    }
}

impl Run<'_> {
    fn was_disturbed(&self, all: &[Self]) -> bool {
        let was_crowded = self.seen.crowded > self.seen.elapsed / 10;
        match self.seen.failure {
            Some(Failure::Exited(_) | Failure::Refused(_)) => {
                all.iter().any(|other| self.may_have_met(other))
            }
            Some(Failure::Silent(_)) => was_crowded,
            _ => was_crowded && self.seen.elapsed > SLOW,
        }
    }

    fn may_have_met(&self, other: &Self) -> bool {
        let ran_together = other.start < self.end && self.start < other.end;
        !std::ptr::eq(self, other) && ran_together && self.job.may_collide_with(other.job)
    }
}
