//! Takes back the last command: all of its files, or none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcptend_config::{Disk, Document};
use mcptend_redact::Secrets;
use mcptend_store::{Step, check_replaceable};

use crate::merge::merge;
use crate::{Error, Session};

impl Session<'_> {
    /// With `forgets`, it only drops
    /// the last command's backup, so that earlier ones can be reached.
    pub fn undo(&self, forgets: bool) -> Result<(), Error> {
        let store = &self.request.store;
        let Some(mut backup) = store.last_backup()? else {
            self.say("There is nothing to undo.");
            return Ok(());
        };
        let files = if forgets {
            Vec::new()
        } else {
            reverted(&backup.steps)?
        };
        self.say(&format!(
            "{} `mcptend {}`:",
            if forgets { "Forgetting" } else { "Taking back" },
            backup.command
        ));
        for Reversion { now, then } in &files {
            self.show_diff(
                now,
                &now.with_text(then.clone().unwrap_or_default()),
                Secrets::default(),
            );
        }
        for Reversion { now, .. } in files.iter().filter(|file| file.now.exists()) {
            check_replaceable(&now.path)
                .map_err(|refusal| nothing_undone(&now.path, &refusal.to_string()))?;
        }
        if self.is_dry_run || !self.console.confirm("Go ahead?") {
            self.say("Nothing was changed.");
            return Ok(());
        }
        self.revert_all(&files)?;
        backup.steps.clear();
        store.save_backup(&mut backup)?;
        self.say("Done.");
        Ok(())
    }

    /// If one file cannot be written, those before it get their text back.
    fn revert_all(&self, files: &[Reversion]) -> Result<(), Error> {
        let store = &self.request.store;
        for (index, file) in files.iter().enumerate() {
            let Err(refusal) = store.replace(&file.now.path, file.text_now(), file.then.as_deref())
            else {
                continue;
            };
            let mut stuck = Vec::new();
            for done in &files[..index] {
                if store
                    .replace(&done.now.path, done.then.as_deref(), done.text_now())
                    .is_err()
                {
                    stuck.push(done.now.path.display().to_string());
                }
            }
            if stuck.is_empty() {
                return Err(nothing_undone(&file.now.path, &refusal.to_string()));
            }
            let reason = format!(
                "{refusal}. Only {} was taken back; run `mcptend undo` again for the rest",
                stuck.join(" and ")
            );
            return Err(Error::NotWritten(file.now.path.clone(), reason));
        }
        Ok(())
    }
}

fn nothing_undone(path: &Path, reason: &str) -> Error {
    Error::NotWritten(path.into(), format!("{reason}. No file was taken back"))
}

/// One file as it is, and its text without the command's steps.
struct Reversion {
    now: Arc<Document>,
    /// `None` for a file that the steps created.
    then: Option<String>,
}

impl Reversion {
    fn text_now(&self) -> Option<&str> {
        self.now.exists().then_some(&self.now.text)
    }

    fn take_back(&mut self, step: &Step) -> Result<(), Error> {
        // A step that a kill kept from being written needs no undoing.
        if self.then.as_ref() == Some(&step.after) || self.then == step.before {
            self.then = step.before.clone();
            return Ok(());
        }
        let version = |text: &str| self.now.with_text(text.into());
        let before = step.before.as_deref().unwrap_or_default();
        let merged = self
            .then
            .as_ref()
            .and_then(|current| merge(&version(&step.after), &version(before), &version(current)));
        let reason = "what mcptend wrote there has been changed since; `mcptend undo --forget` skips this backup";
        let merged = merged.ok_or_else(|| Error::NotWritten(step.path.clone(), reason.into()))?;
        self.then = Some(merged.text.to_string());
        Ok(())
    }
}

fn reverted(steps: &[Step]) -> Result<Vec<Reversion>, Error> {
    let disk = Disk::default();
    // By real path, since two agents may link to one file.
    let mut files: BTreeMap<PathBuf, Reversion> = BTreeMap::new();
    for step in steps.iter().rev() {
        let real_path = step
            .path
            .canonicalize()
            .unwrap_or_else(|_| step.path.clone());
        let file = files.entry(real_path).or_insert_with(|| {
            let now = disk.read(&step.path);
            let then = now.exists().then(|| now.text.to_string());
            Reversion { now, then }
        });
        file.take_back(step)?;
    }
    let changed = files
        .into_values()
        .filter(|file| file.text_now() != file.then.as_deref());
    Ok(changed.collect())
}
