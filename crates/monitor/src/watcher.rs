//! Tells when any of a set of paths changes, whether or not it exists yet.
//!
//! Editors and agents save by renaming a new file over the old one, so folders are watched rather than files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use mcptend_config::wildcard;
use notify::{Config, ErrorKind, Event, EventKindMask, RecursiveMode, Watcher as _};
use tokio::sync::Notify;

/// Windows tells of changes only through an open handle, which would keep the user from renaming any folder above.
#[cfg(windows)]
pub(crate) type SystemWatcher = notify::PollWatcher;
#[cfg(not(windows))]
pub(crate) type SystemWatcher = notify::RecommendedWatcher;
const POLLING: Duration = Duration::from_secs(2);

/// A path with its [`identity`].
type Folder = (PathBuf, Option<u64>);

pub struct Watcher {
    inner: notify::Result<SystemWatcher>,
    patterns: Arc<RwLock<BTreeSet<PathBuf>>>,
    folders: BTreeSet<Folder>,
    pub changes: Arc<Notify>,
}

impl Default for Watcher {
    fn default() -> Self {
        let patterns: Arc<RwLock<BTreeSet<PathBuf>>> = Arc::default();
        let changes = Arc::new(Notify::new());
        let wanted = Arc::clone(&patterns);
        let sender = Arc::clone(&changes);
        let on_event = move |event: notify::Result<Event>| {
            let wanted = wanted.read().unwrap_or_else(PoisonError::into_inner);
            let matters = |path: &PathBuf| wanted.iter().any(|pattern| leads_to(path, pattern));
            if event.is_ok_and(|event| event.need_rescan() || event.paths.iter().any(matters)) {
                sender.notify_one();
            }
        };
        Self {
            inner: system_watcher(on_event),
            patterns,
            folders: BTreeSet::new(),
            changes,
        }
    }
}

impl Watcher {
    /// A pattern may have a `*` in any of its names.
    pub fn follow(&mut self, mut patterns: BTreeSet<PathBuf>, home: &Path) -> Result<(), String> {
        let inner = self.inner.as_mut().map_err(|error| error.to_string())?;
        let targets: Vec<PathBuf> = patterns
            .iter()
            .flat_map(|path| behind_links(path))
            .collect();
        patterns.extend(targets);
        let folders = folders_to_watch(&patterns, home);
        *self
            .patterns
            .write()
            .unwrap_or_else(PoisonError::into_inner) = patterns;

        for (gone, _) in self.folders.difference(&folders) {
            // It fails for a folder that was deleted, whose watch is gone anyway.
            let _ = inner.unwatch(gone);
        }
        // Something may have changed between the reading and now, where nothing was watching.
        if !folders.is_subset(&self.folders) {
            self.changes.notify_one();
        }
        self.folders = folders;
        watch_all(inner, &self.folders)
    }
}

pub(crate) fn system_watcher(on_event: impl notify::EventHandler) -> notify::Result<SystemWatcher> {
    let config = Config::default()
        .with_event_kinds(EventKindMask::CORE)
        .with_poll_interval(POLLING);
    SystemWatcher::new(on_event, config)
}

fn folders_to_watch(patterns: &BTreeSet<PathBuf>, home: &Path) -> BTreeSet<Folder> {
    let mut folders = BTreeSet::new();
    for nearest in patterns.iter().flat_map(|pattern| folders_for(pattern)) {
        // On macOS a watch on a folder hears of every write below it, so the root is left out.
        if cfg!(target_os = "macos") && nearest.parent().is_none() {
            continue;
        }
        // Any folder on the way may be swapped for another. Those above the home folder are too busy to watch.
        let on_the_way = nearest
            .ancestors()
            .filter(|folder| folder.starts_with(home));
        folders.extend(on_the_way.map(Path::to_owned));
        folders.insert(nearest);
    }
    let identified = folders.into_iter().map(|folder| {
        let identity = identity(&folder);
        (folder, identity)
    });
    identified.collect()
}

/// Only the system's limit on watches is an error: a folder that cannot be watched has just gone, or is not ours.
fn watch_all(watcher: &mut SystemWatcher, folders: &BTreeSet<Folder>) -> Result<(), String> {
    // A folder that was deleted and made again has lost its watch, so the watcher itself is asked.
    let watched = watcher.watched_paths().unwrap_or_default();
    let watched: BTreeSet<&Path> = watched.iter().map(|folder| folder.path.as_path()).collect();
    let mut result = Ok(());
    for (folder, _) in folders {
        if !watched.contains(folder.as_path())
            && let Err(error) = watcher.watch(folder, RecursiveMode::NonRecursive)
            && matches!(error.kind, ErrorKind::MaxFilesWatch)
        {
            result = Err(error.to_string());
        }
    }
    result
}

/// A file behind a link changes in another folder, where it may not even exist just now.
fn behind_links(path: &Path) -> impl Iterator<Item = PathBuf> {
    link_target(path).into_iter().chain(path.canonicalize())
}

fn link_target(link: &Path) -> Option<PathBuf> {
    let target = link.parent()?.join(fs::read_link(link).ok()?);
    let folder = target.parent()?.canonicalize().ok()?;
    Some(folder.join(target.file_name()?))
}

/// Tells a folder from another that has taken its name.
fn identity(_folder: &Path) -> Option<u64> {
    #[cfg(unix)]
    return fs::metadata(_folder)
        .ok()
        .map(|found| std::os::unix::fs::MetadataExt::ino(&found));
    #[cfg(not(unix))]
    None
}

/// Whether `path` is one that the pattern names, or a folder on the way there.
fn leads_to(path: &Path, pattern: &Path) -> bool {
    let mut wanted = pattern.iter();
    path.iter().all(|name| {
        wanted.next().is_some_and(|part| {
            wildcard(&part.to_string_lossy(), &name.to_string_lossy()).is_some()
        })
    })
}

/// The folders in which the next thing on the way to a pattern would appear.
fn folders_for(pattern: &Path) -> Vec<PathBuf> {
    let is_wild = |path: &Path| path.to_string_lossy().contains('*');
    let mut nearest = pattern
        .ancestors()
        .skip(1)
        .filter(|folder| !is_wild(folder));
    let Some(folder) = nearest.find(|folder| folder.is_dir()) else {
        return Vec::new();
    };
    let mut rest = pattern.strip_prefix(folder).unwrap_or(pattern).iter();
    let mut folders = vec![folder.to_owned()];
    if rest.next().is_some_and(|next| is_wild(next.as_ref())) && rest.as_path() != Path::new("") {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if leads_to(&path, pattern) && path.is_dir() && !is_wild(&path) {
                folders.extend(folders_for(&path.join(rest.as_path())));
            }
        }
    }
    folders
}

#[test]
fn the_nearest_folders_are_watched_and_only_what_is_on_the_way_matters() {
    let root = tempfile::tempdir().unwrap();
    let path = |rest: &str| root.path().join(rest);
    fs::create_dir_all(path("plugins/one")).unwrap();
    assert_eq!(folders_for(&path("new/deep/mcp.json")), [root.path()]);
    assert_eq!(
        folders_for(&path("plugins/*/*/mcp.json")),
        [path("plugins"), path("plugins/one")]
    );
    let matters = [
        "plugins/two",
        "plugins/two/mcp.json",
        "plugins/two/log",
        "other",
    ];
    assert_eq!(
        matters.map(|rest| leads_to(&path(rest), &path("plugins/*/mcp.json"))),
        [true, true, false, false]
    );
}
