//! Quotes text that comes from an app, so that it cannot pass for a tool's own words.

use mcptend_redact::Clean;

/// How many characters of a title, a name or a query a message shows.
const SHORT_LENGTH: usize = 80;

/// A title, a name or a query, quoted for a message.
pub fn quoted(text: &str) -> String {
    quoted_up_to(text, SHORT_LENGTH)
}

/// The first `characters` of the text, on one line and in quotes that the text cannot close.
pub fn quoted_up_to(text: &str, characters: usize) -> String {
    let start: String = text.chars().take(characters).collect();
    let ellipsis = if start.len() < text.len() { "…" } else { "" };
    let escaped = start
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\t', "\\t");
    format!("\"{}{ellipsis}\"", Clean::plain(&escaped))
}
