//! One backup for each command that changed files.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::delta::Delta;
use crate::replace::clear_drafts;
use crate::{Error, Refusal, Store, read_versioned, replace_file, write};

/// Version 1 holds each step with its two whole texts, as [`Backup`] does. Version 2 is [`Packed`].
const VERSION: u32 = 2;

/// Backups hold secrets, so old ones are not kept.
const BACKUPS_KEPT: usize = 20;

#[derive(Deserialize)]
pub struct Backup {
    #[serde(skip)]
    file: Option<PathBuf>,
    pub command: String,
    /// In the order in which they were written.
    pub steps: Vec<Step>,
}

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
        for Step {
            path,
            before,
            after,
        } in &backup.steps
        {
            let base = latest.insert(path, after).unwrap_or_default();
            steps.push(PackedStep {
                path: path.clone(),
                before: before.as_ref().map(|before| Delta::between(base, before)),
                after: Delta::between(before.as_deref().unwrap_or_default(), after),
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
        for PackedStep {
            path,
            before,
            after,
        } in self.steps
        {
            let latest = backup.steps.iter().rfind(|step| step.path == path);
            let base = latest.map_or("", |step| &step.after);
            let before = match before {
                Some(delta) => Some(delta.apply(base)?),
                None => None,
            };
            let after = after.apply(before.as_deref().unwrap_or_default())?;
            backup.steps.push(Step {
                path,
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

impl Store {
    pub fn last_backup(&self) -> Result<Option<Backup>, Error> {
        let Some((_, file)) = self.backups().pop() else {
            return Ok(None);
        };
        let backup = read_versioned(&file, VERSION, |version, json| {
            if version == 1 {
                return serde_json::from_slice(json);
            }
            let packed: Packed = serde_json::from_slice(json)?;
            packed
                .unpack()
                .ok_or_else(|| serde::de::Error::custom("a step does not fit the one before it"))
        })?;
        Ok(backup.map(|backup| Backup {
            file: Some(file),
            ..backup
        }))
    }

    /// A backup with no steps left is deleted.
    pub fn save_backup(&self, backup: &mut Backup) -> Result<(), Error> {
        let _lock = self.lock()?;
        // A count rather than a time, so that a clock which is set back cannot change their order.
        let next = self.backups().last().map_or(1, |(number, _)| number + 1);
        let file = backup
            .file
            .take()
            .unwrap_or_else(|| self.folder.join(format!("backups/{next}.json")));
        if backup.steps.is_empty() {
            return fs::remove_file(&file).map_err(|error| Error::Io(file, error));
        }
        write(&file, VERSION, &Packed::of(backup))?;
        backup.file = Some(file);
        self.backups()
            .iter()
            .rev()
            .skip(BACKUPS_KEPT)
            .try_for_each(|(_, old)| {
                fs::remove_file(old).map_err(|error| Error::Io(old.clone(), error))
            })
    }

    /// As [`replace_file`]. Under the lock no other command has a draft, so any that is found was left by a kill.
    pub fn replace(
        &self,
        path: &Path,
        old: Option<&str>,
        new: Option<&str>,
    ) -> Result<(), Refusal> {
        let _lock = self.lock().map_err(std::io::Error::other)?;
        clear_drafts(path);
        replace_file(path, old, new)
    }

    /// A draft holds a whole config with its secrets. The backup is written first, so it names the files.
    pub fn clear_drafts(&self) {
        if let Ok(Some(backup)) = self.last_backup()
            && let Ok(_lock) = self.lock()
        {
            for step in &backup.steps {
                clear_drafts(&step.path);
            }
        }
    }

    fn backups(&self) -> Vec<(u64, PathBuf)> {
        let files = fs::read_dir(self.folder.join("backups"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut backups: Vec<(u64, PathBuf)> = files
            .filter_map(|file| Some((file.file_stem()?.to_str()?.parse().ok()?, file)))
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
        let steps = vec![Step {
            path: "file".into(),
            before: None,
            after: String::new(),
        }];
        store
            .save_backup(&mut Backup {
                steps,
                ..Backup::new(&number.to_string())
            })
            .unwrap();
    }
    assert_eq!(
        (
            store.backups().len(),
            store.last_backup().unwrap().unwrap().command
        ),
        (BACKUPS_KEPT, "24".into())
    );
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
    assert!(store.backups()[0].1.metadata().unwrap().len() < 110_000);
    assert_eq!(store.last_backup().unwrap().unwrap().steps, backup.steps);
}

#[test]
fn version_2_opens_whole() {
    let store = Store::at(Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/2"));
    let steps = store.last_backup().unwrap().unwrap().steps;
    assert_eq!(
        (steps[0].before.as_deref(), &*steps[0].after),
        (Some("{}"), "{ }")
    );
}
