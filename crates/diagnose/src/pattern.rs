//! Regular expressions that are written in the source.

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
    pattern: &str,
    lines: impl DoubleEndedIterator<Item = &'a str>,
) -> Option<&'a str> {
    let pattern = regex_lite::Regex::new(pattern).expect("a rule's pattern is valid");
    lines.rev().take(SEARCHED_LINES).find_map(|line| {
        let groups = pattern.captures(line)?;
        let first_group = groups.iter().skip(1).flatten().next();
        Some(first_group.map_or(line, |group| group.as_str()))
    })
}
