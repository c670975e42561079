//! Brings a stopped monitor's status up to date after a command that changes configs, marks or trust.
//!
//! The monitor may have run in another folder and with other variables. So the status is not made anew. It is made
//! here both as before the command and as after it, and only what differs between the two goes into the file.
//! Nothing is started: a changed entry is not checked, or broken if its config shows that.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use mcptend_checkup::{Checkup, Error, Request};
use mcptend_config::Disk;
use mcptend_model::{Agent, Clean, Entry, Server, Status};
use mcptend_status::is_monitored;
use mcptend_store::Stored;

use crate::claim::lock;
use crate::publish::{Publisher, in_order, save};
use crate::record::Checks;
use crate::records::with_records;
use crate::set_up::SetUp;
use crate::settings;
use crate::share::{Identity, identity, index_of, slot};

/// Runs the `command`, and shares what it has changed. A running monitor sees that by itself. The status is a side
/// matter to the command, so a failure is only logged.
pub async fn sharing_changes<T>(request: Request, command: impl Future<Output = T>) -> T {
    let store = &request.store;
    if !store.path(Status::FILE).exists() || is_monitored(store) {
        return command.await;
    }
    let before = read(request).await;
    let result = command.await;
    if let Err(error) = async { share(before?).await }.await {
        tracing::debug!("the status is not updated: {error}");
    }
    result
}

/// Reads what the monitor would.
async fn read(mut request: Request) -> Result<Checkup, Error> {
    let settings = settings::load(&request.host).unwrap_or_default();
    request.host = settings::with_projects(&settings, request.host);
    let disk = Disk::default();
    Checkup::prepare(with_records(request, &disk), disk).await
}

async fn share(before: Checkup) -> Result<(), Error> {
    let after = Checkup::prepare(before.request.clone(), Disk::default()).await?;
    let store = &before.request.store.clone();
    let Ok(_lock) = lock(store).await else {
        // A monitor has started meanwhile.
        return Ok(());
    };
    let mut checks: Checks = store.load()?;
    let mut set_ups: HashMap<String, SetUp> = before
        .cases
        .iter()
        .map(|case| (case.key(), SetUp::of(case, &before)))
        .collect();
    let old = status_of(before, &mut checks);

    for case in &after.cases {
        let set_up = SetUp::of(case, &after);
        let former = set_ups.remove(&case.key()).unwrap_or_default();
        if former != set_up {
            let record = checks.record_mut(&case.key());
            record.set_up = former;
            record.adopt(set_up, Timestamp::now());
        }
    }
    let new = status_of(after, &mut checks);

    if old != new {
        let mut status: Status = store.load()?;
        carry_over(&old, &new, &mut status);
        save(store, &checks, &status)?;
    }
    Ok(())
}

fn status_of(checkup: Checkup, checks: &mut Checks) -> Status {
    let mut publisher = Publisher {
        records: &mut checks.records,
        checking: &BTreeSet::new(),
        usage: &[],
    };
    publisher.status(checkup)
}

/// Makes in `status` the changes that lead from `old` to `new`.
fn carry_over(old: &Status, new: &Status, status: &mut Status) {
    // The monitor does not watch every project that a command is run in.
    let files = status.agents.iter().flat_map(|agent| &agent.files);
    let watched: BTreeSet<Clean> = files.cloned().collect();
    carry_over_entries(old, new, &watched, status);
    carry_over_marks(old, new, status);
    carry_over_faults(old, new, &watched, status);
    let has_entries = |server: &Server| !server.entries.is_empty();
    status.servers = in_order(status.servers.drain(..).filter(has_entries));
}

fn carry_over_entries(old: &Status, new: &Status, watched: &BTreeSet<Clean>, status: &mut Status) {
    let mut unmatched: HashMap<Identity<'_>, &Entry> = old
        .entries()
        .map(|entry| (identity(entry), entry))
        .collect();
    for entry in new.entries() {
        let has_changed = unmatched.remove(&identity(entry)) != Some(entry);
        if has_changed && (entry.project.is_none() || watched.contains(&entry.path)) {
            let stored = slot(status, entry);
            *stored = Entry {
                calls: stored.calls,
                ..entry.clone()
            };
            add_file(entry, status);
        }
    }
    for server in &mut status.servers {
        server
            .entries
            .retain(|entry| !unmatched.contains_key(&identity(entry)));
    }
}

fn carry_over_marks(old: &Status, new: &Status, status: &mut Status) {
    let marks = |server: &Server| (server.pinned, server.hidden, server.intended);
    for server in &new.servers {
        if old.server(&server.name).map(marks) != Some(marks(server))
            && let Some(index) = index_of(status, &server.name)
        {
            let stored = &mut status.servers[index];
            (stored.pinned, stored.hidden, stored.intended) = marks(server);
        }
    }
}

fn carry_over_faults(old: &Status, new: &Status, watched: &BTreeSet<Clean>, status: &mut Status) {
    for path in watched {
        let faults_in = |status: &Status| {
            let faults = status.files.iter().filter(|fault| fault.path == *path);
            Vec::from_iter(faults.cloned())
        };
        if faults_in(old) != faults_in(new) {
            status.files.retain(|fault| fault.path != *path);
            status.files.extend(faults_in(new));
        }
    }
}

/// Lists the entry's file under its agent, either of which may be new.
fn add_file(entry: &Entry, status: &mut Status) {
    match status
        .agents
        .iter_mut()
        .find(|agent| agent.name == entry.label)
    {
        Some(agent) if agent.files.contains(&entry.path) => {}
        Some(agent) => agent.files.push(entry.path.clone()),
        None => {
            status.agents.push(Agent {
                id: entry.agent.clone(),
                name: entry.label.clone(),
                files: vec![entry.path.clone()],
            });
        }
    }
}
