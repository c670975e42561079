//! One server's name, as several agents spell it and as the user types it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mcptend_config::name_key;
use mcptend_redact::Clean;

/// In a tie, one in lower case wins.
pub fn commonest_spelling<'a>(names: impl Iterator<Item = &'a Clean>) -> Clean {
    let mut uses: BTreeMap<&Clean, usize> = BTreeMap::new();
    names.for_each(|name| *uses.entry(name).or_default() += 1);
    let commonest = uses.into_iter().min_by_key(|(name, uses)| (Reverse(*uses), name.contains(char::is_uppercase)));
    commonest.map(|(name, _)| name.clone()).unwrap_or_default()
}

/// The name that `typed` is a slip or a part of.
pub(crate) fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = name_key(typed);
    let distance = |name: &str| {
        let key = name_key(name);
        let slips = strsim::osa_distance(&typed, &key);
        (slips <= typed.len() / 3 || (typed.len() > 2 && key.contains(&typed))).then_some(slips)
    };
    names.filter_map(|name| Some((distance(name)?, name))).min().map(|(_, name)| name)
}

#[test]
fn only_a_close_name_is_offered() {
    let near = |typed| nearest(typed, ["git", "GitHub", "plugin:kit:notes"].into_iter());
    assert_eq!(["gti", "githbu", "notes"].map(near), ["git", "GitHub", "plugin:kit:notes"].map(Some));
    assert_eq!(["g", "slack", ""].map(near), [None; 3]);
}
