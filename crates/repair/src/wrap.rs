//! `wrap` and `unwrap`: put `mcptend run` into a server's entries, and take it out.

use std::sync::Arc;

use mcptend_checkup::Checkup;
use mcptend_config::{Document, Edit, Entry, Hold};
use mcptend_diagnose::{LocalMachine, is_shared, unwrap_edits, wrap_edits};

use crate::error::Error;
use crate::session::Session;

/// What to do to each entry of a server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrap {
    /// `shared_too` allows it in a project's file.
    On {
        shared_too: bool,
    },
    Off,
}

impl Session<'_> {
    /// Returns whether the server works, or was not checked, wherever it was changed.
    pub async fn wrap(&mut self, name: &str, wrap: Wrap) -> Result<bool, Error> {
        let checkup = Checkup::examine(self.request.clone(), self.disk())?;
        let cases = checkup.cases_named(name)?;
        let mut entries: Vec<&Entry> = cases.iter().map(|case| &case.entry).collect();
        // What cannot be wrapped by its nature is a refusal only where nothing else has the name.
        if entries.iter().any(|entry| is_own_process(entry)) {
            entries.retain(|entry| is_own_process(entry));
        }

        let mut all_work = true;
        let mut refusals = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            if entries[..index]
                .iter()
                .any(|earlier| is_same_text(earlier, entry))
            {
                continue;
            }
            match self.wrap_entry(entry, wrap, &checkup).await {
                Ok(works) => all_work &= works,
                Err(error @ (Error::NotWritten(..) | Error::Impossible(_))) => {
                    refusals.push(error.to_string())
                }
                Err(error) => return Err(error),
            }
        }
        self.finish();
        if !refusals.is_empty() {
            return Err(Error::Impossible(refusals.join("; ")));
        }
        Ok(all_work)
    }

    /// Returns false if the changed entry was tried and is broken.
    async fn wrap_entry(
        &mut self,
        entry: &Entry,
        wrap: Wrap,
        checkup: &Checkup,
    ) -> Result<bool, Error> {
        let Entry { name, label, .. } = entry;
        let (verb, state) = match wrap {
            Wrap::On { .. } => ("Wrapping", "already"),
            Wrap::Off => ("Unwrapping", "not"),
        };
        let edits = edits_for(entry, wrap)
            .map_err(|reason| Error::Impossible(format!("{name} in {label} {reason}")))?;
        if edits.is_empty() {
            self.say(&format!("{name} is {state} wrapped in {label}."));
            return Ok(true);
        }

        let (before, after) = self.draft(&entry.file, &edits)?;
        self.say(&format!("{verb} {name} in {label}:"));
        self.show_diff(&before, &after, checkup.secrets());
        let works = self.try_edited(entry, &after).await?;
        // The way out of the wrapper is always open.
        if !works && wrap != Wrap::Off {
            self.say("  left out, since it does not start that way");
        } else if self.offer(&before, after, entry.agent)? {
            self.carry_trust(entry, &edits, &checkup.disk)?;
        }
        Ok(works)
    }

    /// Starts an entry from a file that is not written yet, if it may start. Returns false if it is broken.
    pub(crate) async fn try_edited(
        &self,
        entry: &Entry,
        after: &Arc<Document>,
    ) -> Result<bool, Error> {
        if entry.hold.is_some() {
            self.say("  not tried, since mcptend does not start this entry");
            return Ok(true);
        }
        self.try_copy(entry.agent, &entry.name, after).await
    }
}

fn edits_for(entry: &Entry, wrap: Wrap) -> Result<Vec<Edit>, String> {
    let Wrap::On { shared_too } = wrap else {
        return unwrap_edits(entry);
    };
    let edits = wrap_edits(&LocalMachine, entry, &[])?;
    if !edits.is_empty() && is_shared(entry) && !shared_too {
        let path = entry.host().shorten(&entry.file.path);
        return Err(format!(
            "is in {path}, which others may use without mcptend; --project wraps it all the same"
        ));
    }
    Ok(edits)
}

/// Whether its agent starts it from a file of its own.
fn is_own_process(entry: &Entry) -> bool {
    entry.process().is_some() && is_in_own_file(entry)
}

pub(crate) fn is_in_own_file(entry: &Entry) -> bool {
    entry.is_editable()
        && !entry.layer.borrowed
        && !entry.was_found_by_scan()
        && entry.hold != Some(Hold::Misplaced)
}

/// Two agents may both count a file as their own.
pub(crate) fn is_same_text(one: &Entry, other: &Entry) -> bool {
    one.file.path == other.file.path && one.place.keys == other.place.keys
}
