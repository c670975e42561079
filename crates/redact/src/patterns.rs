//! Finds secrets in running text by their look and their surroundings, without knowing their
//! values.

use std::ops::Range;

use crate::names::is_secret_name;
use crate::references::is_literal;
use crate::tokens::{is_vendor_token, private_keys};
use crate::urls::{bare_login_passwords, url_secrets};
use crate::words::{is_common_word, is_number, range_of, words};
use crate::wrapper;

/// How a value is joined to its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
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
        if let Some(secret) = secret_for_word(text, word) {
            ranges.push(range_of(secret, text));
        }
    }
    ranges
}

/// Whether any part of `text` looks like a secret.
pub fn holds_secret(text: &str) -> bool {
    !secret_ranges(text).is_empty()
}

/// The secret that the word at `range` either is or announces.
fn secret_for_word(text: &str, range: Range<usize>) -> Option<&str> {
    let before = &text[..range.start];
    let after = &text[range.end..];
    let word = &text[range];
    if is_vendor_token(word) {
        return Some(word);
    }
    let is_scheme = word.eq_ignore_ascii_case("bearer") || word.eq_ignore_ascii_case("basic");
    if is_scheme && let Some(rest) = after.strip_prefix(' ') {
        return secret_at(rest, Syntax::Prose);
    }
    let secret = assigned_secret(before, word, after)?;
    let is_name = word == "--secret" && wrapper::is_name_in(text, secret);
    (!is_name).then_some(secret)
}

/// The value in `name=value`, `"name": "value"` or `--name value`, where the name announces a
/// secret. `before` and `after` are the text around the name.
fn assigned_secret<'a>(before: &str, name: &str, after: &'a str) -> Option<&'a str> {
    let is_flag = name.starts_with("--");
    let after_quotes = after.trim_start_matches(['"', '\'', '\\']);
    let (separator, rest) = after_quotes.trim_start_matches(' ').split_at_checked(1)?;
    let (value, syntax) = match separator {
        "=" if before.trim_end().ends_with(';') => (rest, Syntax::ConnectionString),
        "=" => (rest, Syntax::Assignment),
        ":" if !rest.starts_with("//") => (rest, Syntax::Prose),
        // As in `["--token", "abc"]`.
        "," if is_flag && after_quotes != after => (rest, Syntax::Assignment),
        "," if is_flag => (rest, Syntax::Prose),
        _ if is_flag && after_quotes.starts_with(' ') => (after_quotes, Syntax::Prose),
        _ => return None,
    };
    // In `${TOKEN:-x}` the name belongs to a reference.
    if !is_secret_name(name) || before.ends_with('{') {
        return None;
    }
    secret_at(value.trim_start_matches([' ', '\\']), syntax)
}

/// The value at the start of `text`, unless it is plainly no secret.
fn secret_at(text: &str, syntax: Syntax) -> Option<&str> {
    if let Some(value) = quoted(text) {
        return is_literal(value).then_some(value);
    }
    let end = if syntax == Syntax::ConnectionString {
        text.find([';', '"', '\n'])
    } else {
        text.find(|c: char| c.is_whitespace() || "\"'`,;&".contains(c))
    };
    let value = &text[..end.unwrap_or(text.len())];

    let is_structure =
        syntax != Syntax::ConnectionString && value.starts_with(['{', '[', '<', '…']);
    let is_sentence = syntax == Syntax::Prose && is_sentence_word(value);
    let is_next_flag = value.starts_with("--");
    // An address has its own rules.
    let is_url = value.contains("://");
    if !is_literal(value) || is_structure || is_sentence || is_next_flag || is_url {
        return None;
    }
    Some(value)
}

/// What stands between the quote at the start of `text` and its partner, or the end of the line.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next()?;
    if !matches!(quote, '"' | '\'') {
        return None;
    }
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

/// Whether `word` goes on with a sentence, as in "invalid token: expired", "missing key: NOTES_KEY"
/// or "bad token: 401".
fn is_sentence_word(word: &str) -> bool {
    let word = word.trim_matches(['.', '(', ')', ':']);
    let is_variable = word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_word = word.len() < 16 && word.chars().all(|c| c.is_alphabetic() || c == '_');
    let is_status = word.len() == 3 && is_number(word);
    is_variable || is_word || is_status || word.split('-').all(is_common_word)
}
