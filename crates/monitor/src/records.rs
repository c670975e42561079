//! Reads the agents' records where the settings allow it, and tells when an agent has written to them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use mcptend_checkup::Request;
use mcptend_config::{Disk, Entry, Host, Inventory, Permits};
use mcptend_model::Settings;
use mcptend_records::{Records, Source, WRAPPER_FILES};
use mcptend_store::Store;
use notify::{Event, RecursiveMode, Watcher as _};
use tokio::sync::Notify;

use crate::settings;
use crate::watcher::{SystemWatcher, system_watcher};

/// The request, with what the agents have recorded. One that names paths is about those files alone.
pub fn with_records(request: Request, disk: &Disk) -> Request {
    let settings = match settings::load(&request.host) {
        Ok(settings) if settings.usage && request.paths.is_empty() => settings,
        _ => return request,
    };
    let Request { host, store, .. } = &request;
    let inventory = every_entry(host, &settings, disk);
    let entries: Vec<&Entry> = inventory.entries().collect();
    let records = match Records::read(host, store, &entries) {
        Ok((records, _)) => records,
        Err(error) => Records::failed(store, &error),
    };
    Request {
        records: Arc::new(records),
        ..request
    }
}

/// Records are masked by the secrets of every agent and project, whichever a command is about.
pub fn every_entry(host: &Host, settings: &Settings, disk: &Disk) -> Inventory {
    let everywhere = Arc::new(settings::with_projects(settings, host.clone()));
    Inventory::discover(&everywhere, Permits::default(), &[], disk)
}

/// Tells when a history, a log or the wrapper's file has been written to.
pub struct RecordWatcher {
    inner: notify::Result<SystemWatcher>,
    sources: Arc<RwLock<Vec<Source>>>,
    store: Store,
    pub changes: Arc<Notify>,
}

impl RecordWatcher {
    pub fn new(store: &Store) -> Self {
        let sources: Arc<RwLock<Vec<Source>>> = Arc::default();
        let changes = Arc::new(Notify::new());
        let followed = Arc::clone(&sources);
        let sender = Arc::clone(&changes);
        let of_wrapper = WRAPPER_FILES.map(|file| store.path(file));
        let on_event = move |event: notify::Result<Event>| {
            let Ok(event) = event else { return };
            let sources = followed.read().unwrap_or_else(PoisonError::into_inner);
            let is_record = |path: &PathBuf| {
                of_wrapper.contains(path) || sources.iter().any(|source| source.holds(path))
            };
            // A new folder may be filled before it is watched.
            let is_new_folder = |path: &PathBuf| {
                event.kind.is_create()
                    && sources.iter().any(|source| path.starts_with(&source.path))
                    && path.is_dir()
            };
            let matters = |path: &PathBuf| is_record(path) || is_new_folder(path);
            if event.need_rescan() || event.paths.iter().any(matters) {
                sender.notify_one();
            }
        };
        Self {
            inner: system_watcher(on_event),
            sources,
            store: store.clone(),
            changes,
        }
    }

    /// Returns the paths of the sources that do not exist yet. What cannot be watched is still read at each round.
    pub fn follow(&mut self, sources: Vec<Source>) -> BTreeSet<PathBuf> {
        let (present, missing): (Vec<Source>, Vec<Source>) =
            sources.into_iter().partition(|source| source.path.exists());
        let mut wanted: Vec<(&Path, RecursiveMode)> =
            present.iter().filter_map(folder_of).collect();
        wanted.push((self.store.folder(), RecursiveMode::NonRecursive));
        if let Ok(watcher) = &mut self.inner {
            let watched = watcher.watched_paths().unwrap_or_default();
            for (folder, mode) in wanted {
                if !watched.iter().any(|known| known.path == folder) {
                    let _ = watcher.watch(folder, mode);
                }
            }
        }
        *self.sources.write().unwrap_or_else(PoisonError::into_inner) = present;
        missing.into_iter().map(|source| source.path).collect()
    }
}

fn folder_of(source: &Source) -> Option<(&Path, RecursiveMode)> {
    if source.is_database() {
        Some((source.path.parent()?, RecursiveMode::NonRecursive))
    } else {
        Some((&source.path, RecursiveMode::Recursive))
    }
}
