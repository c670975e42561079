//! Lets some servers be checked by themselves, and the others keep an earlier verdict.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use mcptend_config::{Entry, name_key};
use mcptend_diagnose::Weight;
use mcptend_probe::Observation;
use serde_json::json;

use crate::{Case, Checkup, Verdict};

impl Checkup {
    /// Splits cases into groups that can be checked at the same time. Those that share a name, a command line or a
    /// URL stay together, since they may share a launch or collide.
    pub fn independent(&self, indices: &[usize]) -> Vec<Vec<usize>> {
        let mut leaders: HashMap<usize, usize> = HashMap::new();
        let leader_of = |leaders: &HashMap<usize, usize>, index: usize| {
            std::iter::successors(Some(index), |follower| leaders.get(follower).copied())
                .last()
                .unwrap_or(index)
        };
        let mut first_with = HashMap::new();
        for &index in indices {
            for shared in traits(&self.cases[index].entry) {
                let theirs = leader_of(&leaders, *first_with.entry(shared).or_insert(index));
                let ours = leader_of(&leaders, index);
                leaders.extend((ours != theirs).then_some((ours.max(theirs), ours.min(theirs))));
            }
        }
        let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        indices.iter().for_each(|&index| {
            groups
                .entry(leader_of(&leaders, index))
                .or_default()
                .push(index)
        });
        groups.into_values().collect()
    }

    pub fn with_cases(&self, cases: Vec<Case>) -> Self {
        Self {
            request: self.request.clone(),
            disk: self.disk.clone(),
            files: self.files.clone(),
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

fn traits(entry: &Entry) -> [Vec<String>; 2] {
    let command = entry
        .process()
        .map(|process| [std::slice::from_ref(&process.command), &process.args].concat());
    let target = command.or_else(|| Some(vec![entry.endpoint()?.url.expose().into()]));
    let name = vec![String::new(), name_key(&entry.name)];
    [target.unwrap_or_else(|| name.clone()), name]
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
            .retain(|noted| noted.note.weight == Weight::CauseForFile);
    }
}
