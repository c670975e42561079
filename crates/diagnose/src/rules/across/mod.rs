//! Servers taken together.

use std::collections::BTreeMap;

use mcptend_config::Hold;

use super::*;
use crate::offered_tools;

pub(super) mod set_up_differently;
pub(super) mod too_many_tools;
pub(super) mod tool_name_clash;

/// The subjects that are in use in the current folder, in groups of one key.
fn groups<'a, 'b, K: Ord>(
    subjects: &'a [Subject<'b>],
    key: impl Fn(&'b Entry) -> K,
) -> impl Iterator<Item = Vec<(usize, &'a Subject<'b>)>> {
    let is_in_use = |entry: &Entry| {
        matches!(entry.hold, None | Some(Hold::Untrusted)) && !entry.agent.is_generic() && !entry.layer.stands_alone
    };
    let mut groups: BTreeMap<(&std::path::Path, K), Vec<_>> = BTreeMap::new();
    for (index, subject) in subjects.iter().enumerate().filter(|(_, subject)| is_in_use(subject.entry)) {
        groups.entry((&subject.entry.places.start, key(subject.entry))).or_default().push((index, subject));
    }
    groups.into_values()
}
