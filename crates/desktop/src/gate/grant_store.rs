//! The grants in force. The file is read once, so that an app that is made to overwrite it grants nothing.

use std::collections::BTreeMap;

use mcptend_ipc::{Listed, Listing};
use mcptend_store::{Grant, Grants, Level, Store};

use super::Agent;
use crate::error::{Result, refused};
use crate::model::Identity;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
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

impl GrantStore {
    pub fn open(store: Store) -> Self {
        let mut book = Self {
            store,
            terms: BTreeMap::new(),
            damage: Some(String::new()),
            unsaved: None,
        };
        book.mend();
        book
    }

    /// Tries a damaged file again.
    pub fn mend(&mut self) {
        if self.damage.is_some() {
            match self.store.load() {
                Ok(grants) => (self.terms, self.damage) = ([(Term::Always, grants)].into(), None),
                Err(error) => self.damage = Some(format!("No app can be used, since {error}.")),
            }
        }
    }

    pub fn problem(&self) -> Option<String> {
        self.damage.clone().or_else(|| self.unsaved.clone())
    }

    pub fn require_intact(&self) -> Result<()> {
        self.damage
            .as_ref()
            .map_or(Ok(()), |damage| Err(refused!("{damage}")))
    }

    pub fn is_paused(&self) -> bool {
        self.terms
            .get(&Term::Always)
            .is_some_and(|grants| grants.paused)
    }

    /// With no agent, the most that any agent has.
    pub fn level(&self, agent: Option<&Agent>, app: &Identity) -> Level {
        let fitting = self
            .grants(agent, &app.id)
            .filter(|grant| grant.fingerprint == app.fingerprint);
        fitting.map(|grant| grant.level).max().unwrap_or_default()
    }

    pub fn is_denied(&self, agent: &Agent, app: &Identity, level: Level) -> bool {
        self.grants(Some(agent), &app.id)
            .any(|grant| grant.denied.is_some_and(|denied| denied <= level))
    }

    pub fn has_changed(&self, agent: &Agent, app: &Identity) -> bool {
        self.grants(Some(agent), &app.id)
            .any(|grant| grant.level > Level::None && grant.fingerprint != app.fingerprint)
    }

    pub fn listing(&self, agent: Option<&Agent>) -> Listing {
        let listed = |(term, grants): (&Term, &Grants)| -> Vec<Listed> {
            let term = match term {
                Term::Always => Listing::ALWAYS.into(),
                Term::Run => "until mcptend quits".into(),
                Term::Connection(agent) => format!("until {} disconnects", agent.name),
            };
            Listing::of(grants, &term).grants
        };
        Listing {
            paused: self.is_paused(),
            grants: self.terms_of(agent).flat_map(listed).collect(),
        }
    }

    /// `shorter` is used where the grant may not be kept for always.
    pub fn allow(
        &mut self,
        app: &Identity,
        level: Level,
        denied: Option<Level>,
        always: bool,
        shorter: Term,
    ) {
        let grant = Grant {
            name: app.name.to_string(),
            fingerprint: app.fingerprint.clone(),
            level,
            denied,
        };
        self.change(|terms| {
            let term = if always && app.may_keep(level) {
                Term::Always
            } else {
                shorter
            };
            terms
                .entry(term)
                .or_default()
                .apps
                .insert(app.id.clone(), grant);
        });
    }

    /// It holds for every agent and every run, or an agent could start again and ask again.
    pub fn deny(&mut self, app: &Identity, level: Level) {
        self.change(|terms| {
            let grants = terms
                .entry(if app.is_lasting {
                    Term::Always
                } else {
                    Term::Run
                })
                .or_default();
            let grant = grants.apps.entry(app.id.clone()).or_default();
            (grant.name, grant.denied) = (app.name.to_string(), Some(level));
        });
    }

    pub fn revoke(&mut self, app: Option<&str>) -> Vec<String> {
        let mut names = Vec::new();
        self.change(|terms| names.extend(terms.values_mut().flat_map(|grants| grants.revoke(app))));
        names.sort();
        names.dedup();
        names
    }

    pub fn forget(&mut self, id: &str) {
        self.change(|terms| {
            terms
                .values_mut()
                .for_each(|grants| drop(grants.apps.remove(id)))
        });
    }

    pub fn pause(&mut self, paused: bool) {
        self.change(|terms| terms.entry(Term::Always).or_default().paused = paused);
    }

    pub fn disconnect(&mut self, connection: u64) {
        self.terms.retain(
            |term, _| !matches!(term, Term::Connection(agent) if agent.connection == connection),
        );
    }

    fn terms_of(&self, agent: Option<&Agent>) -> impl Iterator<Item = (&Term, &Grants)> {
        self.terms
            .iter()
            .filter(move |(term, _)| match (term, agent) {
                (Term::Connection(holder), Some(agent)) => holder.connection == agent.connection,
                _ => true,
            })
    }

    fn grants(&self, agent: Option<&Agent>, id: &str) -> impl Iterator<Item = &Grant> {
        self.terms_of(agent)
            .filter_map(move |(_, grants)| grants.apps.get(id))
    }

    /// A change holds at once, whether or not it can be saved.
    fn change(&mut self, change: impl FnOnce(&mut BTreeMap<Term, Grants>)) {
        if self.damage.is_some() {
            return;
        }
        let before = self.terms.get(&Term::Always).cloned();
        change(&mut self.terms);
        let kept = self.terms.get(&Term::Always);
        if let Some(kept) = kept.filter(|_| self.unsaved.is_some() || kept != before.as_ref()) {
            let saved = self
                .store
                .update(|stored: &mut Grants| stored.clone_from(kept));
            self.unsaved = saved
                .err()
                .map(|error| format!("The last change will not outlast mcptend, since {error}."));
        }
    }
}
