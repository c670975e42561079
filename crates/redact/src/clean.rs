//! Text that cannot steer a terminal or a CI runner.

use std::borrow::Borrow;
use std::fmt::{self, Write};
use std::ops::Deref;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// One line of text that is safe to print: it holds no control character and nothing that reorders
/// or hides text.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline, description = "")]
pub struct Clean(String);

impl Clean {
    /// Escapes `text` and masks nothing. This is for names and paths, which identify things.
    pub fn plain(text: &str) -> Self {
        let mut clean = String::with_capacity(text.len());
        for character in text.chars() {
            match character {
                '\t' => clean.push(' '),
                _ if character.is_control() || is_invisible(character) => {
                    let _ = write!(clean, "{}", character.escape_default());
                }
                _ => clean.push(character),
            }
        }
        Self(without_workflow_commands(clean))
    }

    /// Keeps this many characters, and puts `…` in place of any more.
    ///
    /// Cutting comes after masking, or half a secret would escape the mask.
    pub fn shortened(mut self, characters: usize) -> Self {
        if let Some((end, _)) = self.0.char_indices().nth(characters) {
            self.0.replace_range(end.., "…");
        }
        self
    }
}

/// Breaks up what CI runners would obey: `##[name]` and `##vso[name]` anywhere in a line of output,
/// and `::name::` at its start.
fn without_workflow_commands(mut text: String) -> String {
    if text.contains("##") {
        text = text.replace("##[", r"##\[").replace("##vso[", r"##vso\[");
    }
    if let Some(rest) = text.trim_start().strip_prefix("::")
        && rest.starts_with(char::is_alphabetic)
        && rest.contains("::")
    {
        text = text.replacen("::", r":\:", 1);
    }
    text
}

/// Whether a character takes no room on screen, or changes the direction of the text around it.
pub fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' // soft hyphen
            | '\u{61c}' // Arabic letter mark
            | '\u{180e}' // Mongolian vowel separator
            | '\u{200b}' // zero-width space
            | '\u{200e}' // left-to-right mark
            | '\u{200f}' // right-to-left mark
            | '\u{2028}'..='\u{202e}' // line and paragraph separators, embeddings and overrides
            | '\u{2060}'..='\u{2069}' // word joiner, invisible operators and isolates
            | '\u{feff}' // byte order mark
            | '\u{e0000}'..='\u{e01ef}' // tags and variation selectors
    )
}

/// Escapes the text again, since anyone may have written the file that it is read from.
impl<'de> Deserialize<'de> for Clean {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::plain(&text))
    }
}

impl Deref for Clean {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Clean {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Clean {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_become_visible_text() {
        assert_eq!(
            &*Clean::plain("a\x1b[2J\n::error::\u{202e}\u{9b}é"),
            r"a\u{1b}[2J\n::error::\u{202e}\u{9b}é"
        );
    }

    #[test]
    fn no_text_becomes_a_command_of_a_ci_runner() {
        for (text, shown) in [
            (" ::error file=a::b", r" :\:error file=a::b"),
            (
                "a ###[error]b ##vso[task.complete]",
                r"a ###\[error]b ##vso\[task.complete]",
            ),
            ("::1 and a::b, ## [c]", "::1 and a::b, ## [c]"),
        ] {
            assert_eq!(&*Clean::plain(text), shown);
            assert_eq!(&*Clean::plain(shown), shown);
        }
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(&*Clean::plain("héllo").shortened(2), "hé…");
        assert_eq!(&*Clean::plain("hé").shortened(2), "hé");
    }
}
