//! One backup for each command that changed files.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Error, Store, read, write};

/// Backups hold secrets, so old ones are not kept.
const BACKUPS_KEPT: usize = 20;

#[derive(Serialize, Deserialize)]
pub struct Backup {
    #[serde(skip)]
    file: Option<PathBuf>,
    pub command: String,
    /// In the order in which they were written.
    pub steps: Vec<Step>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub path: PathBuf,
    /// `None` where there was no file.
    pub before: Option<String>,
    pub after: String,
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
        Ok(read(&file)?.map(|backup| Backup {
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
        write(&file, backup)?;
        backup.file = Some(file);
        self.backups()
            .iter()
            .rev()
            .skip(BACKUPS_KEPT)
            .try_for_each(|(_, old)| {
                fs::remove_file(old).map_err(|error| Error::Io(old.clone(), error))
            })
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
