//! Runs the first, faithful launches side by side, so that none spoils another's verdict.

use std::collections::HashMap;
use std::hash::Hash;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use mcptend_config::{Entry, name_key};
use mcptend_launch::Launch;
use mcptend_probe::{Failure, Load, Observation, probe};
use tokio::sync::Mutex;

use crate::Probing;
use crate::verdict::SLOW;

/// A server that hangs must not keep its twin in another agent waiting for a minute.
const LONGEST_TURN: Duration = Duration::from_secs(10);

/// Work with the same key takes turns.
pub(crate) struct Lanes<K>(HashMap<K, Mutex<()>>);

impl<K: Hash + Eq> Lanes<K> {
    pub fn new(keys: impl Iterator<Item = K>) -> Self {
        Self(keys.map(|key| (key, Mutex::new(()))).collect())
    }

    pub async fn take_turn<T>(&self, key: &K, work: impl Future<Output = T>) -> T {
        let (turn, mut work) = (self.0[key].lock().await, pin!(work));
        if let Ok(done) = tokio::time::timeout(LONGEST_TURN, &mut work).await {
            return done;
        }
        drop(turn);
        work.await
    }
}

struct Job<'a> {
    entry: &'a Entry,
    launch: &'a Launch,
}

impl Job<'_> {
    /// One command with the same settings would collide with itself on a port or a lock. URLs do not.
    fn lane(&self, index: usize) -> impl Hash + Eq + use<'_> {
        self.launch
            .process()
            .map(|process| {
                (
                    process.lookup().found(),
                    &process.args,
                    &self.entry.resolved.own_env,
                )
            })
            .ok_or(index)
    }

    fn may_collide_with(&self, other: &Self) -> bool {
        let processes = self.launch.process().zip(other.launch.process());
        processes.is_some_and(|(ours, theirs)| {
            (&ours.command, &ours.args) == (&theirs.command, &theirs.args)
                || name_key(&self.entry.name) == name_key(&other.entry.name)
        })
    }
}

pub(crate) fn capped(launch: &Launch, cap: Duration) -> Launch {
    launch.with_client(|client| client.cap_waits(cap))
}

/// One observation for each entry. Equal launches share one.
pub(crate) async fn probe_all(
    entries: &[(&Entry, &Launch)],
    probing: Probing<'_>,
) -> Vec<Arc<Observation>> {
    let (mut jobs, mut job_of_launch) = (Vec::new(), HashMap::new());
    let mut job_of = |&(entry, launch)| {
        *job_of_launch.entry(launch).or_insert_with(|| {
            jobs.push(Job { entry, launch });
            jobs.len() - 1
        })
    };
    let job_of_entry: Vec<usize> = entries.iter().map(&mut job_of).collect();
    probing.observer.planned(jobs.len());

    let (full, light) = (Load::full(), Load::light());
    let lanes = Lanes::new(jobs.iter().enumerate().map(|(index, job)| job.lane(index)));
    let first = join_all(jobs.iter().enumerate().map(async |(index, job)| {
        let timed = async {
            (
                Instant::now(),
                Box::pin(probe(&capped(job.launch, probing.cap), full)).await,
                Instant::now(),
            )
        };
        let outcome = lanes.take_turn(&job.lane(index), timed).await;
        probing.observer.finished_one();
        outcome
    }));
    let first = first.await;

    let was_disturbed = |index: usize| {
        let (start, seen, end) = &first[index];
        let overlapped = |other: usize| {
            other != index
                && first[other].0 < *end
                && *start < first[other].2
                && jobs[index].may_collide_with(&jobs[other])
        };
        match seen.failure {
            Some(Failure::Exited(_) | Failure::Refused(_)) => (0..jobs.len()).any(overlapped),
            Some(Failure::Silent(_)) => seen.crowded > seen.elapsed / 10,
            _ => seen.elapsed > SLOW && seen.crowded > seen.elapsed / 10,
        }
    };
    let disturbed: Vec<bool> = (0..jobs.len()).map(was_disturbed).collect();
    let alone = Lanes::new([()].into_iter());
    let settled = join_all(jobs.iter().zip(first).zip(disturbed).map(
        async |((job, (_, seen, _)), is_disturbed)| {
            Arc::new(if is_disturbed {
                alone
                    .take_turn(
                        &(),
                        Box::pin(probe(&capped(job.launch, probing.cap), light)),
                    )
                    .await
            } else {
                seen
            })
        },
    ));
    let settled = settled.await;
    job_of_entry
        .into_iter()
        .map(|job| Arc::clone(&settled[job]))
        .collect()
}
