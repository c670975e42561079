//! Tells the words, numbers and paths that people write from what a generator or a password makes.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

/// The words of mcptend's own messages.
///
/// Masking a password that is one of them would garble every sentence that has the word, and that
/// would give the password away. It is hidden only where its place shows it to be a password.
static COMMON_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("common_words.txt")
        .split_whitespace()
        .collect()
});

/// Values that turn something on or off, or choose a method, as in `AUTH=none`.
const SWITCHES: [&str; 12] = [
    "true", "false", "yes", "no", "on", "off", "none", "null", "0", "1", "oauth", "bearer",
];
/// The top-level folders of macOS that have a capital.
const CAPITALISED_ROOTS: [&str; 6] = [
    "Applications",
    "Developer",
    "Library",
    "System",
    "Users",
    "Volumes",
];
/// How a path may begin, other than with a slash or a drive.
const PATH_STARTS: [&str; 7] = ["~/", "./", "../", r"~\", r".\", r"..\", r"\\"];
const LONGEST_WORD: usize = 20;
/// A longer number may be a card's or an account's.
const LONGEST_NUMBER: usize = 9;
/// As in `4o`, `k8s` and `utf8`.
const LONGEST_ABBREVIATION: usize = 5;

/// Whether `text` is a word of mcptend's own messages, in any letter case.
pub fn is_common_word(text: &str) -> bool {
    COMMON_WORDS.contains(&*text.to_lowercase())
}

pub(crate) fn is_switch(value: &str) -> bool {
    SWITCHES.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether `text` is words and short numbers with the usual marks between them, as in `eu-north-1`,
/// `en_US.UTF-8` or `localhost:8080`.
pub(crate) fn is_plain_name(text: &str) -> bool {
    let mut parts = text.split(['-', '_', '.', ',', ':', '/']).peekable();
    while let Some(part) = parts.next() {
        if is_too_long(part) {
            return false;
        }
        // The first number of a version is joined to the name, as in `python3.12`.
        let has_version = parts.peek().is_some_and(|next| is_number(next));
        let name = if has_version {
            part.trim_end_matches(|c: char| c.is_ascii_digit())
        } else {
            part
        };
        let is_plain = name.is_empty() || is_plain_part(part) || is_word(name);
        if !is_plain {
            return false;
        }
    }
    true
}

fn is_too_long(part: &str) -> bool {
    part.len() > LONGEST_WORD || (is_number(part) && part.len() > LONGEST_NUMBER)
}

fn is_plain_part(part: &str) -> bool {
    let is_abbreviation =
        part.len() <= LONGEST_ABBREVIATION && part.chars().all(|c| c.is_ascii_alphanumeric());
    // As in `256color`.
    let after_number = part.trim_start_matches(|c: char| c.is_ascii_digit());
    let digit_count = part.len() - after_number.len();
    let is_counted = digit_count <= 3 && is_word(after_number);
    is_number(part) || is_abbreviation || is_counted || is_common_word(part)
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `text` is letters in one case, or in the humps of a name such as `streamableHttp`.
fn is_word(text: &str) -> bool {
    const SHORTEST_HUMP: usize = 2;
    if text.is_empty() || !text.chars().all(char::is_alphabetic) {
        return false;
    }
    if !text.contains(char::is_lowercase) {
        return true;
    }
    let mut after_capitals = text.split(char::is_uppercase).skip(1);
    after_capitals.all(|hump| hump.len() >= SHORTEST_HUMP)
}

/// Whether `value` begins as a path does on any platform.
pub(crate) fn is_path(value: &str) -> bool {
    if let Some(rest) = value.strip_prefix('/') {
        let root = rest.split(['/', ':']).next().unwrap_or(rest);
        return rest.is_empty() || is_root_folder(root);
    }
    has_drive(value)
        || PATH_STARTS.iter().any(|start| value.starts_with(start))
        || matches!(value, "." | ".." | "~")
}

/// A key in base64 may begin with a slash too, but hardly with a folder's name.
fn is_root_folder(name: &str) -> bool {
    if CAPITALISED_ROOTS.contains(&name) {
        return true;
    }
    let may_be_base64 = name.contains(|c: char| c.is_uppercase() || "+=".contains(c));
    name.len() >= 3 && !may_be_base64 && !looks_random(name, 8)
}

/// Whether `value` begins like `C:\` or `C:/`.
fn has_drive(value: &str) -> bool {
    matches!(value.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
}

/// Whether `text` has at least `shortest` bytes, and mixes letters and digits as no word or version
/// does.
pub(crate) fn looks_random(text: &str, shortest: usize) -> bool {
    let is_mixed = |part: &str| {
        part.len() >= 8 && part.contains(char::is_alphabetic) && part.contains(char::is_numeric)
    };
    let is_token_part = |c: char| c.is_ascii_alphanumeric() || "-_+=%".contains(c);
    text.len() >= shortest
        && text.chars().all(is_token_part)
        && text.split(['-', '_']).any(is_mixed)
}

pub(crate) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

/// Where each run of word characters lies in `text`.
pub(crate) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split(|c| !is_word_character(c))
        .filter(|word| !word.is_empty())
        .map(|word| range_of(word, text))
}

/// Where `part`, which is a slice of `text`, lies in it.
pub(crate) fn range_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}
