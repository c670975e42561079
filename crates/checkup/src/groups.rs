//! Lets some servers be checked by themselves, and the others keep an earlier verdict.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mcptend_config::Entry;
use mcptend_diagnose::Weight;
use mcptend_model::name_key;
use mcptend_probe::Observation;
use serde_json::json;

use crate::case::{Case, Verdict};
use crate::checkup::Checkup;

impl Checkup {
    /// Splits cases into groups that can be checked at the same time. Those that share a name, a command line or a
    /// URL stay together, since they may share a launch or collide.
    pub fn independent(&self, indices: &[usize]) -> Vec<Vec<usize>> {
        let mut groups = Groups::default();
        let mut first_with: HashMap<Shared<'_>, usize> = HashMap::new();
        for &index in indices {
            for shared in Shared::of(&self.cases[index].entry) {
                let first = *first_with.entry(shared).or_insert(index);
                groups.join(first, index);
            }
        }
        let mut by_leader: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &index in indices {
            by_leader
                .entry(groups.leader_of(index))
                .or_default()
                .push(index);
        }
        by_leader.into_values().collect()
    }

    /// The same checkup, of these cases alone.
    pub fn with_cases(&self, cases: Vec<Case>) -> Self {
        Self {
            request: self.request.clone(),
            disk: self.disk.clone(),
            files: self.files.clone(),
            policies: self.policies.clone(),
            cases,
            missing: Vec::new(),
            path_notes: Vec::new(),
            news: Default::default(),
            accepted: Arc::clone(&self.accepted),
            marks: self.marks.clone(),
            ..*self
        }
    }
}

/// What keeps two entries in one group if they have it in common.
#[derive(PartialEq, Eq, Hash)]
enum Shared<'a> {
    Name(String),
    CommandLine(&'a str, &'a [String]),
    Url(&'a str),
}

impl<'a> Shared<'a> {
    fn of(entry: &'a Entry) -> Vec<Self> {
        let mut all = vec![Self::Name(name_key(&entry.name))];
        if let Some(process) = entry.process() {
            all.push(Self::CommandLine(&process.command, &process.args));
        }
        if let Some(endpoint) = entry.endpoint() {
            all.push(Self::Url(endpoint.url.expose()));
        }
        all
    }
}

/// A union-find over indices, in which the lowest index of a group leads it.
#[derive(Default)]
struct Groups {
    follows: HashMap<usize, usize>,
}

impl Groups {
    fn leader_of(&self, mut index: usize) -> usize {
        while let Some(&next) = self.follows.get(&index) {
            index = next;
        }
        index
    }

    fn join(&mut self, one: usize, other: usize) {
        let one = self.leader_of(one);
        let other = self.leader_of(other);
        if one != other {
            self.follows.insert(one.max(other), one.min(other));
        }
    }
}

impl Case {
    /// Takes an earlier verdict, with as much of its probe as [`Checkup::conclude`] needs. The notes that went with
    /// it are the caller's to show.
    pub fn recall<'a>(&mut self, verdict: Verdict, tools: impl Iterator<Item = &'a str>) {
        let tools: Vec<_> = tools.map(|name| json!({"name": name})).collect();
        self.seen = Some(Arc::new(Observation {
            tool_pages: vec![tools.len()],
            tools,
            ..Observation::default()
        }));
        self.verdict = Some(verdict);
        self.notes
            .retain(|note| note.weight == Weight::CauseForFile || note.may_cost_file);
    }
}
