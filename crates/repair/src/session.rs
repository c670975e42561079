//! The steps that every change to a file goes through: draft it, show it, ask, back up and write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use mcptend_checkup::{Checkup, Experiments, Probing, Request};
use mcptend_config::{Disk, Document, Edit, Entry, Profile, Unreadable};
use mcptend_model::words::listed;
use mcptend_redact::{Clean, Secrets, outline};
use mcptend_report::text::diff_lines;
use mcptend_store::{Backup, Refusal, Step, Trust};

use crate::console::Console;
use crate::error::Error;
use crate::merge::merge;

/// How often a write is tried again on top of another program's.
const WRITE_ATTEMPTS: usize = 20;

/// One command's changes, which `undo` takes back together.
pub struct Session<'a> {
    pub(crate) request: Request,
    pub(crate) console: &'a dyn Console,
    /// The longest that a probe waits for a server.
    pub(crate) cap: Duration,
    pub(crate) is_dry_run: bool,
    backup: Backup,
    /// Each changed file as it is now, or would be.
    changed: BTreeMap<PathBuf, Arc<Document>>,
    /// The names of the agents whose files have changed.
    to_restart: BTreeSet<&'static str>,
}

impl<'a> Session<'a> {
    /// `command` is the name under which `undo` shows these changes.
    pub fn new(
        command: &str,
        request: Request,
        console: &'a dyn Console,
        cap: Duration,
        is_dry_run: bool,
    ) -> Self {
        if !is_dry_run {
            request.store.clear_drafts();
        }
        Self {
            request,
            console,
            cap,
            is_dry_run,
            backup: Backup::new(command),
            changed: BTreeMap::new(),
            to_restart: BTreeSet::new(),
        }
    }

    pub(crate) fn say(&self, line: &str) {
        self.console.say(Clean::plain(line));
    }

    /// The files as they are; in a dry run, as they would be.
    pub(crate) fn disk(&self) -> Disk {
        let mut disk = Disk::default();
        if self.is_dry_run {
            for file in self.changed.values() {
                disk = disk.with(Arc::clone(file));
            }
        }
        disk
    }

    /// Whether this command has changed the file, or would have.
    pub(crate) fn has_changed(&self, path: &Path) -> bool {
        self.changed.contains_key(path)
    }

    pub(crate) async fn diagnose(
        &self,
        request: Request,
        disk: Disk,
        experiments: Experiments<'_>,
    ) -> Result<Checkup, Error> {
        let probing = Probing {
            cap: self.cap,
            experiments,
            observer: self.console,
        };
        Ok(Checkup::diagnose(request, disk, probing).await?)
    }

    /// The file as it is now, and with the edits. A file that does not exist counts as empty.
    pub(crate) fn draft(
        &self,
        file: &Document,
        edits: &[Edit],
    ) -> Result<(Arc<Document>, Arc<Document>), Error> {
        let before = self.disk().read_as(&file.path, file.format);
        let after = apply_edits(file, edits, &before)
            .map_err(|reason| Error::NotWritten(file.path.clone(), reason))?;
        Ok((before, Arc::new(after)))
    }

    /// Shows the difference, with `secrets` and those of both files masked.
    pub(crate) fn show_diff(&self, before: &Document, after: &Document, mut secrets: Secrets) {
        before.collect_secrets(&mut secrets);
        after.collect_secrets(&mut secrets);
        let masker = secrets.masker();
        // The secrets of a file that does not parse are unknown, so only the outline of its lines is shown.
        let has_syntax_error = |file: &Document| matches!(file.tree, Err(Unreadable::Syntax(_)));
        let shows_outline = has_syntax_error(before) || has_syntax_error(after);
        let mask = |line: &str| {
            if shows_outline {
                outline(line)
            } else {
                masker.text(line)
            }
        };

        let path = Clean::plain(&self.request.host.shorten(&before.path));
        let lines = diff_lines(
            &before.veiled_beside(after),
            &after.veiled_beside(before),
            mask,
        );
        self.console.show_diff(path, lines);
    }

    /// Asks, and writes. Returns whether the change was made, or would be in a dry run.
    pub(crate) fn offer(
        &mut self,
        before: &Document,
        after: Arc<Document>,
        agent: &'static Profile,
    ) -> Result<bool, Error> {
        self.offer_then(before, after, agent, |_| Ok(()))
    }

    /// `prepare` runs between the user's yes and the write.
    pub(crate) fn offer_then(
        &mut self,
        before: &Document,
        after: Arc<Document>,
        agent: &'static Profile,
        prepare: impl FnOnce(&Self) -> Result<(), mcptend_store::Error>,
    ) -> Result<bool, Error> {
        if !self.is_dry_run {
            if !self.console.confirm("Make this change?") {
                return Ok(false);
            }
            prepare(self)?;
            self.write(before, &after)?;
        }
        if !agent.is_generic() {
            self.to_restart.insert(&agent.name);
        }
        self.changed.insert(after.path.clone(), after);
        Ok(true)
    }

    /// Shows the edits, and offers them.
    pub(crate) fn propose(
        &mut self,
        file: &Document,
        edits: &[Edit],
        agent: &'static Profile,
        secrets: Secrets,
    ) -> Result<bool, Error> {
        let (before, after) = self.draft(file, edits)?;
        self.show_diff(&before, &after, secrets);
        self.offer(&before, after, agent)
    }

    /// Agents rewrite their files while they run. If one has since the diff was made, the same change is made on
    /// top of its version.
    fn write(&mut self, before: &Document, after: &Document) -> Result<(), Error> {
        let path = &before.path;
        let mut step = Step {
            path: path.clone(),
            before: before.exists().then(|| before.text.to_string()),
            after: after.text.to_string(),
        };
        for _ in 0..WRITE_ATTEMPTS {
            let Some(refusal) = self.try_write(&step)? else {
                return Ok(());
            };
            let not_written = || Error::NotWritten(path.clone(), refusal.to_string());
            if !matches!(refusal, Refusal::Changed) {
                return Err(not_written());
            }
            let theirs = Disk::default().read_as(path, before.format);
            let merged = merge(before, after, &theirs).ok_or_else(not_written)?;
            step.before = Some(theirs.text.to_string());
            step.after = merged.text.to_string();
        }
        Err(Error::NotWritten(
            path.clone(),
            "another program keeps rewriting it".into(),
        ))
    }

    /// Backs up one step and writes it. If the write is refused, the step leaves the backup again.
    fn try_write(&mut self, step: &Step) -> Result<Option<Refusal>, Error> {
        let store = &self.request.store;
        // The backup comes first, so that no moment has a changed file without one.
        self.backup.steps.push(step.clone());
        store.save_backup(&mut self.backup)?;

        let written = store.replace(&step.path, step.before.as_deref(), Some(&step.after));
        if written.is_err() {
            self.backup.steps.pop();
            store.save_backup(&mut self.backup)?;
        }
        Ok(written.err())
    }

    /// Trust lapses when an entry changes, but not through a change that the user has just approved.
    pub(crate) fn carry_trust(
        &self,
        entry: &Entry,
        edits: &[Edit],
        disk: &Disk,
    ) -> Result<(), Error> {
        if self.is_dry_run {
            return Ok(());
        }
        let store = &self.request.store;
        let trusted = store.load::<Trust>()?.entries;
        if !trusted.contains(&entry.fingerprint()) {
            return Ok(());
        }
        if let Some(edited) = entry.after(edits, disk)
            && edited.is_same_as(entry)
        {
            store.update(|trust: &mut Trust| {
                trust.entries.insert(edited.fingerprint());
            })?;
        }
        Ok(())
    }

    /// A sentence on which agents to restart, with a space after it. It is empty if no agent needs a restart, and
    /// `None` if nothing has been changed.
    pub fn restart_advice(&self) -> Option<String> {
        if self.changed.is_empty() {
            return None;
        }
        if self.to_restart.is_empty() {
            return Some(String::new());
        }
        let agents = listed(self.to_restart.iter().copied());
        Some(format!("Restart {agents} to load the change. "))
    }

    /// Says the command's last line.
    pub(crate) fn finish(&self) {
        match self.restart_advice() {
            None => self.say("Nothing was changed."),
            Some(_) if self.is_dry_run => self.say("This was a dry run, so nothing was changed."),
            Some(restart) if self.console.offers_undo() => self.say(restart.trim_end()),
            Some(restart) => self.say(&format!("{restart}`mcptend undo` takes it back.")),
        }
    }
}

/// Makes in the `current` version of a file the edits that were made for it `as_read`. An error says why it cannot.
fn apply_edits(as_read: &Document, edits: &[Edit], current: &Document) -> Result<Document, String> {
    let edited = |file: &Document| file.edited(edits).map_err(|error| error.to_string());
    if matches!(current.tree, Err(Unreadable::Missing)) {
        return edited(&current.with_text(String::new()));
    }
    if current.text != as_read.text {
        // An edit of the text holds offsets, which fit no other version.
        if edits.iter().any(|edit| matches!(edit, Edit::Text(_))) {
            return Err("it has changed since it was read".into());
        }
        // The edits were made for the file as it was read, so they are made to that and then carried over.
        if as_read.root().is_some() {
            let ours = edited(as_read)?;
            return merge(as_read, &ours, current)
                .ok_or_else(|| "the same entry has changed since it was read".into());
        }
    }
    match current.tree {
        Ok(_) | Err(Unreadable::Syntax(_)) => edited(current),
        Err(_) => Err("it cannot be read".into()),
    }
}
