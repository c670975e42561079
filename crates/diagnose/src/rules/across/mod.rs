//! Servers taken together.

use std::collections::BTreeMap;

use mcptend_config::{Entry, Hold};

use crate::Subject;

pub(super) mod set_up_differently;
pub(super) mod too_many_tools;
pub(super) mod tool_name_clash;

/// Subjects, each with its index.
type Group<'a> = Vec<(usize, &'a Subject<'a>)>;

/// The subjects that are in use, in groups of one key. One with no key is left out.
fn groups<'a, K: Ord>(
    subjects: &'a [Subject<'a>],
    key: impl Fn(&'a Entry) -> Option<K>,
) -> impl Iterator<Item = Group<'a>> {
    let mut groups: BTreeMap<K, Group<'a>> = BTreeMap::new();
    for (index, subject) in subjects.iter().enumerate() {
        let is_in_use = matches!(subject.entry.hold, None | Some(Hold::Untrusted));
        if is_in_use && let Some(key) = key(subject.entry) {
            groups.entry(key).or_default().push((index, subject));
        }
    }
    groups.into_values()
}

/// The servers that one agent has at the same time.
fn by_session<'a>(subjects: &'a [Subject<'a>]) -> impl Iterator<Item = Group<'a>> {
    groups(subjects, |entry| {
        (!entry.agent.is_generic()).then_some((&entry.places.start, &entry.label))
    })
}
