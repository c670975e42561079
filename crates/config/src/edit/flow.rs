//! Collections in brackets with commas: all of JSON, and the inline forms of TOML and YAML. YAML calls this flow style.

use serde_json::Value as Json;

use super::lines::{self, indent, line_end, newline, starts_line};
use super::patch::Splice;
use crate::syntax::{Node, Span};

/// How a comment opens and closes, in any of the formats.
const COMMENT_MARKS: [(&str, &str); 3] = [("//", "\n"), ("#", "\n"), ("/*", "*/")];

/// One map or list in brackets.
pub(super) struct Flow<'a> {
    /// The whole file.
    text: &'a str,
    span: Span,
    /// Its items or members. A member's span covers its key and its value.
    parts: Vec<Span>,
}

impl<'a> Flow<'a> {
    pub fn of(text: &'a str, node: &Node) -> Self {
        let members = node
            .members()
            .iter()
            .map(|member| Span::new(member.key_span.start, member.node.span.end));
        let items = node.items().iter().map(|item| item.span);
        Self {
            text,
            span: node.span,
            parts: members.chain(items).collect(),
        }
    }

    /// The indentation of its parts, if they have lines of their own. The last one is taken to speak for all.
    pub fn indent(&self) -> Option<&'a str> {
        let last = self.parts.last()?;
        if !starts_line(self.text, last.start) {
            return None;
        }
        Some(indent(self.text, last.start))
    }

    pub fn append(&self, part: String) -> Vec<Splice> {
        self.insert(self.parts.len(), &[part])
    }

    pub fn insert(&self, index: usize, parts: &[String]) -> Vec<Splice> {
        let gap = self.gap();
        let joined = parts.join(&format!(",{gap}"));
        if let Some(next) = self.parts.get(index) {
            return vec![Splice::insert(next.start, format!("{joined},{gap}"))];
        }
        match self.parts.last() {
            Some(last) => self.insert_after_last(*last, &format!("{gap}{joined}")),
            None => vec![Splice::insert(self.span.start + 1, joined)],
        }
    }

    /// What stands between a comma and the next part.
    fn gap(&self) -> String {
        match self.indent() {
            Some(indent) => format!("{}{indent}", newline(self.text)),
            None => " ".into(),
        }
    }

    /// Where it can, `addition` goes at the end of the last part's line, so that a comment there stays with that part.
    fn insert_after_last(&self, last: Span, addition: &str) -> Vec<Splice> {
        let trailing_comma = self.comma_after(last.end);
        let end_of_line = line_end(self.text, trailing_comma.unwrap_or(last.end));
        let closing_bracket = self.skip_blank(trailing_comma.map_or(last.end, |comma| comma + 1));
        // A block comment may run on past the end of the line.
        let is_line_end_usable = self.indent().is_some()
            && closing_bracket >= end_of_line
            && !self.text[last.end..end_of_line].contains("/*");

        if !is_line_end_usable {
            return vec![Splice::insert(last.end, format!(",{addition}"))];
        }
        if trailing_comma.is_some() {
            return vec![Splice::insert(end_of_line, format!("{addition},"))];
        }
        vec![
            Splice::insert(last.end, ","),
            Splice::insert(end_of_line, addition),
        ]
    }

    /// Removes a part with the comma after it, or else with the one before it.
    pub fn remove(&self, index: usize) -> Vec<Splice> {
        let part = self.parts[index];
        if let Some(comma) = self.comma_after(part.end) {
            if comma == part.end {
                let with_comma = Span::new(part.start, self.skip_spaces(comma + 1));
                return vec![lines::remove(self.text, with_comma)];
            }
            return self.remove_apart(part, comma);
        }
        if let Some(comma) = self.comma_before(index) {
            if self.skip_spaces(comma + 1) == part.start {
                return vec![Splice::delete(Span::new(comma, part.end))];
            }
            return self.remove_apart(part, comma);
        }
        vec![lines::remove(self.text, part)]
    }

    /// Removes a part and a comma, and keeps the comments and line breaks between them.
    fn remove_apart(&self, part: Span, comma: usize) -> Vec<Splice> {
        vec![
            lines::remove(self.text, part),
            Splice::delete(Span::new(comma, comma + 1)),
        ]
    }

    fn comma_before(&self, index: usize) -> Option<usize> {
        let previous = self.parts[index.checked_sub(1)?];
        self.comma_after(previous.end)
    }

    fn comma_after(&self, offset: usize) -> Option<usize> {
        let next = self.skip_blank(offset);
        self.text[next..].starts_with(',').then_some(next)
    }

    fn skip_spaces(&self, offset: usize) -> usize {
        self.text.len() - self.text[offset..].trim_start_matches(' ').len()
    }

    /// Skips white space and comments.
    fn skip_blank(&self, offset: usize) -> usize {
        let mut rest = self.text[offset..].trim_start();
        while let Some(after) = strip_comment(rest) {
            rest = after.trim_start();
        }
        self.text.len() - rest.len()
    }
}

/// What follows the comment with which `text` starts.
fn strip_comment(text: &str) -> Option<&str> {
    let (_, closer) = COMMENT_MARKS
        .iter()
        .find(|(opener, _)| text.starts_with(opener))?;
    Some(text[1..].split_once(closer).map_or("", |(_, after)| after))
}

/// JSON on one line, with spaces. It is also valid YAML.
pub(super) fn inline(value: &Json) -> String {
    match value {
        Json::Array(items) => {
            let items: Vec<String> = items.iter().map(inline).collect();
            format!("[{}]", items.join(", "))
        }
        Json::Object(members) => {
            let members: Vec<String> = members
                .iter()
                .map(|(key, value)| format!("{}: {}", quoted(key), inline(value)))
                .collect();
            format!("{{{}}}", members.join(", "))
        }
        Json::String(text) => quoted(text),
        scalar => scalar.to_string(),
    }
}

/// A string that JSON, TOML and YAML all read the same way.
pub(super) fn quoted(text: &str) -> String {
    let json = Json::from(text).to_string();
    let mut escaped = String::new();
    for c in json.chars() {
        if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}') {
            escaped.push_str(&format!("\\u{:04x}", c as u32));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
