//! `enable` and `disable`, each in the agent's own way.
//!
//! Where an agent has no switch, the entry is set aside: it moves from the agent's file to the store, and back.

use mcptend_checkup::Checkup;
use mcptend_config::profile::Scope;
use mcptend_config::{Disk, Edit, Entry, Hold, Key, Keys, Profile};
use mcptend_model::name_key;
use mcptend_store::{Aside, SetAside};

use crate::destination::addition;
use crate::error::Error;
use crate::session::Session;
use crate::switch_edits::{self, Change, is_off_here_only};
use crate::tool_edits::{tool_off, tool_on};

impl Session<'_> {
    /// Switches a server in every agent that has it. With `tools`, it switches those alone.
    pub fn switch(&mut self, name: &str, tools: &[String], on: bool) -> Result<(), Error> {
        let mut checkup = Checkup::examine(self.request.clone(), self.disk())?;
        let was_set_aside = on && tools.is_empty() && self.bring_back(name, &checkup)?;
        let entries: Vec<Entry> = match checkup.cases_named(name) {
            Ok(cases) => cases.iter().map(|case| case.entry.clone()).collect(),
            Err(_) if was_set_aside => Vec::new(),
            Err(unknown) => return Err(unknown.into()),
        };
        let subjects: Vec<Option<&str>> = match tools {
            [] => vec![None],
            tools => tools.iter().map(|tool| Some(tool.as_str())).collect(),
        };

        let mut refusals = Vec::new();
        for listed in entries.iter().filter(|entry| is_switchable(entry)) {
            for &tool in &subjects {
                let mut current = checkup.cases.iter().map(|case| &case.entry);
                let Some(entry) = current.find(|entry| is_still(entry, listed)) else {
                    continue;
                };
                if !self.switch_entry(entry, tool, on, &checkup)? {
                    refusals.push(refusal(entry, tool));
                }
                // Several entries and tools may share one list, so each edit starts from the last.
                checkup = Checkup::examine(self.request.clone(), self.disk())?;
            }
        }
        self.finish();
        if !refusals.is_empty() {
            return Err(Error::Impossible(refusals.join("; ")));
        }
        Ok(())
    }

    /// Returns false if there is no way to switch this entry.
    pub(crate) fn switch_entry(
        &mut self,
        entry: &Entry,
        tool: Option<&str>,
        on: bool,
        checkup: &Checkup,
    ) -> Result<bool, Error> {
        let agent = &entry.label;
        let subject = subject(entry, tool);
        let state = if on { "on" } else { "off" };
        let disk = self.disk();
        let is_done = match tool {
            Some(tool) => entry.offers_tool(tool) == on,
            None if on => !entry.is_off(&disk),
            None => entry.is_off(&disk) && !is_off_here_only(entry, &disk),
        };
        if is_done {
            self.say(&format!("{subject} is already {state} in {agent}."));
            return Ok(true);
        }

        let Some(changes) = changes(entry, tool, on, &disk) else {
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
            if !self.request.covers(agent) || is_in_its_file(&aside, checkup) {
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

/// Whether the entry is one that its agent reads from a file of its own, here or in another folder.
fn is_switchable(entry: &Entry) -> bool {
    let is_ignored = match &entry.hold {
        Some(Hold::Hidden(rival)) => {
            entry.layer.scope != Scope::User
                || !matches!(rival.scope, Scope::Project | Scope::Local)
        }
        hold => *hold == Some(Hold::Misplaced),
    };
    !is_ignored && !entry.layer.borrowed && !entry.was_found_by_scan()
}

/// Whether a newer reading has the same entry. In a list, it may have moved up.
fn is_still(entry: &Entry, earlier: &Entry) -> bool {
    entry.agent == earlier.agent
        && entry.name == earlier.name
        && entry.file.path == earlier.file.path
        && entry.place.keys.parent() == earlier.place.keys.parent()
}

fn refusal(entry: &Entry, tool: Option<&str>) -> String {
    let subject = subject(entry, tool);
    let agent = &entry.label;
    match tool.and_then(|tool| entry.rule_for(tool)) {
        Some(rule) => format!(
            "in {agent}, the rule {} in {} decides on {subject}; change it there",
            rule.pattern,
            entry.host().shorten(&rule.file.path)
        ),
        None => {
            format!("{agent} has no file in which {subject} can be switched; use its own settings")
        }
    }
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
        Some(tool) if on => tool_on(entry, tool),
        Some(tool) => tool_off(entry, tool, disk),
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
