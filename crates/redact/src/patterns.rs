//! Finds secrets in running text by their look and their surroundings, without knowing their values.

use std::ops::Range;

use crate::tokens::{is_vendor_token, private_keys};
use crate::urls::bare_login_passwords;
use crate::words::{is_common_word, is_number, range_of, words};
use crate::{is_literal, is_secret_name, url_secrets};

/// How a value is joined to its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    /// `name=value`.
    Assignment,
    /// `…;name=value;…`, where the value may hold anything but a semicolon.
    ConnectionString,
    /// `name: value` or `name value`, which may just as well be a sentence.
    Prose,
}

/// Every place in `text` that looks like a secret. The ranges may overlap.
pub(crate) fn secret_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = url_secrets(text);
    ranges.extend(bare_login_passwords(text));
    ranges.extend(private_keys(text));
    for word in words(text) {
        let name = &text[word.clone()];
        let is_scheme = name.eq_ignore_ascii_case("bearer") || name.eq_ignore_ascii_case("basic");
        let value = match text[word.end..].strip_prefix(' ') {
            _ if is_vendor_token(name) => Some(name),
            Some(rest) if is_scheme => secret_at(rest, Joint::Prose),
            _ => assigned_secret(text, word),
        };
        ranges.extend(value.map(|value| range_of(value, text)));
    }
    ranges
}

pub fn holds_secret(text: &str) -> bool {
    !secret_ranges(text).is_empty()
}

/// The value in `name=value`, `"name": "value"` or `--name value`, where the name announces a secret.
fn assigned_secret(text: &str, word: Range<usize>) -> Option<&str> {
    let (before, name) = (&text[..word.start], &text[word.clone()]);
    let is_flag = name.starts_with("--");
    let rest = text[word.end..].trim_start_matches(['"', '\'', '\\']);
    let (value, joint) = match rest.trim_start_matches(' ').split_at_checked(1)? {
        ("=", value) if before.trim_end().ends_with(';') => (value, Joint::ConnectionString),
        ("=", value) => (value, Joint::Assignment),
        (":", value) if !value.starts_with("//") => (value, Joint::Prose),
        (",", value) if is_flag => (value, Joint::Assignment),
        _ if is_flag && rest.starts_with(' ') => (rest, Joint::Prose),
        _ => return None,
    };
    // In `${TOKEN:-x}` the name is a reference's.
    if !is_secret_name(name) || before.ends_with('{') {
        return None;
    }
    secret_at(value.trim_start_matches([' ', '\\']), joint)
}

/// The value at the start of `text`, unless it is plainly none.
fn secret_at(text: &str, joint: Joint) -> Option<&str> {
    if let Some(value) = quoted(text) {
        return Some(value).filter(|value| is_literal(value));
    }
    let value = match joint {
        Joint::ConnectionString => text.split([';', '"', '\n']).next()?,
        _ => text
            .split(|c: char| c.is_whitespace() || "\"'`,;&".contains(c))
            .next()?,
    };
    let is_structure = joint != Joint::ConnectionString && value.starts_with(['{', '[', '<', '…']);
    let is_sentence = joint == Joint::Prose && is_ordinary(value);
    // An address has its own rules.
    let is_other = value.starts_with("--") || value.contains("://");
    (is_literal(value) && !is_structure && !is_sentence && !is_other).then_some(value)
}

/// What stands between the quote at the start of `text` and its partner, or the end of the line.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inside = &text[1..];
    let mut characters = inside.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == quote || character == '\n' {
            return Some(&inside[..at]);
        }
        if character == '\\' {
            characters.next();
        }
    }
    Some(inside)
}

/// As in "invalid token: expired", "missing key: NOTES_KEY" or "bad token: 401".
fn is_ordinary(word: &str) -> bool {
    let word = word.trim_matches(['.', '(', ')', ':']);
    let is_variable = word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_word = word.len() < 16 && word.chars().all(|c| c.is_alphabetic() || c == '_');
    let is_status = word.len() == 3 && is_number(word);
    is_variable || is_word || is_status || word.split('-').all(is_common_word)
}
