use crate::Clean;

/// A line of a file that does not parse, with only its keys and punctuation left. Nothing is known about such a
/// file, so any value may be a secret.
pub fn outline(line: &str) -> Clean {
    let mut shown = String::new();
    let mut rest = line;
    let mut expects_key = true;
    while let Some(first) = rest.chars().next() {
        let is_punctuation = first.is_whitespace() || "{}[]:,=".contains(first);
        let (token, after) = rest.split_at(if is_punctuation {
            first.len_utf8()
        } else {
            token_length(rest, first)
        });
        let name = token.trim_matches(is_quote);
        let is_key = expects_key
            && after.trim_start().starts_with([':', '='])
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        if is_punctuation || is_key {
            shown.push_str(token);
        } else {
            shown.extend(token.chars().next().filter(|&c| is_quote(c)));
            shown.push('…');
            shown.extend(token.chars().skip(1).last().filter(|&c| is_quote(c)));
        }
        if !first.is_whitespace() {
            expects_key = matches!(first, '{' | ',') || token.ends_with(is_quote);
        }
        rest = after;
    }
    Clean::plain(&shown)
}

fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '“' | '”' | '‘' | '’')
}

fn token_length(text: &str, first: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            _ if is_quote(first)
                && (character == first || (!first.is_ascii() && is_quote(character))) =>
            {
                return at + character.len_utf8();
            }
            ' ' | ':' | '=' | ',' | '}' | ']' if !is_quote(first) => return at,
            _ => {}
        }
    }
    text.len()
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
