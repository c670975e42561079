//! Tells a value that is written out from a reference to one.

use crate::secret::MASK;
use crate::words::{is_path, is_plain_name, is_switch};

/// How each kind of reference opens and closes.
const BRACKETS: [(&str, char); 5] = [
    ("${", '}'),
    ("{env:", '}'),
    ("{file:", '}'),
    ("{secret:", '}'),
    ("$(", ')'),
];

/// Whether `text` refers to a variable in any agent's syntax.
pub fn has_reference(text: &str) -> bool {
    without_references(text).len() < text.len()
}

/// Whether a value under a secret's name is worth hiding: it is no reference, switch or path.
pub fn is_literal(value: &str) -> bool {
    !value.is_empty()
        && !is_reference(value)
        && !is_path(value)
        && !is_switch(value)
        && !value.contains(MASK)
}

/// A password may hold what looks like a reference, but then the rest of it is no plain word.
fn is_reference(value: &str) -> bool {
    let rest = without_references(value);
    let has_reference = rest.len() < value.len();
    has_reference && rest.split([' ', '=', '@', '\\']).all(is_plain_name)
}

/// Takes out every reference in brackets, and a `$NAME` or `%NAME%` at the end.
pub(crate) fn without_references(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    // An opening that is never closed ends the search, so that the time stays linear.
    while let Some((start, closing)) = first_opening(rest)
        && let Some(length) = rest[start..].find(closing)
    {
        kept.push_str(&rest[..start]);
        // A nested reference, such as `${A:-${B}}`, ends in several braces.
        rest = rest[start + length + 1..].trim_start_matches('}');
    }
    kept.push_str(without_final_variable(rest));
    kept
}

/// Where the first reference in brackets starts, and the character that closes it.
fn first_opening(text: &str) -> Option<(usize, char)> {
    for (at, _) in text.match_indices(['$', '{']) {
        for (opening, closing) in BRACKETS {
            if text[at..].starts_with(opening) {
                return Some((at, closing));
            }
        }
    }
    None
}

/// Takes off the last word if it is `$NAME` or `%NAME%`.
fn without_final_variable(text: &str) -> &str {
    let last_word = text.rsplit([' ', '=', ':']).next().unwrap_or(text);
    let name = last_word
        .strip_prefix('$')
        .or_else(|| last_word.strip_prefix('%')?.strip_suffix('%'));
    if name.is_some_and(is_variable_name) {
        &text[..text.len() - last_word.len()]
    } else {
        text
    }
}

pub(crate) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}
