use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::patterns::{is_literal, looks_random, secret_ranges};
use crate::{Clean, argument_secrets, is_secret_name};

pub const MASK: &str = "••••";
/// Shorter values would blank ordinary words. They are still hidden beside their names.
const SHORTEST_KNOWN: usize = 4;
/// Below this length a known value is hidden only where it stands as a whole word.
const SHORTEST_INSIDE_WORDS: usize = 8;
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const PUBLIC_HEADERS: [&str; 6] = [
    "accept",
    "content-type",
    "host",
    "mcp-protocol-version",
    "origin",
    "user-agent",
];

/// Collects the secret values of a run, in every spelling that a server or a file may give them.
#[derive(Clone, Default)]
pub struct Secrets(BTreeSet<String>);

impl Secrets {
    pub fn add(&mut self, value: &str) {
        self.add_parts(value, is_literal);
    }

    /// Also takes what is no secret by its form, such as a path.
    pub fn add_any(&mut self, value: &str) {
        self.add_parts(value, |_| true);
    }

    fn add_parts(&mut self, value: &str, is_wanted: fn(&str) -> bool) {
        let lines = value.lines().flat_map(|line| line.split("\\n"));
        for part in lines
            .chain([value])
            .map(str::trim)
            .filter(|part| part.len() >= SHORTEST_KNOWN && is_wanted(part))
        {
            let quoted = serde_json::Value::from(part).to_string();
            self.0.insert(quoted[1..quoted.len() - 1].to_owned());
            self.0
                .insert(utf8_percent_encode(part, URL_ESCAPED).to_string());
            self.0
                .insert(percent_decode_str(part).decode_utf8_lossy().into_owned());
            self.0.insert(part.to_owned());
        }
    }

    /// Adds whatever looks like a secret in a URL, a command line or other text, and the default of a reference.
    pub fn add_found_in(&mut self, text: &str) {
        secret_ranges(text)
            .into_iter()
            .for_each(|range| self.add(&text[range]));
    }

    pub fn add_variable(&mut self, name: &str, value: &str) {
        if is_secret_name(name) || looks_random(value, 12) {
            self.add_credential(value);
        }
        self.add_found_in(value);
    }

    pub fn add_header(&mut self, name: &str, value: &str) {
        let is_public = PUBLIC_HEADERS
            .iter()
            .any(|public| name.eq_ignore_ascii_case(public));
        if is_secret_name(name) || (!is_public && value.len() >= SHORTEST_INSIDE_WORDS) {
            self.add_credential(value);
        }
    }

    pub fn add_arguments<S: AsRef<str>>(&mut self, args: &[S]) {
        argument_secrets(args)
            .into_iter()
            .for_each(|(_, secret)| self.add_credential(secret));
        let is_digest = |arg: &str| arg.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        let is_opaque = |arg: &&str| {
            !arg.starts_with('-') && !arg.contains('=') && looks_random(arg, 24) && !is_digest(arg)
        };
        args.iter()
            .map(AsRef::as_ref)
            .filter(is_opaque)
            .for_each(|arg| self.add(arg));
    }

    /// Servers quote a credential with or without its scheme, and `${KEY:-value}` holds one as its default.
    fn add_credential(&mut self, value: &str) {
        let is_scheme = |word: &str| {
            ["bearer", "basic", "token", "apikey"]
                .iter()
                .any(|scheme| word.eq_ignore_ascii_case(scheme))
        };
        self.add(
            value
                .split_once(' ')
                .filter(|(first, _)| is_scheme(first))
                .map_or(value, |(_, rest)| rest),
        );
        if let Some((default, _)) = value
            .split_once(":-")
            .and_then(|(_, rest)| rest.split_once('}'))
        {
            self.add(default);
        }
    }

    /// The longest first, so that none is replaced inside another.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let mut values: Vec<&str> = self.0.iter().map(String::as_str).collect();
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        values.into_iter()
    }

    pub fn masker(&self) -> Masker {
        let known = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(&self.0);
        Masker {
            known: known.expect("config files are far smaller than the automaton's limit"),
        }
    }
}

/// Hides known secret values, and whatever else looks like a secret.
pub struct Masker {
    known: AhoCorasick,
}

impl Masker {
    pub fn text(&self, text: &str) -> Clean {
        let mut ranges = secret_ranges(text);
        ranges.extend(
            self.known
                .find_overlapping_iter(text)
                .map(|found| found.range())
                .filter(|range| stands_out(text, range)),
        );
        ranges.sort_by_key(|range| range.start);
        let mut masked = String::with_capacity(text.len());
        let mut shown_to = 0;
        for range in ranges {
            if range.start > shown_to || masked.is_empty() {
                masked.push_str(&text[shown_to..range.start]);
                masked.push_str(MASK);
            }
            shown_to = shown_to.max(range.end);
        }
        masked.push_str(&text[shown_to..]);
        Clean::plain(&masked)
    }

    pub fn arguments<S: AsRef<str>>(&self, args: &[S]) -> Vec<Clean> {
        let mut masked: Vec<String> = args.iter().map(|arg| arg.as_ref().to_owned()).collect();
        for (index, secret) in argument_secrets(args) {
            masked[index] = masked[index].replace(secret, MASK);
        }
        masked.iter().map(|arg| self.text(arg)).collect()
    }

    /// Whether `text`, which may have several lines, would pass unmasked.
    pub fn spares(&self, text: &str) -> bool {
        self.text(text) == Clean::plain(text)
    }
}

fn stands_out(text: &str, range: &Range<usize>) -> bool {
    let is_inside_word = |c: char| c.is_alphanumeric() || c == '_';
    range.len() >= SHORTEST_INSIDE_WORDS
        || !(text[..range.start].ends_with(is_inside_word)
            || text[range.end..].starts_with(is_inside_word))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn masked(text: &str) -> String {
        Secrets::default().masker().text(text).to_string()
    }

    #[test]
    fn secrets_are_found_by_their_surroundings() {
        for (text, expected) in [
            ("postgres://app:p@ss@db/x", "postgres://app:••••@db/x"),
            ("postgres://app:pa/ss#1@db/x", "postgres://app:••••@db/x"),
            (
                "https://h/mcp?api_key=abc&page=2",
                "https://h/mcp?api_key=••••&page=2",
            ),
            ("https://h/s/Zk81mQp0aa7Lw2Xy/mcp", "https://h/s/••••/mcp"),
            (
                "Authorization: Bearer abc123def",
                "Authorization: Bearer ••••",
            ),
            (
                r#"{"password": "two \" words", "user": "al"}"#,
                r#"{"password": "••••", "user": "al"}"#,
            ),
            (r#"["--token", "abc"]"#, r#"["--token", "••••"]"#),
            ("run --api-key abc123 now", "run --api-key •••• now"),
            ("DB_PASSWORD=plain next", "DB_PASSWORD=•••• next"),
            ("got ghp_0123456789abcdefghijABCD!", "got ••••!"),
        ] {
            assert_eq!(masked(text), expected);
        }
    }

    #[test]
    fn ordinary_text_and_references_are_spared() {
        for text in [
            "task-management-server-for-teams sk-learn-model-server-tools",
            "Invalid token: expired. KeyError: 'NOTES_TOKEN'",
            "Missing API key: NOTES_API_KEY",
            r#""API_KEY": "${env:API_KEY}", "Authorization": "Bearer $TOKEN""#,
            "--author someone MAX_TOKENS=100000 TOKEN_FILE=/etc/token",
            "http://localhost:3000/@scope/pkg git@3f2a9c81d0e4b7a65f2a9c81d0e4b7a65f2a9c81",
        ] {
            assert_eq!(masked(text), text);
        }
    }

    #[test]
    fn arguments_are_masked_by_their_flags() {
        let args = [
            "--token",
            "abc",
            "--header",
            "X-Api-Key: a b",
            "-e",
            "PASSWORD=x y",
            "--port",
            "80",
        ];
        let shown = Secrets::default().masker().arguments(&args).join("|");
        assert_eq!(
            shown,
            "--token|••••|--header|X-Api-Key: ••••|-e|PASSWORD=••••|--port|80"
        );
    }

    #[test]
    fn a_known_value_is_hidden_in_its_other_spellings() {
        let mut secrets = Secrets::default();
        secrets.add_variable("PASSWORD", "a\"b c/d!e");
        assert_eq!(
            &*secrets.masker().text(r#"a\"b c/d!e or a%22b%20c%2Fd%21e"#),
            "•••• or ••••"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_known_value_never_survives(secret in "[a-zA-Z][a-zA-Z0-9!*é]{8,30}", before in ".{0,30}", after in ".{0,30}") {
            let mut secrets = Secrets::default();
            secrets.add_variable("API_KEY", &secret);
            let shown = secrets.masker().text(&[before, secret.clone(), after].concat());
            prop_assert!(!shown.contains(&secret));
            prop_assert!(!shown.contains(char::is_control));
        }

        #[test]
        fn no_text_makes_it_panic(parts in prop::collection::vec("token|--key|://|[:=@/?\"'\\\\ é{]|Bearer |a1", 0..20)) {
            prop_assert!(!masked(&parts.concat()).contains(char::is_control));
        }
    }
}
