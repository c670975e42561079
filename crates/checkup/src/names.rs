//! One server's name, as several agents spell it and as the user types it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mcptend_config::name_key;
use mcptend_redact::Clean;

const MOST_SUGGESTIONS: usize = 3;

/// In a tie, one in lower case wins.
pub fn commonest_spelling<'a>(names: impl Iterator<Item = &'a Clean>) -> Clean {
    let mut uses: BTreeMap<&Clean, usize> = BTreeMap::new();
    names.for_each(|name| *uses.entry(name).or_default() += 1);
    let commonest = uses
        .into_iter()
        .min_by_key(|(name, uses)| (Reverse(*uses), name.contains(char::is_uppercase)));
    commonest.map(|(name, _)| name.clone()).unwrap_or_default()
}

/// Asks after the known names that `typed` is a slip for, or else those that it is a part of, or that begin it.
pub fn did_you_mean<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let (typed, known) = (
        name_key(typed),
        BTreeMap::from_iter(known.map(|name| (name_key(name), name))),
    );
    let slips = |key: &String| strsim::osa_distance(key, &typed);
    let fewest = known
        .keys()
        .map(slips)
        .min()
        .filter(|&fewest| fewest <= typed.len() / 3);
    let is_near = |key: &String| match fewest {
        Some(fewest) => slips(key) == fewest,
        None => typed.len() > 2 && (key.contains(&typed) || typed.starts_with(key)),
    };
    let near = Vec::from_iter(
        known
            .iter()
            .filter(|(key, _)| is_near(key))
            .map(|(_, name)| *name),
    );
    (1..=MOST_SUGGESTIONS)
        .contains(&near.len())
        .then(|| format!("did you mean {}?", near.join(" or ")))
}

#[test]
fn only_a_close_name_is_offered() {
    let ask = |typed| did_you_mean(typed, ["git", "GitHub", "plugin:kit:notes"].into_iter());
    for (typed, meant) in [
        ("gti", "git"),
        ("githbu", "GitHub"),
        ("notes", "plugin:kit:notes"),
    ] {
        assert_eq!(ask(typed), Some(format!("did you mean {meant}?")));
    }
    assert_eq!(["g", "slack", ""].map(ask), [None, None, None]);
}
