//! `enable` and `disable`, each in the agent's own way.
//!
//! Where an agent has no switch, the entry is set aside: it moves from the agent's file to the store, and back.

use mcptend_checkup::Checkup;
use mcptend_config::{Disk, Edit, Entry, Hold, Key, Keys, Profile};
use mcptend_model::name_key;
use mcptend_store::{Aside, SetAside};

use crate::destination::addition;
use crate::error::Error;
use crate::session::Session;
use crate::switch_edits::{self, Change};

impl Session<'_> {
    /// Switches a server in every agent that has it. With `tool`, it switches that tool alone.
    pub fn switch(&mut self, name: &str, tool: Option<&str>, on: bool) -> Result<(), Error> {
        let checkup = Checkup::examine(self.request.clone(), Disk::default())?;
        let mut was_set_aside = false;
        if on && tool.is_none() {
            was_set_aside = self.bring_back(name, &checkup)?;
        }
        let cases = match checkup.cases_named(name) {
            Ok(cases) => cases,
            Err(_) if was_set_aside => Vec::new(),
            Err(unknown) => return Err(unknown.into()),
        };

        let mut refusals = Vec::new();
        for entry in cases.iter().map(|case| &case.entry) {
            if is_switchable(entry) && !self.switch_entry(entry, tool, on, &checkup)? {
                refusals.push(format!(
                    "{} has no file in which {} can be switched; use its own settings",
                    entry.label,
                    subject(entry, tool)
                ));
            }
        }
        self.finish();
        if !refusals.is_empty() {
            return Err(Error::Impossible(refusals.join("; ")));
        }
        Ok(())
    }

    /// Returns false if there is no way to switch this entry.
    fn switch_entry(
        &mut self,
        entry: &Entry,
        tool: Option<&str>,
        on: bool,
        checkup: &Checkup,
    ) -> Result<bool, Error> {
        let agent = &entry.label;
        let subject = subject(entry, tool);
        let state = if on { "on" } else { "off" };
        let is_on = match tool {
            Some(tool) => entry.spec.offers_tool(tool),
            None => entry.hold != Some(Hold::Off),
        };
        if is_on == on {
            self.say(&format!("{subject} is already {state} in {agent}."));
            return Ok(true);
        }

        let Some(changes) = changes(entry, tool, on, &self.disk()) else {
            let can_set_aside = tool.is_none() && !on && entry.is_editable();
            if can_set_aside {
                self.set_aside(entry, checkup)?;
            }
            return Ok(can_set_aside);
        };
        self.say(&format!("Switching {subject} {state} in {agent}:"));
        for Change { file, edits } in changes {
            let is_made = self.propose(&file, &edits, entry.agent, checkup.secrets())?;
            if is_made && file.path == entry.file.path {
                self.carry_trust(entry, &edits, &checkup.disk)?;
            }
        }
        Ok(true)
    }

    /// Offers to move an entry from its file to the store.
    fn set_aside(&mut self, entry: &Entry, checkup: &Checkup) -> Result<(), Error> {
        self.say(&format!(
            "{} has no switch in its file, so {} would be set aside. `mcptend enable` brings it back.",
            entry.agent.name, entry.name
        ));
        let aside = record_of(entry);
        let removal = Edit::Remove(entry.place.keys.clone());
        let (before, after) = self.draft(&entry.file, &[removal])?;
        self.show_diff(&before, &after, checkup.secrets());

        // The entry is kept before it is removed. The record outlives its return too, since that can be undone.
        let keep = |session: &Self| {
            session.request.store.update(|kept: &mut SetAside| {
                kept.entries.retain(|old| !is_same_place(old, &aside));
                kept.entries.push(aside);
            })
        };
        self.offer_then(&before, after, entry.agent, keep)?;
        Ok(())
    }

    /// Offers to put back each entry of this name that is set aside. Returns whether there was one.
    fn bring_back(&mut self, name: &str, checkup: &Checkup) -> Result<bool, Error> {
        let mut is_found = false;
        for aside in self.request.store.load::<SetAside>()?.entries {
            if name_key(&aside.name) != name_key(name) {
                continue;
            }
            let Some(agent) = Profile::named(&aside.agent) else {
                continue;
            };
            let is_wanted = self.request.agent.is_none_or(|wanted| wanted == agent);
            if !is_wanted || is_in_its_file(&aside, checkup) {
                continue;
            }

            let file = self.disk().read(&aside.path);
            let container: Keys = aside.container.iter().map(String::as_str).collect();
            let edit = addition(&file, &container, agent, &aside.name, aside.entry);
            self.say(&format!("Bringing {} back in {}:", aside.name, agent.name));
            self.propose(&file, &[edit], agent, checkup.secrets())?;
            is_found = true;
        }
        Ok(is_found)
    }
}

/// Whether the entry is one that its agent reads from a file of its own.
fn is_switchable(entry: &Entry) -> bool {
    !matches!(entry.hold, Some(Hold::Hidden(_) | Hold::Misplaced))
        && !entry.layer.borrowed
        && !entry.was_found_by_scan()
}

/// How messages name what is switched.
fn subject(entry: &Entry, tool: Option<&str>) -> String {
    match tool {
        Some(tool) => format!("{tool} of {}", entry.name),
        None => entry.name.clone(),
    }
}

fn changes(entry: &Entry, tool: Option<&str>, on: bool, disk: &Disk) -> Option<Vec<Change>> {
    match tool {
        Some(tool) => Some(vec![switch_edits::tool(entry, tool, on)?]),
        None if on => switch_edits::server_on(entry, disk),
        None => Some(vec![switch_edits::server_off(entry, disk)?]),
    }
}

/// What the store needs to put an entry back as it was written.
fn record_of(entry: &Entry) -> Aside {
    let keys = &entry.place.keys;
    let mut container = Vec::new();
    for key in keys.parent().0 {
        if let Key::Name(name) = key {
            container.push(name);
        }
    }
    let written = entry.file.root().and_then(|root| root.at(&keys.0));
    Aside {
        agent: entry.agent.id.clone(),
        path: entry.file.path.clone(),
        container,
        name: entry.name.clone(),
        entry: written.unwrap_or(&entry.node).to_json(),
    }
}

fn is_same_place(one: &Aside, other: &Aside) -> bool {
    one.path == other.path && one.container == other.container && one.name == other.name
}

fn is_in_its_file(aside: &Aside, checkup: &Checkup) -> bool {
    let mut entries = checkup.cases.iter().map(|case| &case.entry);
    entries.any(|entry| entry.file.path == aside.path && entry.name == aside.name)
}
