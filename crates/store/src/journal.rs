//! One backup for each command that changed files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::delta::Delta;
use crate::files::Refusal;
use crate::replace::{clear_drafts, replace_file};
use crate::store::{Error, Store, read_versioned, write};

/// Version 1 holds each step with its two whole texts, as [`Backup`] does. Version 2 is [`Packed`].
const VERSION: u32 = 2;

/// Backups hold secrets, so old ones are not kept.
const BACKUPS_KEPT: usize = 20;

/// All that one command wrote, so that it can be taken back.
#[derive(Deserialize)]
pub struct Backup {
    /// Where it is stored. `None` until it is first saved.
    #[serde(skip)]
    file: Option<PathBuf>,
    pub command: String,
    /// In the order in which they were written.
    pub steps: Vec<Step>,
}

/// One write of one file, with the whole text before and after it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Step {
    pub path: PathBuf,
    /// `None` where there was no file.
    pub before: Option<String>,
    pub after: String,
}

/// A backup that holds each file once, and then only what changed in it.
#[derive(Serialize, Deserialize)]
struct Packed {
    command: String,
    steps: Vec<PackedStep>,
}

#[derive(Serialize, Deserialize)]
struct PackedStep {
    path: PathBuf,
    /// From what the last step left at this path, or else from nothing.
    before: Option<Delta>,
    /// From `before`.
    after: Delta,
}

impl Packed {
    fn of(backup: &Backup) -> Self {
        let mut latest: HashMap<&Path, &str> = HashMap::new();
        let mut steps = Vec::new();
        for step in &backup.steps {
            let base = latest.insert(&step.path, &step.after).unwrap_or_default();
            let before = step.before.as_deref();
            steps.push(PackedStep {
                path: step.path.clone(),
                before: before.map(|before| Delta::between(base, before)),
                after: Delta::between(before.unwrap_or_default(), &step.after),
            });
        }
        Self {
            command: backup.command.clone(),
            steps,
        }
    }

    /// `None` if it is damaged.
    fn unpack(self) -> Option<Backup> {
        let mut backup = Backup::new(&self.command);
        for packed in self.steps {
            let latest = backup.steps.iter().rfind(|step| step.path == packed.path);
            let base = latest.map_or("", |step| &step.after);
            let before = match packed.before {
                Some(delta) => Some(delta.apply(base)?),
                None => None,
            };
            let after = packed.after.apply(before.as_deref().unwrap_or_default())?;
            backup.steps.push(Step {
                path: packed.path,
                before,
                after,
            });
        }
        Some(backup)
    }
}

impl Backup {
    pub fn new(command: &str) -> Self {
        Self {
            file: None,
            command: command.into(),
            steps: Vec::new(),
        }
    }
}

/// Reads a backup of either version.
fn parse_backup(version: u32, json: &[u8]) -> serde_json::Result<Backup> {
    if version == 1 {
        return serde_json::from_slice(json);
    }
    let packed: Packed = serde_json::from_slice(json)?;
    packed
        .unpack()
        .ok_or_else(|| serde::de::Error::custom("a step does not fit the one before it"))
}

/// A backup's file, such as `backups/7.json`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct BackupFile {
    /// A count rather than a time, so that a clock which is set back cannot change the order of backups.
    number: u64,
    path: PathBuf,
}

impl BackupFile {
    /// `None` for a file that is not named by a number.
    fn at(path: PathBuf) -> Option<Self> {
        let number = path.file_stem()?.to_str()?.parse().ok()?;
        Some(Self { number, path })
    }
}

impl Store {
    pub fn last_backup(&self) -> Result<Option<Backup>, Error> {
        let Some(last) = self.backups().pop() else {
            return Ok(None);
        };
        let backup = read_versioned(&last.path, VERSION, parse_backup)?;
        Ok(backup.map(|backup| Backup {
            file: Some(last.path),
            ..backup
        }))
    }

    /// A backup with no steps left is deleted.
    pub fn save_backup(&self, backup: &mut Backup) -> Result<(), Error> {
        let _lock = self.lock()?;
        let file = match backup.file.take() {
            Some(file) => file,
            None => self.next_backup_path(),
        };
        if backup.steps.is_empty() {
            return fs::remove_file(&file).map_err(|error| Error::Io(file, error));
        }
        write(&file, VERSION, &Packed::of(backup))?;
        backup.file = Some(file);
        self.remove_old_backups()
    }

    /// The backups in whose text any of these values stands, oldest first.
    pub fn backups_holding(&self, values: &[&str]) -> Vec<Backup> {
        let holds_one = |text: &String| values.iter().any(|value| text.contains(value));
        let mut holding = Vec::new();
        for file in self.backups() {
            let Ok(Some(mut backup)) = read_versioned(&file.path, VERSION, parse_backup) else {
                continue;
            };
            let mut steps = backup.steps.iter();
            if steps.any(|step| step.before.iter().chain([&step.after]).any(holds_one)) {
                backup.file = Some(file.path);
                holding.push(backup);
            }
        }
        holding
    }

    /// As [`replace_file`]. Under the lock no other command has a draft, so any that is found was left by a kill.
    pub fn replace(
        &self,
        path: &Path,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Result<(), Refusal> {
        let _lock = self.lock().map_err(io::Error::other)?;
        clear_drafts(path);
        replace_file(path, old, new)
    }

    /// Removes the drafts that a killed command left, since each holds a whole config with its secrets. The backup is
    /// written before a draft, so it names the files to look beside.
    pub fn clear_drafts(&self) {
        if let Ok(Some(backup)) = self.last_backup()
            && let Ok(_lock) = self.lock()
        {
            for step in &backup.steps {
                clear_drafts(&step.path);
            }
        }
    }

    fn next_backup_path(&self) -> PathBuf {
        let number = self.backups().last().map_or(1, |last| last.number + 1);
        self.folder().join(format!("backups/{number}.json"))
    }

    fn remove_old_backups(&self) -> Result<(), Error> {
        for old in self.backups().into_iter().rev().skip(BACKUPS_KEPT) {
            fs::remove_file(&old.path).map_err(|error| Error::Io(old.path, error))?;
        }
        Ok(())
    }

    /// Oldest first.
    fn backups(&self) -> Vec<BackupFile> {
        let Ok(entries) = fs::read_dir(self.folder().join("backups")) else {
            return Vec::new();
        };
        let mut backups: Vec<BackupFile> = entries
            .flatten()
            .filter_map(|entry| BackupFile::at(entry.path()))
            .collect();
        backups.sort();
        backups
    }
}

#[test]
fn old_backups_are_pruned_and_the_last_comes_first() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::at(folder.path().into());
    for number in 0..BACKUPS_KEPT + 5 {
        let mut backup = Backup::new(&number.to_string());
        backup.steps.push(Step {
            path: "file".into(),
            before: None,
            after: String::new(),
        });
        store.save_backup(&mut backup).unwrap();
    }
    assert_eq!(store.backups().len(), BACKUPS_KEPT);
    assert_eq!(store.last_backup().unwrap().unwrap().command, "24");
}

#[test]
fn a_backup_holds_a_file_once_however_often_it_is_edited() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::at(folder.path().into());
    let text = |edits: usize| format!("{}{}{0}", "x".repeat(50_000), "é".repeat(edits));
    let mut backup = Backup::new("fix");
    backup.steps.extend((0..10).map(|edits| Step {
        path: "file".into(),
        before: Some(text(edits)),
        after: text(edits + 1),
    }));
    store.save_backup(&mut backup).unwrap();
    assert!(store.backups()[0].path.metadata().unwrap().len() < 110_000);
    assert_eq!(store.last_backup().unwrap().unwrap().steps, backup.steps);
}

#[test]
fn version_2_opens_whole() {
    let store = Store::at(Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/2"));
    let steps = store.last_backup().unwrap().unwrap().steps;
    assert_eq!(steps[0].before.as_deref(), Some("{}"));
    assert_eq!(steps[0].after, "{ }");
}
