//! Tells the samples in a server's instructions from the values that people put in their place.

use mcptend_redact::has_reference;

/// What instructions ask the reader for.
const THINGS: [&str; 27] = [
    "api",
    "cookie",
    "dir",
    "directory",
    "domain",
    "dsn",
    "email",
    "id",
    "instance",
    "jwt",
    "key",
    "name",
    "org",
    "pass",
    "password",
    "pat",
    "path",
    "project",
    "secret",
    "string",
    "token",
    "url",
    "user",
    "username",
    "uuid",
    "value",
    "workspace",
];
/// "Your" in the languages that instructions are most often written in, and the verbs that stand in for it.
const REQUESTS: [&str; 12] = [
    "your", "dein", "deine", "ihr", "seu", "sua", "tu", "votre", "enter", "insert", "paste",
    "replace",
];
/// The same for the scripts that put no space between words, or that no key is written in.
const REQUESTS_IN_OTHER_SCRIPTS: [&str; 6] = ["你的", "您的", "あなたの", "여기에", "ваш", "твой"];
/// Samples that need no other word beside them.
const WHOLE_SAMPLES: [&str; 3] = ["changeme", "placeholder", "replaceme"];
/// The longest phrase that counts as a request, such as `paste your api key here`.
const MOST_WORDS: usize = 6;

/// Whether a value is a sample that the reader was meant to replace, such as `YOUR_API_KEY`.
pub fn is_placeholder(value: &str) -> bool {
    if has_reference(value) {
        return false;
    }
    let value = value.trim().to_lowercase();
    has_slot(&value)
        || is_cut_off(&value)
        || value.contains("/path/to/")
        || REQUESTS_IN_OTHER_SCRIPTS
            .iter()
            .any(|word| value.contains(word))
        || value.starts_with("your.")
        || value.split(['/', '=', ':', '@', '.']).any(is_sample)
}

/// Whether it only says what belongs there, as `access_key` and `password1` do.
pub fn describes_itself(value: &str) -> bool {
    let value = value.to_lowercase();
    let words = words(value.trim_end_matches(|c: char| c.is_ascii_digit()));
    let is_qualifier = |word: &str| ["access", "auth", "bearer", "client", "my"].contains(&word);
    words
        .iter()
        .all(|word| is_thing(word) || is_qualifier(word))
}

/// As in `<api key>`, but not in markup or an address.
fn has_slot(value: &str) -> bool {
    let Some((_, rest)) = value.split_once('<') else {
        return false;
    };
    let Some((inside, _)) = rest.split_once('>') else {
        return false;
    };
    let is_words = inside
        .chars()
        .all(|c| c.is_alphabetic() || " _-".contains(c));
    is_words && inside.len() > 2 && !value.contains("</")
}

/// As in `sk-...`. A sentence may trail off, and Go's `./...` is a pattern.
fn is_cut_off(value: &str) -> bool {
    let Some(start) = value.strip_suffix("...").or(value.strip_suffix('…')) else {
        return false;
    };
    let is_sentence = start.trim_start_matches("bearer ").contains(' ') && !start.ends_with('=');
    !is_sentence && !start.ends_with('/')
}

/// Whether one part of a value, between separators, is a sample.
fn is_sample(part: &str) -> bool {
    let words = words(part);
    let joined = words.concat();
    let is_glued_request = joined.strip_prefix("your").is_some_and(is_thing);
    // Only "your" is telling in the middle of a value: the others are also parts of names.
    let is_request = words.first().is_some_and(|word| REQUESTS.contains(word))
        || words.contains(&"your")
        || words.last() == Some(&"here");
    let names_a_thing = words.iter().any(|word| is_thing(word));
    (is_request && names_a_thing && words.len() <= MOST_WORDS)
        || is_glued_request
        || WHOLE_SAMPLES.contains(&&*joined)
        || is_crossed_out(&words)
}

/// As in `ghp_xxxx`. Three alone may be a name.
fn is_crossed_out(words: &[&str]) -> bool {
    let fewest = if words.len() > 1 { 3 } else { 5 };
    words
        .last()
        .is_some_and(|word| word.len() >= fewest && word.chars().all(|c| c == 'x'))
}

fn is_thing(word: &str) -> bool {
    THINGS.contains(&word)
        || word
            .strip_prefix("api")
            .is_some_and(|rest| THINGS.contains(&rest))
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_values() {
        for value in [
            "<YOUR_API_KEY>",
            "your-key-here",
            "Bearer YOUR_TOKEN",
            "/path/to/notes",
            "ghp_xxxxxxxx",
            "nt-xxx",
            "--token=<token>",
            "CHANGE_ME",
            "nt_live_...",
            "Bearer nt_…",
            "yourpassword",
            "nt_live_YOUR_KEY",
            "votre_clé_api",
            "<你的密钥>",
        ] {
            assert!(is_placeholder(value), "{value}");
        }
        for value in [
            "your-notes-mcp",
            "${YOUR_TOKEN}",
            "Al <al@example.com>",
            "mcp<2",
            "/home/al/here",
            "<b>hi</b>",
            "made-up-1234",
            "./...",
            "Please wait...",
            "xxx",
        ] {
            assert!(!is_placeholder(value), "{value}");
        }
    }
}
