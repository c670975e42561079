//! Mends JSON as JavaScript writes it, in a config file or in a reply.

use std::ops::Range;

/// The UTF-16 units that come first and second in a pair.
const HIGH_SURROGATES: Range<u16> = 0xd800..0xdc00;
const LOW_SURROGATES: Range<u16> = 0xdc00..0xe000;
/// The length of `\uXXXX`.
const ESCAPE_LENGTH: usize = 6;

/// Puts `\ufffd` in place of each escaped surrogate that has no partner. No offset changes.
///
/// JavaScript writes half an emoji when it cuts a string, and reads it back. A Rust string cannot
/// hold one.
pub fn without_lone_surrogates(text: &str) -> String {
    let mut mended = text.to_owned();
    // A backslash before this offset is part of an escape that has been read.
    let mut read_to = 0;
    for (at, _) in text.match_indices('\\') {
        if at < read_to {
            continue;
        }
        let is_high = is_escape_in(text, at, HIGH_SURROGATES);
        if is_high && is_escape_in(text, at + ESCAPE_LENGTH, LOW_SURROGATES) {
            read_to = at + 2 * ESCAPE_LENGTH;
        } else if is_high || is_escape_in(text, at, LOW_SURROGATES) {
            mended.replace_range(at..at + ESCAPE_LENGTH, r"\ufffd");
        } else {
            // The escaped character may be a backslash itself.
            read_to = at + 2;
        }
    }
    mended
}

/// Whether a `\uXXXX` stands at `at`, and names one of `units`.
fn is_escape_in(text: &str, at: usize, units: Range<u16>) -> bool {
    text.get(at..at + ESCAPE_LENGTH)
        .and_then(|escape| escape.strip_prefix(r"\u"))
        .and_then(|digits| u16::from_str_radix(digits, 16).ok())
        .is_some_and(|unit| units.contains(&unit))
}
