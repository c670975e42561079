//! Takes back the last command: all of its files, or none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcptend_config::{Disk, Document};
use mcptend_redact::Secrets;
use mcptend_store::{Step, check_replaceable};

use crate::error::Error;
use crate::merge::merge;
use crate::session::Session;

impl Session<'_> {
    /// With `forgets`, it only drops the last command's backup, so that earlier ones can be reached.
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
        let action = if forgets { "Forgetting" } else { "Taking back" };
        self.say(&format!("{action} `mcptend {}`:", backup.command));
        for Reversion { current, restored } in &files {
            let restored = current.with_text(restored.clone().unwrap_or_default());
            self.show_diff(current, &restored, Secrets::default());
        }

        for Reversion { current, .. } in &files {
            if current.exists() {
                check_replaceable(&current.path)
                    .map_err(|refusal| nothing_undone(&current.path, &refusal.to_string()))?;
            }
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
            let path = &file.current.path;
            let Err(refusal) = store.replace(path, file.current_text(), file.restored.as_deref())
            else {
                continue;
            };
            let stuck = self.roll_back(&files[..index]);
            if stuck.is_empty() {
                return Err(nothing_undone(path, &refusal.to_string()));
            }
            let reason = format!(
                "{refusal}. Only {} was taken back; run `mcptend undo` again for the rest",
                stuck.join(" and ")
            );
            return Err(Error::NotWritten(path.clone(), reason));
        }
        Ok(())
    }

    /// Gives reverted files the text that they had before. Returns the paths of those that could not be written.
    fn roll_back(&self, files: &[Reversion]) -> Vec<String> {
        let store = &self.request.store;
        let mut stuck = Vec::new();
        for file in files {
            let path = &file.current.path;
            let written = store.replace(path, file.restored.as_deref(), file.current_text());
            if written.is_err() {
                stuck.push(path.display().to_string());
            }
        }
        stuck
    }
}

fn nothing_undone(path: &Path, reason: &str) -> Error {
    Error::NotWritten(path.into(), format!("{reason}. No file was taken back"))
}

/// One file as it is, and its text without the command's steps.
struct Reversion {
    current: Arc<Document>,
    /// `None` for a file that the steps created.
    restored: Option<String>,
}

impl Reversion {
    /// A file in which no step has been taken back yet.
    fn new(current: Arc<Document>) -> Self {
        let restored = current.exists().then(|| current.text.to_string());
        Self { current, restored }
    }

    fn current_text(&self) -> Option<&str> {
        self.current.exists().then_some(&self.current.text)
    }

    fn take_back(&mut self, step: &Step) -> Result<(), Error> {
        let is_as_written = self.restored.as_ref() == Some(&step.after);
        // A step that a kill kept from being written needs no undoing.
        let was_never_written = self.restored == step.before;
        if is_as_written || was_never_written {
            self.restored = step.before.clone();
            return Ok(());
        }
        let Some(merged) = self.merge_reverse_of(step) else {
            let reason = "what mcptend wrote there has been changed since; `mcptend undo --forget` skips this backup";
            return Err(Error::NotWritten(step.path.clone(), reason.into()));
        };
        self.restored = Some(merged.text.to_string());
        Ok(())
    }

    /// Takes a step back in a file that has changed since, and keeps those later changes.
    fn merge_reverse_of(&self, step: &Step) -> Option<Document> {
        let parse = |text: &str| self.current.with_text(text.into());
        let theirs = parse(self.restored.as_ref()?);
        let base = parse(&step.after);
        let ours = parse(step.before.as_deref().unwrap_or_default());
        merge(&base, &ours, &theirs)
    }
}

/// The files that change when the steps are taken back, last step first. Nothing is written yet.
fn reverted(steps: &[Step]) -> Result<Vec<Reversion>, Error> {
    let disk = Disk::default();
    // By real path, since two agents may link to one file.
    let mut files: BTreeMap<PathBuf, Reversion> = BTreeMap::new();
    for step in steps.iter().rev() {
        let path = &step.path;
        let real_path = path.canonicalize().unwrap_or_else(|_| path.clone());
        let file = files
            .entry(real_path)
            .or_insert_with(|| Reversion::new(disk.read(path)));
        file.take_back(step)?;
    }
    let changed = files
        .into_values()
        .filter(|file| file.current_text() != file.restored.as_deref());
    Ok(changed.collect())
}
