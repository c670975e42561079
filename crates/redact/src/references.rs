//! Tells a value that is written out from a reference to one.

use crate::MASK;
use crate::words::{is_path, is_plain_name, is_switch};

const BRACKETS: [(&str, char); 4] = [("${", '}'), ("{env:", '}'), ("{file:", '}'), ("$(", ')')];

/// Whether `text` refers to a variable in any agent's syntax.
pub fn has_reference(text: &str) -> bool {
    without_references(text).len() < text.len()
}

/// Whether a value under a secret's name is worth hiding: it is no reference, switch or path.
pub fn is_literal(value: &str) -> bool {
    // A password may hold what looks like a reference, but then the rest of it is no plain word.
    let is_reference = has_reference(value) && {
        let rest = without_references(value);
        rest.split([' ', '=', '@', '\\']).all(is_plain_name)
    };
    !value.is_empty()
        && !is_reference
        && !is_path(value)
        && !is_switch(value)
        && !value.contains(MASK)
}

pub(crate) fn without_references(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    // An opening that is never closed ends the search, so that the time stays linear.
    while let Some((start, closing)) = first_opening(rest)
        && let Some(length) = rest[start..].find(closing)
    {
        kept.push_str(&rest[..start]);
        rest = rest[start + length + 1..].trim_start_matches('}');
    }
    let last_word = rest.rsplit([' ', '=', ':']).next().unwrap_or(rest);
    let name = last_word
        .strip_prefix('$')
        .or_else(|| last_word.strip_prefix('%')?.strip_suffix('%'));
    if name.is_some_and(is_variable_name) {
        rest = &rest[..rest.len() - last_word.len()];
    }
    kept + rest
}

fn first_opening(text: &str) -> Option<(usize, char)> {
    text.match_indices(['$', '{']).find_map(|(at, _)| {
        let (_, closing) = BRACKETS
            .iter()
            .find(|(opening, _)| text[at..].starts_with(opening))?;
        Some((at, *closing))
    })
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}
