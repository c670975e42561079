//! Tells the words, numbers and paths that people write from what a generator or a password makes.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

/// The words of mcptend's own messages. To mask a password that is one of them would garble every sentence that has
/// the word, and give the password away by that. It is hidden only where its place shows it to be one.
static COMMON_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("common_words.txt")
        .split_whitespace()
        .collect()
});

const SWITCHES: [&str; 12] = [
    "true", "false", "yes", "no", "on", "off", "none", "null", "0", "1", "oauth", "bearer",
];
const CAPITALISED_ROOTS: [&str; 6] = [
    "Applications",
    "Developer",
    "Library",
    "System",
    "Users",
    "Volumes",
];
const LONGEST_WORD: usize = 20;
/// A longer number may be a card's or an account's.
const LONGEST_NUMBER: usize = 9;
/// As in `4o`, `k8s` and `utf8`.
const LONGEST_ABBREVIATION: usize = 5;

pub fn is_common_word(text: &str) -> bool {
    COMMON_WORDS.contains(&*text.to_lowercase())
}

pub(crate) fn is_switch(value: &str) -> bool {
    SWITCHES.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Words and short numbers with the usual marks between them, as in `eu-north-1`, `en_US.UTF-8` or `localhost:8080`.
pub(crate) fn is_plain_name(text: &str) -> bool {
    let is_mark = |character: char| "-_.,:/".contains(character);
    let mut parts = text.split(is_mark).peekable();
    while let Some(part) = parts.next() {
        // The first number of a version clings to the name, as in `python3.12`.
        let has_version = parts.peek().is_some_and(|next| is_number(next));
        let name = part.trim_end_matches(|c: char| has_version && c.is_ascii_digit());
        if !(name.is_empty() || is_plain_part(part) || is_word(name)) || part.len() > LONGEST_WORD {
            return false;
        }
        if is_number(part) && part.len() > LONGEST_NUMBER {
            return false;
        }
    }
    true
}

fn is_plain_part(part: &str) -> bool {
    let is_abbreviation =
        part.len() <= LONGEST_ABBREVIATION && part.chars().all(|c| c.is_ascii_alphanumeric());
    // As in `256color`.
    let after_number = part.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_counted = part.len() - after_number.len() <= 3 && is_word(after_number);
    is_number(part) || is_abbreviation || is_counted || is_common_word(part)
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Letters in one case, or in the humps of a name such as `streamableHttp`.
fn is_word(text: &str) -> bool {
    const SHORTEST_HUMP: usize = 2;
    if text.is_empty() || !text.chars().all(char::is_alphabetic) {
        return false;
    }
    let mut humps = text.split(char::is_uppercase).skip(1);
    !text.contains(char::is_lowercase) || humps.all(|rest| rest.len() >= SHORTEST_HUMP)
}

/// A key in base64 may begin with a slash too, but hardly with a folder's name.
pub(crate) fn is_path(value: &str) -> bool {
    let has_drive = value
        .get(1..3)
        .is_some_and(|rest| rest == ":\\" || rest == ":/")
        && value.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_relative = ["~/", "./", "../", "~\\", ".\\", "..\\", "\\\\"]
        .iter()
        .any(|start| value.starts_with(start));
    let Some(rest) = value.strip_prefix('/') else {
        return has_drive || is_relative || [".", "..", "~"].contains(&value);
    };
    let root = rest.split(['/', ':']).next().unwrap_or(rest);
    let is_folder_name =
        root.len() >= 3 && !root.contains(|c: char| c.is_uppercase() || "+=".contains(c));
    rest.is_empty()
        || CAPITALISED_ROOTS.contains(&root)
        || (is_folder_name && !looks_random(root, 8))
}

/// Letters and digits mixed as no word or version is.
pub(crate) fn looks_random(text: &str, shortest: usize) -> bool {
    let is_mixed = |part: &str| {
        part.len() >= 8 && part.contains(char::is_alphabetic) && part.contains(char::is_numeric)
    };
    text.len() >= shortest
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_+=%".contains(c))
        && text.split(['-', '_']).any(is_mixed)
}

pub(crate) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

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
