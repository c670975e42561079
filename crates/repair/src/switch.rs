//! `enable` and `disable`, each in the agent's own way.

use std::sync::Arc;

use mcptend_checkup::Checkup;
use mcptend_config::profile::{Basis, Condition, Role};
use mcptend_config::{Disk, Document, Edit, Entry, Hold, Key, Keys, Profile, fill, name_key};
use mcptend_store::{Aside, SetAside};
use serde_json::Value as Json;

use crate::copy::addition;
use crate::{Error, Session};

type Change = (Arc<Document>, Vec<Edit>);

impl Session<'_> {
    /// With `tool`, it switches that tool alone.
    pub fn switch(&mut self, name: &str, tool: Option<&str>, on: bool) -> Result<(), Error> {
        let checkup = Checkup::examine(self.request.clone(), Disk::default())?;
        let was_set_aside = on && tool.is_none() && self.bring_back(name, &checkup)?;
        let cases = checkup.cases_named(name).or_else(|unknown| {
            if was_set_aside {
                Ok(Vec::new())
            } else {
                Err(unknown)
            }
        })?;
        let is_ours = |entry: &&Entry| {
            !matches!(entry.hold, Some(Hold::Hidden(_) | Hold::Misplaced))
                && !entry.layer.borrowed
                && !entry.was_found_by_scan()
        };
        let mut refusals = Vec::new();
        for entry in cases.iter().map(|case| &case.entry).filter(is_ours) {
            let (agent, disk) = (&entry.label, self.disk());
            let is_on = tool.map_or(entry.hold != Some(Hold::Off), |tool| {
                entry.spec.offers_tool(tool)
            });
            let subject = tool.map_or(entry.name.clone(), |tool| {
                format!("{tool} of {}", entry.name)
            });
            let changes = match (tool, on) {
                _ if is_on == on => {
                    self.say(&format!(
                        "{subject} is already {} in {agent}.",
                        if on { "on" } else { "off" }
                    ));
                    continue;
                }
                (Some(tool), _) => {
                    tool_switch(entry, tool, on).map(|edits| vec![(Arc::clone(&entry.file), edits)])
                }
                (None, true) => switches_on(entry, &disk),
                (None, false) => switch_off(entry, &disk).map(|change| vec![change]),
            };
            match changes {
                Some(changes) => {
                    self.say(&format!(
                        "Switching {subject} {} in {agent}:",
                        if on { "on" } else { "off" }
                    ));
                    for (file, edits) in changes {
                        if self.propose(&file, &edits, entry.agent, checkup.secrets())?
                            && file.path == entry.file.path
                        {
                            self.carry_trust(entry, &edits, &checkup.disk)?;
                        }
                    }
                }
                None if tool.is_none() && !on && entry.is_editable() => {
                    self.set_aside(entry, &checkup)?
                }
                None => refusals.push(format!(
                    "{agent} has no file in which {subject} can be switched; use its own settings"
                )),
            }
        }
        self.finish();
        if refusals.is_empty() {
            Ok(())
        } else {
            Err(Error::Impossible(refusals.join("; ")))
        }
    }

    fn set_aside(&mut self, entry: &Entry, checkup: &Checkup) -> Result<(), Error> {
        let Entry {
            name,
            agent,
            file,
            place,
            ..
        } = entry;
        self.say(&format!(
            "{} has no switch in its file, so {name} would be set aside. `mcptend enable` brings it back.",
            agent.name
        ));
        let container = place
            .keys
            .parent()
            .0
            .into_iter()
            .filter_map(|key| {
                if let Key::Name(name) = key {
                    Some(name)
                } else {
                    None
                }
            })
            .collect();
        let written = file
            .root()
            .and_then(|root| root.at(&place.keys.0))
            .unwrap_or(&entry.node)
            .to_json();
        let aside = Aside {
            agent: agent.id.clone(),
            path: file.path.clone(),
            container,
            name: name.clone(),
            entry: written,
        };
        let (before, after) = self.draft(file, &[Edit::Remove(place.keys.clone())])?;
        self.show_diff(&before, &after, checkup.secrets());
        // The entry is kept before it is removed. The record outlives its return too, since that can be undone.
        let keep = |session: &Self| {
            session.request.store.update(|kept: &mut SetAside| {
                kept.entries.retain(|old| {
                    (&old.path, &old.container, &old.name)
                        != (&aside.path, &aside.container, &aside.name)
                });
                kept.entries.push(aside);
            })
        };
        self.offer_then(&before, after, agent, keep).map(drop)
    }

    fn bring_back(&mut self, name: &str, checkup: &Checkup) -> Result<bool, Error> {
        let mut is_found = false;
        for aside in self
            .request
            .store
            .load::<SetAside>()?
            .entries
            .iter()
            .filter(|aside| name_key(&aside.name) == name_key(name))
        {
            let Some(agent) = Profile::named(&aside.agent)
                .filter(|agent| self.request.agent.is_none_or(|wanted| wanted == *agent))
            else {
                continue;
            };
            if !checkup
                .cases
                .iter()
                .any(|case| case.entry.file.path == aside.path && case.entry.name == aside.name)
            {
                let (file, keys) = (
                    self.disk().read(&aside.path),
                    aside.container.iter().map(String::as_str).collect(),
                );
                self.say(&format!("Bringing {} back in {}:", aside.name, agent.name));
                self.propose(
                    &file,
                    &[addition(
                        &file,
                        &keys,
                        agent,
                        &aside.name,
                        aside.entry.clone(),
                    )],
                    agent,
                    checkup.secrets(),
                )?;
                is_found = true;
            }
        }
        Ok(is_found)
    }
}

fn switch_off(entry: &Entry, disk: &Disk) -> Option<Change> {
    let schema = &entry.agent.entry;
    let has_switch = schema.fields.basis != Basis::Assumed
        && !schema.has_unconfirmed_switch
        && entry.is_editable();
    let field = [(Role::Enabled, false), (Role::Disabled, true)]
        .into_iter()
        .find_map(|(role, value)| {
            Some(Edit::set(
                entry.keys_for(role).filter(|_| has_switch)?,
                value,
            ))
        });
    field
        .map(|edit| (Arc::clone(&entry.file), vec![edit]))
        .or_else(|| {
            entry
                .agent
                .off
                .iter()
                .find_map(|record| written_record(record, entry, disk))
        })
}

/// The change that makes a condition hold.
fn written_record(record: &Condition, entry: &Entry, disk: &Disk) -> Option<Change> {
    let places = &entry.places;
    let file = disk.read(
        &places.path(
            record
                .file
                .first()
                .filter(|_| record.item.is_none() && !record.keys.contains('*'))?,
        )?,
    );
    let names: Vec<String> = record
        .keys
        .split('/')
        .map(|key| places.text(key))
        .collect::<Option<_>>()?;
    let keys: Keys = names.iter().map(String::as_str).collect();
    let edit = match &record.lists {
        Some(item) => append(&file, keys, fill(item, places)),
        None => Edit::Set(keys, record.is.clone()?),
    };
    Some((file, vec![edit]))
}

fn append(file: &Document, keys: Keys, item: Json) -> Edit {
    match file
        .root()
        .and_then(|root| root.at(&keys.0))
        .filter(|list| list.is_list())
    {
        Some(list) => Edit::Insert(keys, list.items().len(), vec![item]),
        None => Edit::set(keys, vec![item]),
    }
}

/// Every switch that is off has to be turned. `None` if one of them is out of reach.
fn switches_on(entry: &Entry, disk: &Disk) -> Option<Vec<Change>> {
    let is_off = |role: Role| entry.spec.is_off && entry.spec.field(role).is_some();
    let fields = [(Role::Enabled, true), (Role::Disabled, false)]
        .into_iter()
        .filter(|(role, _)| is_off(*role));
    let edits: Vec<Edit> = fields
        .map(|(role, value)| {
            Some(Edit::set(
                entry.keys_for(role).filter(|_| entry.is_editable())?,
                value,
            ))
        })
        .collect::<Option<_>>()?;
    let mut changes = Vec::from_iter((!edits.is_empty()).then(|| (Arc::clone(&entry.file), edits)));
    // A project's rejected server is not turned on here: approving it is between the user and the agent.
    for condition in entry.agent.off.iter() {
        for record in condition.evidence(&entry.places, disk) {
            let edit = match (&condition.lists, &condition.omits, &record.value) {
                _ if condition.item.is_some() => return None,
                (Some(item), _, Json::Array(items)) => Edit::Remove(
                    record.keys.and(
                        items
                            .iter()
                            .position(|listed| *listed == fill(item, &entry.places))?,
                    ),
                ),
                (_, Some(item), _) => append(&record.file, record.keys, fill(item, &entry.places)),
                (.., Json::Bool(flag)) => Edit::set(record.keys, !flag),
                _ => return None,
            };
            changes.push((record.file, vec![edit]));
        }
    }
    (!changes.is_empty()).then_some(changes)
}

fn tool_switch(entry: &Entry, tool: &str, on: bool) -> Option<Vec<Edit>> {
    let spec = Some(&entry.spec)
        .filter(|_| entry.is_editable() && entry.agent.entry.fields.basis != Basis::Assumed)?;
    let removal = |tools: &[mcptend_config::Written]| {
        tools
            .iter()
            .find(|listed| listed.text == tool)
            .map(|listed| Edit::Remove(listed.place.keys.clone()))
    };
    let addition = |role| Some(append(&entry.file, entry.keys_for(role)?, tool.into()));
    if !on {
        // An empty list of allowed tools would allow them all.
        return addition(Role::DeniedTools)
            .or_else(|| {
                removal(
                    spec.allowed_tools
                        .as_ref()
                        .filter(|allowed| allowed.len() > 1)?,
                )
            })
            .map(|edit| vec![edit]);
    }
    let is_left_out = spec
        .allowed_tools
        .as_ref()
        .is_some_and(|allowed| removal(allowed).is_none());
    Some(
        removal(&spec.denied_tools)
            .into_iter()
            .chain(addition(Role::AllowedTools).filter(|_| is_left_out))
            .collect(),
    )
}
