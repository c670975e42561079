//! Shows the shape of a line from a file that does not parse, with none of its values.

use crate::clean::Clean;

/// Leaves only the keys and the punctuation of `line`. Nothing is known about a file that does not
/// parse, so any value may be a secret.
pub fn outline(line: &str) -> Clean {
    let mut shown = String::new();
    let mut rest = line;
    let mut expects_key = true;
    while let Some(first) = rest.chars().next() {
        let (token, after) = rest.split_at(token_length(rest, first));
        if is_punctuation(first) || (expects_key && is_key(token, after)) {
            shown.push_str(token);
        } else {
            push_hidden_value(&mut shown, token);
        }
        if !first.is_whitespace() {
            // A key may follow a closing quote, since the comma between them may be missing.
            expects_key = matches!(first, '{' | ',') || token.ends_with(is_quote);
        }
        rest = after;
    }
    Clean::plain(&shown)
}

/// Whether `token` is a simple name that has a `:` or a `=` after it.
fn is_key(token: &str, after: &str) -> bool {
    let name = token.trim_matches(is_quote);
    let is_name_part = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    after.trim_start().starts_with([':', '=']) && name.chars().all(is_name_part)
}

/// Writes `…` in place of a value, and keeps the quotes that the value has.
fn push_hidden_value(shown: &mut String, value: &str) {
    let mut characters = value.chars();
    if let Some(first) = characters.next()
        && is_quote(first)
    {
        shown.push(first);
    }
    shown.push('…');
    if let Some(last) = characters.next_back()
        && is_quote(last)
    {
        shown.push(last);
    }
}

/// The length of the punctuation mark, quoted string or bare word that `text` starts with. `first`
/// is the first character of `text`.
fn token_length(text: &str, first: char) -> usize {
    if is_punctuation(first) {
        return first.len_utf8();
    }
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            // An escaped character ends nothing.
            characters.next();
        } else if is_quote(first) {
            if closes_quote(first, character) {
                return at + character.len_utf8();
            }
        } else if matches!(character, ' ' | ':' | '=' | ',' | '}' | ']') {
            return at;
        }
    }
    text.len()
}

/// A straight quote is closed by the same quote, and a curly one by any.
fn closes_quote(opening: char, character: char) -> bool {
    if opening.is_ascii() {
        character == opening
    } else {
        is_quote(character)
    }
}

fn is_punctuation(character: char) -> bool {
    character.is_whitespace() || "{}[]:,=".contains(character)
}

fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '“' | '”' | '‘' | '’')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_keys_and_punctuation_are_left() {
        assert_eq!(
            &*outline(r#"{"env": {"PIN": "1234" "B": 7}}"#),
            r#"{"env": {"PIN": "…" "B": …}}"#
        );
        assert_eq!(&*outline(r#"  "PIN": "12,a:34"#), r#"  "PIN": "…"#);
        assert_eq!(&*outline("pin = abc:def"), "pin = …:…");
        assert_eq!(&*outline("“command”: “npx”,"), "“command”: “…”,");
    }
}
