//! Hides known secret values, whole or in pieces, and whatever else looks like a secret.

use std::collections::HashSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::arguments::hidden_arguments;
use crate::clean::Clean;
use crate::patterns::secret_ranges;
use crate::secret::MASK;
use crate::tokens::private_keys;
use crate::words::range_of;

/// Below this length a known value is hidden only where it stands as a whole word.
const SHORTEST_INSIDE_WORDS: usize = 8;
/// Up to this length a value of lower-case letters is taken for a plain word.
const LONGEST_PLAIN_WORD: usize = 10;
/// A server may cut a secret or wrap it over lines, so any piece of this many bytes is hidden.
const SHORT_PIECE: usize = 8;
/// A piece that could be a word or an address must be this long to be hidden.
const LONG_PIECE: usize = 20;
/// Of a longer value only the start is known in pieces.
const LONGEST_IN_PIECES: usize = 16 << 10;

/// Turns any text into [`Clean`] text. [`Secrets::masker`](crate::Secrets::masker) makes one.
pub struct Masker {
    /// Finds the known values where they stand whole.
    whole_values: AhoCorasick,
    /// The short pieces of the credentials that ordinary text would not hold.
    short_pieces: HashSet<[u8; SHORT_PIECE]>,
    /// The long pieces of the credentials, whatever they look like.
    long_pieces: HashSet<[u8; LONG_PIECE]>,
}

impl Masker {
    /// `values` are hidden where they stand whole, and `credentials` in pieces.
    pub(crate) fn new<'a>(
        values: impl Iterator<Item = &'a String>,
        credentials: impl Iterator<Item = &'a String>,
    ) -> Self {
        let whole_values = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(values)
            .expect("config files are far smaller than the automaton's limit");
        let mut masker = Self {
            whole_values,
            short_pieces: HashSet::new(),
            long_pieces: HashSet::new(),
        };
        for credential in credentials {
            let end = credential.floor_char_boundary(LONGEST_IN_PIECES);
            masker.learn_pieces(&credential[..end]);
        }
        masker
    }

    fn learn_pieces(&mut self, credential: &str) {
        let bytes = credential.as_bytes();
        let distinctive = bytes.array_windows().filter(|piece| is_distinctive(piece));
        self.short_pieces.extend(distinctive);
        // Much of an address or a path is also in harmless ones.
        if !credential.contains(['/', '\\']) {
            self.long_pieces.extend(bytes.array_windows::<LONG_PIECE>());
        }
    }

    /// Masks the known values in `text`, and whatever looks like a secret.
    pub fn text(&self, text: &str) -> Clean {
        let mut ranges = secret_ranges(text);
        for found in self.whole_values.find_overlapping_iter(text) {
            if stands_out(text, found.range()) {
                ranges.push(found.range());
            }
        }
        ranges.extend(find_pieces(&self.short_pieces, text));
        ranges.extend(find_pieces(&self.long_pieces, text));
        Clean::plain(&mask_ranges(text, ranges))
    }

    /// Masks each argument as text, and also where the flag before it announces a secret.
    pub fn arguments<S: AsRef<str>>(&self, args: &[S]) -> Vec<Clean> {
        let mut ranges_by_argument = vec![Vec::new(); args.len()];
        for (index, secret) in hidden_arguments(args) {
            ranges_by_argument[index].push(range_of(secret, args[index].as_ref()));
        }
        args.iter()
            .zip(ranges_by_argument)
            .map(|(arg, ranges)| self.text(&mask_ranges(arg.as_ref(), ranges)))
            .collect()
    }

    /// Whether `text`, which may have several lines, would pass unmasked.
    pub fn spares(&self, text: &str) -> bool {
        self.text(text) == Clean::plain(text)
    }
}

/// Masks the private keys in output that is about to be split into lines, since no single line
/// shows that it belongs to a key.
pub fn without_private_keys(text: &str) -> String {
    mask_ranges(text, private_keys(text))
}

/// Puts a mask in place of each range. Ranges that overlap or touch share one mask.
fn mask_ranges(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for range in ranges {
        let is_first = masked.is_empty();
        if is_first || range.start > done {
            masked.push_str(&text[done..range.start]);
            masked.push_str(MASK);
        }
        done = done.max(range.end);
    }
    masked.push_str(&text[done..]);
    masked
}

/// Whether a piece is unlike what a sentence, a name or an address holds.
fn is_distinctive(piece: &[u8; SHORT_PIECE]) -> bool {
    let is_one_token = piece
        .iter()
        .all(|byte| byte.is_ascii_alphanumeric() || b"+/_-!#$%*".contains(byte));
    let has_digit = piece.iter().any(u8::is_ascii_digit);
    let has_inner_capital = piece
        .array_windows()
        .any(|[first, second]| first.is_ascii_lowercase() && second.is_ascii_uppercase());
    is_one_token && (has_digit || has_inner_capital)
}

/// Where any of `pieces` stands in `text`, widened to whole characters.
fn find_pieces<const LENGTH: usize>(
    pieces: &HashSet<[u8; LENGTH]>,
    text: &str,
) -> Vec<Range<usize>> {
    if pieces.is_empty() {
        return Vec::new();
    }
    let windows = text.as_bytes().array_windows::<LENGTH>().enumerate();
    windows
        .filter(|(_, window)| pieces.contains(*window))
        .map(|(at, _)| text.floor_char_boundary(at)..text.ceil_char_boundary(at + LENGTH))
        .collect()
}

/// Whether the known value at `range` is really that value, and not a part of a longer word.
fn stands_out(text: &str, range: Range<usize>) -> bool {
    let before = &text[..range.start];
    let after = &text[range.end..];
    let value = &text[range];
    let is_word_part = |c: char| c.is_alphanumeric() || c == '_';

    // A password that is a plain word, such as `postgres`, is also a part of names and schemes,
    // where it is no secret.
    let is_plain_word =
        value.len() <= LONGEST_PLAIN_WORD && value.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_plain_word {
        let is_name_part = |c: char| is_word_part(c) || c == '-';
        let is_inside_name = before.ends_with(is_name_part) || after.starts_with(is_name_part);
        let is_scheme = after.starts_with("://");
        return !is_inside_name && !is_scheme;
    }

    if value.len() >= SHORTEST_INSIDE_WORDS {
        return true;
    }
    !before.ends_with(is_word_part) && !after.starts_with(is_word_part)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::secrets::Secrets;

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

    #[test]
    fn passwords_are_found_in_each_drivers_spelling() {
        for (text, expected) in [
            (
                "Host=db;Uid=sa;Pwd=a b,c&d;Mode=x",
                "Host=db;Uid=sa;Pwd=••••;Mode=x",
            ),
            ("app:pa55@tcp(db:3306)/shop", "app:••••@tcp(db:3306)/shop"),
            (
                "postgres://app:1999#x@db/shop",
                "postgres://app:••••@db/shop",
            ),
            (
                "'postgres://app:o'clock@db/shop'",
                "'postgres://app:••••@db/shop'",
            ),
            (
                "a -----BEGIN EC PRIVATE KEY-----x-----END EC PRIVATE KEY----- b",
                "a •••• b",
            ),
        ] {
            assert_eq!(masked(text), expected);
        }
    }

    #[test]
    fn a_flag_with_several_meanings_hides_only_a_password() {
        for (line, expected) in [
            ("-y -p notes-mcp@1.0.0 notes", "-y -p notes-mcp@1.0.0 notes"),
            (
                "run -p 127.0.0.1:80:80 -u 1000:1000 a/b:1@sha256:ab",
                "run -p 127.0.0.1:80:80 -u 1000:1000 a/b:1@sha256:ab",
            ),
            (
                "--dsn sqlite:///data/shop.db",
                "--dsn sqlite:///data/shop.db",
            ),
            ("db-mcp -p swordfish", "db-mcp -p ••••"),
            ("-pHunter22 --user root:plain", "-p•••• --user root:••••"),
            ("db-mcp admin Wint3r!day", "db-mcp admin ••••"),
        ] {
            let args: Vec<&str> = line.split(' ').collect();
            assert_eq!(
                Secrets::default().masker().arguments(&args).join(" "),
                expected
            );
        }
    }

    #[test]
    fn a_password_that_is_a_word_garbles_no_sentence() {
        let mut secrets = Secrets::default();
        secrets.add_variable("DB_PASSWORD", "server");
        secrets.add_variable("PGPASSWORD", "postgres");
        let shown = secrets
            .masker()
            .text("the server server-postgres at postgres://a:server@db refuses postgres");
        assert_eq!(
            &*shown,
            "the server server-postgres at postgres://a:••••@db refuses ••••"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn a_known_value_never_survives(
            secret in "[a-zA-Z][a-zA-Z0-9!*é]{8,30}",
            before in ".{0,30}",
            after in ".{0,30}",
        ) {
            let mut secrets = Secrets::default();
            secrets.add_variable("API_KEY", &secret);
            let shown = secrets.masker().text(&[before, secret.clone(), after].concat());
            prop_assert!(!shown.contains(&secret));
            prop_assert!(!shown.contains(char::is_control));
        }

        #[test]
        fn a_cut_or_wrapped_key_leaves_no_long_piece(
            secret in "[a-zA-Z0-9]{24,64}",
            cut in 1..23usize,
        ) {
            let mut secrets = Secrets::default();
            secrets.add_variable("SETTING", &secret);
            let masker = secrets.masker();
            for line in [&secret[..cut], &secret[cut..]] {
                let shown = masker.text(&format!("got {line}..."));
                for start in 0..secret.len() - 12 {
                    prop_assert!(!shown.contains(&secret[start..start + 12]));
                }
            }
        }

        #[test]
        fn no_text_makes_it_panic(
            parts in prop::collection::vec("token|--key|://|[:=@/?\"'\\\\ é{]|Bearer |a1", 0..20),
        ) {
            prop_assert!(!masked(&parts.concat()).contains(char::is_control));
        }
    }
}
