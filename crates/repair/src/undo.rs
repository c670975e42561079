use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use mcptend_config::{Disk, Document};
use mcptend_redact::Secrets;
use mcptend_store::{Step, replace_file};

use crate::merge::merge;
use crate::{Error, Session};

impl Session<'_> {
    /// Takes back the last command that is not yet undone: all of its files, or none. With `forgets`, it only drops
    /// that command's backup, so that earlier ones can be reached.
    pub fn undo(&self, forgets: bool) -> Result<(), Error> {
        let store = &self.request.store;
        let Some(mut backup) = store.last_backup()? else {
            self.say("There is nothing to undo.");
            return Ok(());
        };
        let files = if forgets {
            BTreeMap::new()
        } else {
            reverted(&backup.steps)?
        };
        self.say(&format!(
            "{} `mcptend {}`:",
            if forgets { "Forgetting" } else { "Taking back" },
            backup.command
        ));
        for (now, then) in files.values() {
            self.show_diff(
                now,
                &now.with_text(then.clone().unwrap_or_default()),
                Secrets::default(),
            );
        }
        if self.is_dry_run || !self.console.confirm("Go ahead?") {
            self.say("Nothing was changed.");
            return Ok(());
        }
        for (path, (now, then)) in &files {
            replace_file(path, now.exists().then_some(&*now.text), then.as_deref())
                .map_err(|refusal| Error::NotWritten(path.into(), refusal.to_string()))?;
        }
        backup.steps.clear();
        store.save_backup(&mut backup)?;
        self.say("Done.");
        Ok(())
    }
}

/// Each file as it is, and its text without the steps; `None` for a file that they created.
type Reverted = BTreeMap<PathBuf, (Arc<Document>, Option<String>)>;

fn reverted(steps: &[Step]) -> Result<Reverted, Error> {
    let (disk, mut files) = (Disk::default(), Reverted::new());
    for Step {
        path,
        before,
        after,
    } in steps.iter().rev()
    {
        let now = disk.read(path);
        let (_, text) = files
            .entry(path.clone())
            .or_insert_with(|| (Arc::clone(&now), now.exists().then(|| now.text.clone())));
        // A step that a kill kept from being written needs no undoing.
        if text.as_ref() == Some(after) || text == before {
            *text = before.clone();
            continue;
        }
        let version = |text: &str| now.with_text(text.into());
        let merged = text.as_ref().and_then(|current| {
            merge(
                &version(after),
                &version(before.as_deref().unwrap_or_default()),
                &version(current),
            )
        });
        let reason = "what mcptend wrote there has been changed since; `mcptend undo --forget` skips this backup";
        *text = Some(
            merged
                .ok_or_else(|| Error::NotWritten(path.clone(), reason.into()))?
                .text,
        );
    }
    files.retain(|_, (now, then)| now.exists().then_some(&now.text) != then.as_ref());
    Ok(files)
}
