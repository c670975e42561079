//! Regular expressions that are written in the source.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use regex_lite::Regex;

/// A `&'static Regex`, compiled when it is first used.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
            regex_lite::Regex::new($source).expect("the pattern is valid")
        });
        &*PATTERN
    }};
}

pub(crate) use pattern;

/// How many lines [`last_match`] searches.
const SEARCHED_LINES: usize = 400;

/// The first group of the last line that matches, or that whole line where the pattern has no group.
pub(crate) fn last_match<'a>(
    pattern: &'static str,
    lines: impl DoubleEndedIterator<Item = &'a str>,
) -> Option<&'a str> {
    let pattern = compiled(pattern);
    lines.rev().take(SEARCHED_LINES).find_map(|line| {
        let groups = pattern.captures(line)?;
        let first_group = groups.iter().skip(1).flatten().next();
        Some(first_group.map_or(line, |group| group.as_str()))
    })
}

/// As [`pattern!`], for a pattern that comes from a table or from a caller.
fn compiled(source: &'static str) -> Arc<Regex> {
    static KNOWN: Mutex<BTreeMap<&str, Arc<Regex>>> = Mutex::new(BTreeMap::new());
    let compile = || Arc::new(Regex::new(source).expect("a rule's pattern is valid"));
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    Arc::clone(known.entry(source).or_insert_with(compile))
}
