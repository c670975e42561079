use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mcptend_checkup::{Checkup, Experiments, Probing, Request};
use mcptend_config::{Disk, Document, Edit, Entry, Literal, Profile, Span, Unreadable};
use mcptend_redact::{Clean, Secrets, outline};
use mcptend_report::text::diff_lines;
use mcptend_store::{Backup, Refusal, Step, Trust};

use crate::merge::merge;
use crate::{Console, Error};

/// How often a write is tried again on top of another program's.
const WRITE_ATTEMPTS: usize = 20;

/// One command's changes, which `undo` takes back together.
pub struct Session<'a> {
    pub(crate) request: Request,
    pub(crate) console: &'a dyn Console,
    pub(crate) cap: Duration,
    pub(crate) is_dry_run: bool,
    backup: Backup,
    /// Each changed file as it is now, or would be.
    changed: BTreeMap<PathBuf, Arc<Document>>,
    to_restart: BTreeSet<&'static str>,
}

impl<'a> Session<'a> {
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
        self.changed
            .values()
            .filter(|_| self.is_dry_run)
            .fold(Disk::default(), |disk, file| disk.with(Arc::clone(file)))
    }

    pub(crate) async fn diagnose(
        &self,
        request: Request,
        disk: Disk,
        experiments: Experiments<'_>,
    ) -> Result<Checkup, Error> {
        Ok(Checkup::diagnose(
            request,
            disk,
            Probing {
                cap: self.cap,
                experiments,
                observer: self.console,
            },
        )
        .await?)
    }

    /// The file as it is now, and with the edits. A file that does not exist counts as empty.
    pub(crate) fn draft(
        &self,
        file: &Document,
        edits: &[Edit],
    ) -> Result<(Arc<Document>, Arc<Document>), Error> {
        let before = self.disk().read_as(&file.path, file.format);
        let refuse = |reason: &str| Error::NotWritten(file.path.clone(), reason.into());
        let edited = match &before.tree {
            Err(Unreadable::Missing) => before.with_text(String::new()).edited(edits),
            _ if before.text != file.text
                && edits.iter().any(|edit| matches!(edit, Edit::Text(_))) =>
            {
                return Err(refuse("it has changed since it was read"));
            }
            // The edits were made for the file as it was read, so they are made to that and then carried over.
            _ if before.text != file.text && file.root().is_some() => {
                let ours = file
                    .edited(edits)
                    .map_err(|error| refuse(&error.to_string()))?;
                Ok(merge(file, &ours, &before)
                    .ok_or_else(|| refuse("the same entry has changed since it was read"))?)
            }
            Ok(_) | Err(Unreadable::Syntax(_)) => before.edited(edits),
            Err(_) => return Err(refuse("it cannot be read")),
        };
        Ok((
            before,
            Arc::new(edited.map_err(|error| refuse(&error.to_string()))?),
        ))
    }

    pub(crate) fn show_diff(&self, before: &Document, after: &Document, mut secrets: Secrets) {
        [before, after]
            .iter()
            .for_each(|file| file.collect_secrets(&mut secrets));
        let masker = secrets.masker();
        let is_understood = [before, after]
            .iter()
            .all(|file| !matches!(file.tree, Err(Unreadable::Syntax(_))));
        let path = Clean::plain(&self.request.host.shorten(&before.path));
        self.console.show_diff(
            path,
            diff_lines(&veiled(before, after), &veiled(after, before), |line| {
                if is_understood {
                    masker.text(line)
                } else {
                    outline(line)
                }
            }),
        );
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
        if !self.is_dry_run && !self.console.confirm("Make this change?") {
            return Ok(false);
        } else if !self.is_dry_run {
            prepare(self)?;
            self.write(before, &after)?;
        }
        self.to_restart
            .extend((!agent.is_generic()).then_some(agent.name.as_str()));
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
            // The backup comes first, so that no moment has a changed file without one.
            self.backup.steps.push(step.clone());
            self.request.store.save_backup(&mut self.backup)?;
            let Err(refusal) =
                self.request
                    .store
                    .replace(path, step.before.as_deref(), Some(&step.after))
            else {
                return Ok(());
            };
            self.backup.steps.pop();
            self.request.store.save_backup(&mut self.backup)?;
            let theirs = Disk::default().read_as(path, before.format);
            match merge(before, after, &theirs).filter(|_| matches!(refusal, Refusal::Changed)) {
                Some(merged) => {
                    step.before = Some(theirs.text.to_string());
                    step.after = merged.text.to_string();
                }
                None => return Err(Error::NotWritten(path.clone(), refusal.to_string())),
            }
        }
        Err(Error::NotWritten(
            path.clone(),
            "another program keeps rewriting it".into(),
        ))
    }

    /// Trust lapses when an entry changes, but not through a change that the user has just approved.
    pub(crate) fn carry_trust(
        &self,
        entry: &Entry,
        edits: &[Edit],
        disk: &Disk,
    ) -> Result<(), Error> {
        let store = &self.request.store;
        if !self.is_dry_run
            && store
                .load::<Trust>()?
                .entries
                .contains(&entry.fingerprint())
            && let Some(edited) = entry
                .after(edits, disk)
                .filter(|edited| edited.is_same_as(entry))
        {
            store.update(|trust: &mut Trust| trust.entries.extend([edited.fingerprint()]))?;
        }
        Ok(())
    }

    /// `None` if nothing has been changed.
    pub fn restart_advice(&self) -> Option<String> {
        let advice = match Vec::from_iter(self.to_restart.iter().copied()).split_last() {
            None => String::new(),
            Some((only, [])) => format!("Restart {only} to load the change. "),
            Some((last, others)) => format!(
                "Restart {} and {last} to load the change. ",
                others.join(", ")
            ),
        };
        (!self.changed.is_empty()).then_some(advice)
    }

    pub(crate) fn finish(&self) {
        let restart = self.restart_advice().unwrap_or_default();
        match (self.changed.is_empty(), self.is_dry_run) {
            (true, _) => self.say("Nothing was changed."),
            (false, true) => self.say("This was a dry run, so nothing was changed."),
            (false, false) => self.say(&format!("{restart}`mcptend undo` takes it back.")),
        }
    }
}

/// The text of `file`, in which a variable's value shows only if `other` gives that variable another.
fn veiled(file: &Document, other: &Document) -> String {
    let mut values: HashMap<&str, HashSet<&str>> = HashMap::new();
    for literal in other.literals() {
        values
            .entry(&literal.name)
            .or_default()
            .insert(other.source(literal.span));
    }
    let is_changed = |literal: &Literal| {
        file.literals().len() == other.literals().len()
            && values
                .get(&*literal.name)
                .is_some_and(|values| !values.contains(file.source(literal.span)))
    };
    file.veiled(Span::new(0, file.text.len()), is_changed)
}
