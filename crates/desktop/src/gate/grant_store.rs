//! The grants and denials in force.
//!
//! Their file is read only once, so an agent that makes an app overwrite it gains nothing.

use std::collections::BTreeMap;

use mcptend_ipc::{Listed, Listing};
use mcptend_model::{Grant, Grants, Level};
use mcptend_store::Store;

use super::request::Agent;
use crate::error::{Result, refused};
use crate::model::Identity;

/// How long a grant lasts, and for whom.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    /// For every agent, until it is revoked. Only these are saved to the file.
    Always,
    /// For every agent, until the broker stops.
    Run,
    /// For one agent, until it disconnects.
    Connection(Agent),
}

pub struct GrantStore {
    store: Store,
    terms: BTreeMap<Term, Grants>,
    /// Why the file cannot be read. Nothing is allowed or written meanwhile.
    damage: Option<String>,
    /// Why the last change is not in the file.
    unsaved: Option<String>,
}

impl Term {
    fn description(&self) -> String {
        match self {
            Self::Always => Listing::ALWAYS.into(),
            Self::Run => "until mcptend quits".into(),
            Self::Connection(agent) => format!("until {} disconnects", agent.name),
        }
    }
}

impl GrantStore {
    pub fn open(store: Store) -> Self {
        let mut grants = Self {
            store,
            terms: BTreeMap::new(),
            damage: None,
            unsaved: None,
        };
        grants.load();
        grants
    }

    /// Tries a damaged file again. A file that has been read once is never read again.
    pub fn reload_if_damaged(&mut self) {
        if self.damage.is_some() {
            self.load();
        }
    }

    /// Why the file cannot be read or saved, if it cannot.
    pub fn problem(&self) -> Option<String> {
        self.damage.clone().or_else(|| self.unsaved.clone())
    }

    pub fn require_intact(&self) -> Result<()> {
        match &self.damage {
            Some(damage) => Err(refused!("{damage}")),
            None => Ok(()),
        }
    }

    pub fn is_paused(&self) -> bool {
        self.terms
            .get(&Term::Always)
            .is_some_and(|grants| grants.paused)
    }

    /// The highest level that the agent has for the app. With no agent, the highest that any has.
    pub fn level(&self, agent: Option<&Agent>, app: &Identity) -> Level {
        self.grants(agent, &app.id)
            .filter(|grant| grant.fingerprint == app.fingerprint)
            .map(|grant| grant.level)
            .max()
            .unwrap_or_default()
    }

    /// Whether the user has denied this level or a lower one.
    pub fn is_denied(&self, agent: &Agent, app: &Identity, level: Level) -> bool {
        self.grants(Some(agent), &app.id)
            .any(|grant| grant.denied.is_some_and(|denied| denied <= level))
    }

    /// Whether the app's id has a grant that was given to another program.
    pub fn has_changed(&self, agent: &Agent, app: &Identity) -> bool {
        self.grants(Some(agent), &app.id)
            .any(|grant| grant.level > Level::None && grant.fingerprint != app.fingerprint)
    }

    /// The grants and denials that hold for the agent or, with no agent, all of them.
    pub fn listing(&self, agent: Option<&Agent>) -> Listing {
        let mut listed: Vec<Listed> = Vec::new();
        for (term, grants) in self.terms_of(agent) {
            listed.extend(Listing::of(grants, &term.description()).grants);
        }
        Listing {
            paused: self.is_paused(),
            grants: listed,
        }
    }

    /// Grants `level`, and with `denied` also denies a higher one. The grant is for always if that
    /// is asked for and the app allows it. Otherwise it lasts for the `fallback` term.
    pub fn allow(
        &mut self,
        app: &Identity,
        level: Level,
        denied: Option<Level>,
        always: bool,
        fallback: Term,
    ) {
        let term = if always && app.may_keep(level) {
            Term::Always
        } else {
            fallback
        };
        let grant = Grant {
            name: app.name.to_string(),
            fingerprint: app.fingerprint.clone(),
            level,
            denied,
        };
        self.change(|terms| {
            let grants = terms.entry(term).or_default();
            grants.apps.insert(app.id.clone(), grant);
        });
    }

    /// A denial holds for every agent and every run. Otherwise an agent could restart and ask again.
    pub fn deny(&mut self, app: &Identity, level: Level) {
        let term = if app.is_lasting {
            Term::Always
        } else {
            Term::Run
        };
        self.change(|terms| {
            let grants = terms.entry(term).or_default();
            let grant = grants.apps.entry(app.id.clone()).or_default();
            grant.name = app.name.to_string();
            grant.denied = Some(level);
        });
    }

    /// Ends the grants of the app with this name or id, or of all apps, and returns the apps' names.
    /// Denials stay.
    pub fn revoke(&mut self, app: Option<&str>) -> Vec<String> {
        let mut names = Vec::new();
        self.change(|terms| {
            for grants in terms.values_mut() {
                names.extend(grants.revoke(app));
            }
        });
        names.sort();
        names.dedup();
        names
    }

    /// Removes an app's grants and also its denials.
    pub fn forget(&mut self, id: &str) {
        self.change(|terms| {
            for grants in terms.values_mut() {
                grants.apps.remove(id);
            }
        });
    }

    pub fn pause(&mut self, paused: bool) {
        self.change(|terms| terms.entry(Term::Always).or_default().paused = paused);
    }

    /// Ends the grants that were given for this connection only.
    pub fn disconnect(&mut self, connection: u64) {
        self.terms.retain(
            |term, _| !matches!(term, Term::Connection(agent) if agent.connection == connection),
        );
    }

    fn load(&mut self) {
        match self.store.load() {
            Ok(grants) => {
                self.terms = BTreeMap::from([(Term::Always, grants)]);
                self.damage = None;
            }
            Err(error) => self.damage = Some(format!("No app can be used, since {error}.")),
        }
    }

    /// Leaves out the terms of other agents' connections. With no agent, it leaves out none.
    fn terms_of(&self, agent: Option<&Agent>) -> impl Iterator<Item = (&Term, &Grants)> {
        self.terms
            .iter()
            .filter(move |(term, _)| match (term, agent) {
                (Term::Connection(holder), Some(agent)) => holder.connection == agent.connection,
                _ => true,
            })
    }

    /// The entries for one app, at most one for each term.
    fn grants(&self, agent: Option<&Agent>, id: &str) -> impl Iterator<Item = &Grant> {
        self.terms_of(agent)
            .filter_map(move |(_, grants)| grants.apps.get(id))
    }

    /// Applies a change and saves what lasts. The change holds at once, even if the save fails.
    fn change(&mut self, change: impl FnOnce(&mut BTreeMap<Term, Grants>)) {
        if self.damage.is_some() {
            return;
        }
        let before = self.terms.get(&Term::Always).cloned();
        change(&mut self.terms);

        let Some(lasting) = self.terms.get(&Term::Always) else {
            return;
        };
        let is_file_current = self.unsaved.is_none() && before.as_ref() == Some(lasting);
        if is_file_current {
            return;
        }
        let saved = self
            .store
            .update(|stored: &mut Grants| stored.clone_from(lasting));
        self.unsaved = saved
            .err()
            .map(|error| format!("The last change will not outlast mcptend, since {error}."));
    }
}
