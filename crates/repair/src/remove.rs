//! `remove`: takes a server out of its agents' files, with the switches and the rules for tools that name it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use mcptend_checkup::{Checkup, Request};
use mcptend_config::profile::Scope;
use mcptend_config::{Disk, Document, Entry, Keys, Profile, ToolRule};
use mcptend_model::name_key;
use mcptend_store::{SetAside, Stored};

use crate::error::Error;
use crate::session::Session;
use crate::switch_edits::{has_reach_of, is_for_one_project, is_where_we_write, mention_in};
use crate::tool_edits::removals;

/// What is to go, by file, so that each file takes one question.
#[derive(Default)]
struct Removals(BTreeMap<PathBuf, Removal>);

struct Removal {
    file: Arc<Document>,
    agent: &'static Profile,
    places: Vec<Keys>,
}

impl Removals {
    fn add(&mut self, file: &Arc<Document>, agent: &'static Profile, keys: Keys) {
        let removal = self.0.entry(file.path.clone()).or_insert_with(|| Removal {
            file: Arc::clone(file),
            agent,
            places: Vec::new(),
        });
        removal.places.push(keys);
    }
}

impl Session<'_> {
    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        let before = Checkup::examine(self.request.clone(), self.disk())?;
        let was_set_aside = self.drop_set_aside(name)?;
        let entries: Vec<&Entry> = match before.cases_named(name) {
            Ok(cases) => cases.iter().map(|case| &case.entry).collect(),
            Err(_) if was_set_aside => Vec::new(),
            Err(unknown) => return Err(unknown.into()),
        };

        let (own, foreign): (Vec<&Entry>, Vec<&Entry>) =
            entries.iter().partition(|entry| obstacle(entry).is_none());
        let mut of_entries = Removals::default();
        for entry in &own {
            of_entries.add(&entry.file, entry.agent, entry.place.keys.clone());
        }
        let mut refusals = Vec::new();
        for entry in foreign {
            if !of_entries.0.contains_key(&entry.file.path) {
                refusals.extend(obstacle(entry));
            }
        }
        refusals.extend(self.take_out(of_entries, name, &before)?);

        let of_switches = self.leftovers(&own)?;
        let switches = format!("the switches of {name}");
        refusals.extend(self.take_out(of_switches, &switches, &before)?);
        self.finish();
        if !refusals.is_empty() {
            return Err(Error::Impossible(refusals.join("; ")));
        }
        Ok(())
    }

    /// Offers each file's change. Returns why any could not be made.
    fn take_out(
        &mut self,
        all: Removals,
        what: &str,
        checkup: &Checkup,
    ) -> Result<Vec<String>, Error> {
        let mut refusals = Vec::new();
        for Removal {
            file,
            agent,
            places,
        } in all.0.into_values()
        {
            if agent.is_generic() {
                self.say(&format!("Removing {what}:"));
            } else {
                self.say(&format!("Removing {what} from {}:", agent.name));
            }
            match self.propose(&file, &removals(places), agent, checkup.secrets()) {
                Ok(_) => {}
                Err(error @ Error::NotWritten(..)) => refusals.push(error.to_string()),
                Err(error) => return Err(error),
            }
        }
        Ok(refusals)
    }

    /// The switches and rules of entries that are gone. They stay while their agent has a server of that name.
    fn leftovers(&self, removed: &[&Entry]) -> Result<Removals, Error> {
        let request = Request {
            paths: Vec::new(),
            only_file: None,
            ..self.request.clone()
        };
        let now = Checkup::examine(request, self.disk())?;
        let mut leftovers = Removals::default();
        for entry in removed {
            let remaining = now.cases.iter().map(|case| &case.entry);
            let others: Vec<&Entry> = remaining
                .filter(|other| other.agent == entry.agent)
                .collect();
            let is_gone = self.has_changed(&entry.file.path)
                && others.iter().all(|other| other.name != entry.name);
            if is_gone {
                add_switches(&mut leftovers, entry, &now.disk);
                add_tool_rules(&mut leftovers, entry, &others, &now.disk);
            }
        }
        Ok(leftovers)
    }

    /// Offers to drop what `disable` has set aside under this name. Returns whether there is any.
    ///
    /// The store's file is edited like any other, so that `undo` brings the entry back.
    fn drop_set_aside(&mut self, name: &str) -> Result<bool, Error> {
        let store = &self.request.store;
        let mut places = Vec::new();
        let mut agents = Vec::new();
        for (index, aside) in store.load::<SetAside>()?.entries.iter().enumerate() {
            let is_named = |path: &PathBuf| aside.path.starts_with(path);
            let paths = &self.request.paths;
            if let Some(agent) = Profile::named(&aside.agent)
                && name_key(&aside.name) == name_key(name)
                && self.request.covers(agent)
                && (paths.is_empty() || paths.iter().any(is_named))
            {
                places.push(Keys::from_iter(["entries"]).and(index));
                agents.push(agent.name.as_str());
            }
        }
        if places.is_empty() {
            return Ok(false);
        }
        let file = self.disk().read(&store.path(SetAside::FILE));
        let (before, after) = self.draft(&file, &removals(places))?;
        self.say(&format!(
            "Dropping the copy of {name} that `mcptend disable` has kept for {}.",
            agents.join(", ")
        ));
        self.offer(&before, after, Profile::generic())?;
        Ok(true)
    }
}

/// Why mcptend leaves an entry where it is.
fn obstacle(entry: &Entry) -> Option<String> {
    let Entry { name, label, .. } = entry;
    let path = entry.host().shorten(&entry.file.path);
    let reason = if entry.layer.borrowed {
        format!("it is in {path}, which is another agent's file")
    } else if entry.was_found_by_scan() {
        format!("{path} is the file of no known agent; name that file to remove it there")
    } else if entry.layer.scope == Scope::Plugin {
        format!("a plugin brings it; `mcptend disable {name}` may switch it off")
    } else if !entry.is_editable() || entry.layer.service.is_some() {
        "only its own settings can remove it".into()
    } else {
        return None;
    };
    Some(format!("{label} keeps {name}, since {reason}"))
}

/// Only those that `disable` could have written. A wider one may be meant for a server in another project.
fn add_switches(leftovers: &mut Removals, entry: &Entry, disk: &Disk) {
    for condition in entry.agent.off.iter() {
        if !has_reach_of(condition, entry) && !is_for_one_project(condition) {
            continue;
        }
        for record in condition.evidence(&entry.places, disk) {
            if is_where_we_write(condition, &record, entry)
                && let Some(keys) = mention_in(condition, &record, entry)
            {
                leftovers.add(&record.file, entry.agent, keys);
            }
        }
    }
}

fn add_tool_rules(leftovers: &mut Removals, entry: &Entry, others: &[&Entry], disk: &Disk) {
    let Some((switch, path)) = entry.tool_switch() else {
        return;
    };
    for rule in entry.tool_rules_on(disk) {
        // To a rule, the tool `two_x` of `one` and the tool `x` of `one_two` are the same.
        let is_shared = others.iter().any(|other| is_about(&rule, other))
            || switch.built_in.matches(&rule.pattern);
        if rule.file.path == path && is_about(&rule, entry) && !is_shared {
            leftovers.add(&rule.file, entry.agent, rule.keys.clone());
        }
    }
}

fn is_about(rule: &ToolRule, entry: &Entry) -> bool {
    rule.pattern.starts_with(&entry.full_tool_name("")) || entry.is_named_whole_by(rule)
}
