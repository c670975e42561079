//! JSON as JavaScript writes it, in a config file or in a reply.

/// JavaScript writes half an emoji when it cuts a string, and reads it back; a Rust string cannot hold one.
pub fn without_lone_surrogates(text: &str) -> String {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut whole, mut done) = (text.to_owned(), 0);
    for (at, _) in text.match_indices('\\') {
        match unit(at) {
            _ if at < done => {}
            Some(0xd800..0xdc00) if matches!(unit(at + 6), Some(0xdc00..0xe000)) => done = at + 12,
            Some(0xd800..0xe000) => whole.replace_range(at..at + 6, "\\ufffd"),
            _ => done = at + 2,
        }
    }
    whole
}
