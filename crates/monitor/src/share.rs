//! Brings the status up to date with what `doctor` or `fix` has just seen.
//!
//! A running monitor has its own variables, and owns the status file, so it is asked to check again what looks
//! different now. With none running, the results go straight into the file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use mcptend_checkup::{Case, Checkup, POLICY_FILE};
use mcptend_config::Reading;
use mcptend_diagnose::Rule;
use mcptend_model::{Clean, Entry, Outcome, Server, State, Status, name_key};
use mcptend_probe::Failure;
use mcptend_status::is_monitored;
use mcptend_store::{Error, Store, Stored};
use tokio::time::timeout;

use crate::claim::lock;
use crate::outcomes::Outcomes;
use crate::publish::{Publisher, file_faults, from_home, in_order, save};
use crate::record::{Checked, Checks, Record};
use crate::requests::{answer, ask};

/// After this, the monitor's check goes on with nobody waiting for it.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// `checkups` are in the order in which they were made. The status is a side matter to them, so a failure is only
/// logged.
pub async fn share_results(checkups: &[Checkup]) {
    if let Some(first) = checkups.first()
        && let Err(error) = share(&first.request.store, checkups).await
    {
        tracing::debug!("the status is not updated: {error}");
    }
}

async fn share(store: &Store, checkups: &[Checkup]) -> Result<(), Error> {
    if !store.path(Status::FILE).exists() {
        return Ok(());
    }
    let own_lock = if is_monitored(store) {
        None
    } else {
        lock(store).await.ok()
    };
    let before: Status = store.load()?;
    let mut after = before.clone();
    let mut checks: Checks = store.load()?;
    for checkup in checkups {
        add_results(&mut after, &mut checks, checkup);
    }

    if own_lock.is_some() {
        return save(store, &checks, &after);
    }
    let mut last_request = None;
    for name in changed_servers(&before, &after) {
        last_request = Some(ask(store, Some(name))?);
    }
    if let Some(number) = last_request {
        let _ = timeout(LONGEST_WAIT, answer(store, number)).await;
    }
    Ok(())
}

/// Only files that the status knows count, since the monitor may run in another folder.
fn add_results(status: &mut Status, checks: &mut Checks, checkup: &Checkup) {
    let outcomes = Outcomes::of(checkup);
    let host = from_home(&checkup.request.host);
    let shown = |path: &Path| Clean::plain(&host.shorten(path));
    let known_files: BTreeSet<Clean> = status
        .agents
        .iter()
        .flat_map(|agent| agent.files.clone())
        .collect();

    let configs = checkup
        .files
        .iter()
        .map(|(reading, _)| shown(&reading.file.path));
    let mut read: BTreeSet<Clean> = configs.filter(|path| known_files.contains(path)).collect();
    let faults = file_faults(&outcomes, &host);
    let policies = checkup
        .disk
        .consulted()
        .into_iter()
        .filter(|path| path.ends_with(POLICY_FILE));
    read.extend(
        policies
            .map(|path| shown(&path))
            .filter(|path| faults.iter().all(|fault| fault.path != *path)),
    );
    status.files.retain(|fault| !read.contains(&fault.path));
    status.files.extend(
        faults
            .into_iter()
            .filter(|fault| read.contains(&fault.path)),
    );

    let mut publisher = Publisher {
        records: &mut BTreeMap::new(),
        checking: &BTreeSet::new(),
        usage: &[],
    };
    let mut present = Vec::new();
    for case in &checkup.cases {
        let fresh = publisher.entry(case, true, &outcomes, &host);
        present.push(fresh.clone());
        // Naming a file lets its servers start, which the monitor may not.
        let is_as_monitor_would =
            checkup.request.paths.is_empty() || is_started_by_monitor(status, &fresh);
        if has_result(case) && known_files.contains(&fresh.path) && is_as_monitor_would {
            let entry = slot(status, &fresh);
            *entry = updated(entry, fresh, checks.record_mut(&case.key()));
        }
    }

    let is_gone = |entry: &Entry| {
        let is_its_file = |(reading, _): &(Reading, _)| {
            *reading.label == *entry.label && shown(&reading.file.path) == entry.path
        };
        // A user's file may hold servers for projects that were not looked at.
        let was_looked_for = entry.project.is_none() || checkup.request.paths.is_empty();
        !present.iter().any(|other| is_same(other, entry))
            && was_looked_for
            && checkup.files.iter().any(is_its_file)
    };
    for server in &mut status.servers {
        server.entries.retain(|entry| !is_gone(entry));
    }
    status.servers = in_order(
        status
            .servers
            .drain(..)
            .filter(|server| !server.entries.is_empty()),
    );
}

/// A `fresh` entry with what only the monitor knows of the `old` one. Its result also goes into the `record`.
fn updated(old: &Entry, fresh: Entry, record: &mut Record) -> Entry {
    let now = Timestamp::now();
    let starts = fresh.outcome.state != State::NotChecked;
    if starts {
        let checked = Checked {
            at: now,
            line: fresh.line,
            outcome: of_entry_alone(&fresh.outcome),
        };
        record.explain(None, checked);
        record.note_state(fresh.outcome.state, now);
    }
    Entry {
        starts,
        paused: old.paused && !starts,
        checked: starts.then_some(now),
        history: record.history.clone(),
        comes_and_goes: record.comes_and_goes(now),
        calls: old.calls,
        incidents: old.incidents.clone(),
        failures: old.failures.clone(),
        ..fresh
    }
}

/// What a record keeps. The rest is worked out anew for each status, and would otherwise outlive its cause.
fn of_entry_alone(outcome: &Outcome) -> Outcome {
    let mut kept = outcome.clone();
    kept.findings.retain(|finding| {
        !Rule::named(finding.code.as_str()).is_some_and(Rule::looks_beyond_its_entry)
    });
    kept
}

fn is_started_by_monitor(status: &Status, fresh: &Entry) -> bool {
    status
        .entries()
        .any(|old| is_same(old, fresh) && old.starts)
}

/// A wait that ran out says little, since the user may have cut it short with `--timeout`.
fn has_result(case: &Case) -> bool {
    let failure = case.seen.as_ref().and_then(|seen| seen.failure.as_ref());
    case.verdict.is_some() && !matches!(failure, Some(Failure::Silent(_)))
}

/// The entry's place in the status, which is made if need be.
pub(crate) fn slot<'a>(status: &'a mut Status, fresh: &Entry) -> &'a mut Entry {
    let index = index_of(status, &fresh.name).unwrap_or_else(|| {
        status.servers.push(Server {
            name: fresh.name.clone(),
            ..Server::default()
        });
        status.servers.len() - 1
    });
    let entries = &mut status.servers[index].entries;
    let index = entries
        .iter()
        .position(|entry| is_same(entry, fresh))
        .unwrap_or_else(|| {
            entries.push(fresh.clone());
            entries.len() - 1
        });
    &mut entries[index]
}

/// The index of the server that has this name, in any spelling.
pub(crate) fn index_of(status: &Status, name: &str) -> Option<usize> {
    let key = name_key(name);
    let mut servers = status.servers.iter();
    servers.position(|server| name_key(&server.name) == key)
}

/// What tells an entry from all others: its agent, its file, its name and its project.
pub(crate) type Identity<'a> = (&'a str, &'a str, &'a str, Option<&'a str>);

pub(crate) fn identity(entry: &Entry) -> Identity<'_> {
    (
        &entry.label,
        &entry.path,
        &entry.name,
        entry.project.as_deref(),
    )
}

fn is_same(one: &Entry, other: &Entry) -> bool {
    identity(one) == identity(other)
}

/// The names of the servers with an entry whose health is not as it was.
fn changed_servers<'a>(before: &Status, after: &'a Status) -> BTreeSet<&'a str> {
    let is_as_before = |entry: &Entry| {
        let old = before.entries().find(|old| is_same(old, entry));
        old.is_some_and(|old| old.health() == entry.health())
    };
    let changed = after.entries().filter(|entry| !is_as_before(entry));
    changed.map(|entry| &*entry.name).collect()
}
