//! Collections in brackets with commas: all of JSON, and the inline forms of TOML and YAML.

use serde_json::Value as Json;

use super::lines::{self, indent, line_end, newline, starts_line};
use super::{Editor, Splice, container};
use crate::{Key, Node, Span};

pub(super) struct Flow<'a> {
    text: &'a str,
    span: Span,
    /// A member's span covers its key and its value.
    parts: Vec<Span>,
}

impl<'a> Flow<'a> {
    pub fn of(text: &'a str, node: &Node) -> Self {
        let members = node
            .members()
            .iter()
            .map(|member| Span::new(member.key_span.start, member.node.span.end));
        Self {
            text,
            span: node.span,
            parts: members
                .chain(node.items().iter().map(|item| item.span))
                .collect(),
        }
    }

    /// The indentation of its parts, if each has a line of its own.
    fn indent(&self) -> Option<&'a str> {
        self.parts
            .last()
            .filter(|last| starts_line(self.text, last.start))
            .map(|last| indent(self.text, last.start))
    }

    pub fn append(&self, part: String) -> Vec<Splice> {
        self.insert(self.parts.len(), &[part])
    }

    pub fn insert(&self, index: usize, parts: &[String]) -> Vec<Splice> {
        let gap = self.indent().map_or(" ".into(), |indent| {
            format!("{}{indent}", newline(self.text))
        });
        let joined = parts.join(&format!(",{gap}"));
        let last = match (self.parts.get(index), self.parts.last()) {
            (Some(next), _) => return vec![Splice::insert(next.start, format!("{joined},{gap}"))],
            (_, None) => return vec![Splice::insert(self.span.start + 1, joined)],
            (_, Some(last)) => last,
        };
        // The new line goes below a comment that belongs to the last one.
        let comma = self.comma_after(last.end);
        let end = line_end(self.text, comma.unwrap_or(last.end));
        if self.indent().is_none()
            || self.skip_blank(comma.map_or(last.end, |comma| comma + 1)) < end
            || self.text[last.end..end].contains("/*")
        {
            vec![Splice::insert(last.end, format!(",{gap}{joined}"))]
        } else if comma.is_some() {
            vec![Splice::insert(end, format!("{gap}{joined},"))]
        } else {
            vec![
                Splice::insert(last.end, ","),
                Splice::insert(end, format!("{gap}{joined}")),
            ]
        }
    }

    pub fn remove(&self, index: usize) -> Vec<Splice> {
        let part = self.parts[index];
        let one = |at: usize| Splice::delete(Span::new(at, at + 1));
        let spaces = |from: usize| {
            self.text[from..]
                .bytes()
                .take_while(|&byte| byte == b' ')
                .count()
        };
        let previous_comma = index
            .checked_sub(1)
            .and_then(|previous| self.comma_after(self.parts[previous].end));
        match (self.comma_after(part.end), previous_comma) {
            (Some(comma), _) if comma == part.end => {
                vec![lines::remove(
                    self.text,
                    Span::new(part.start, comma + 1 + spaces(comma + 1)),
                )]
            }
            (None, Some(comma)) if comma + 1 + spaces(comma + 1) == part.start => {
                vec![Splice::delete(Span::new(comma, part.end))]
            }
            (Some(comma), _) | (None, Some(comma)) => {
                vec![lines::remove(self.text, part), one(comma)]
            }
            (None, None) => vec![lines::remove(self.text, part)],
        }
    }

    fn comma_after(&self, offset: usize) -> Option<usize> {
        Some(self.skip_blank(offset)).filter(|&at| self.text[at..].starts_with(','))
    }

    /// Skips white space, and comments of any of the formats.
    fn skip_blank(&self, offset: usize) -> usize {
        let mut rest = self.text[offset..].trim_start();
        while let Some((_, closer)) = [("//", "\n"), ("#", "\n"), ("/*", "*/")]
            .iter()
            .find(|(opener, _)| rest.starts_with(opener))
        {
            rest = rest[1..]
                .split_once(closer)
                .map_or("", |(_, after)| after)
                .trim_start();
        }
        self.text.len() - rest.len()
    }
}

/// JSON on one line, with spaces. It is also valid YAML.
pub(super) fn inline(value: &Json) -> String {
    match value {
        Json::Array(items) => format!(
            "[{}]",
            items.iter().map(inline).collect::<Vec<_>>().join(", ")
        ),
        Json::Object(members) => format!(
            "{{{}}}",
            members
                .iter()
                .map(|(key, value)| format!("{}: {}", quoted(key), inline(value)))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        Json::String(text) => quoted(text),
        scalar => scalar.to_string(),
    }
}

/// A string that JSON, TOML and YAML all read the same way.
pub(super) fn quoted(text: &str) -> String {
    let escape = |c: char| {
        if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}') {
            format!("\\u{:04x}", c as u32)
        } else {
            c.into()
        }
    };
    Json::from(text).to_string().chars().map(escape).collect()
}

pub(super) struct JsonEditor<'a> {
    pub text: &'a str,
    pub root: &'a Node,
}

impl JsonEditor<'_> {
    fn indent_unit(&self) -> Option<&str> {
        if self.root.members().is_empty() {
            Some("  ")
        } else {
            Flow::of(self.text, self.root).indent()
        }
    }

    /// An object takes a line for each member, unless its surroundings are on one line.
    fn render(&self, value: &Json, indent: Option<&str>) -> String {
        match (value, indent.zip(self.indent_unit())) {
            (Json::Object(members), Some((indent, unit))) if !members.is_empty() => {
                let (inner, newline) = (format!("{indent}{unit}"), newline(self.text));
                let lines = members.iter().map(|(key, value)| {
                    format!(
                        "{newline}{inner}{}: {}",
                        quoted(key),
                        self.render(value, Some(&inner))
                    )
                });
                format!(
                    "{{{}{newline}{indent}}}",
                    lines.collect::<Vec<_>>().join(",")
                )
            }
            _ => inline(value),
        }
    }
}

impl Editor for JsonEditor<'_> {
    fn replace(&self, keys: &[Key], value: &Json) -> Option<Vec<Splice>> {
        let indent = Flow::of(self.text, container(self.root, keys)?.0).indent();
        Some(vec![Splice {
            span: self.root.at(keys)?.span,
            text: self.render(value, indent),
        }])
    }

    fn add_member(&self, map: &[Key], key: &str, value: &Json) -> Option<Vec<Splice>> {
        let node = self.root.at(map)?;
        let whole = || {
            self.render(
                &Json::from_iter([(key, value.clone())]),
                Some(indent(self.text, node.span.start)),
            )
        };
        Some(match &self.text[node.span.range()] {
            "" => vec![lines::append_lines(self.text, &whole().replace('\r', ""))],
            source if source[1..].trim() == "}" => vec![Splice {
                span: node.span,
                text: whole(),
            }],
            _ => {
                let flow = Flow::of(self.text, node);
                flow.append(format!(
                    "{}: {}",
                    quoted(key),
                    self.render(value, flow.indent())
                ))
            }
        })
    }

    fn add_items(&self, list: &[Key], index: usize, values: &[Json]) -> Option<Vec<Splice>> {
        let flow = Flow::of(self.text, self.root.at(list)?);
        Some(
            flow.insert(
                index,
                &values
                    .iter()
                    .map(|value| self.render(value, flow.indent()))
                    .collect::<Vec<_>>(),
            ),
        )
    }

    fn remove(&self, keys: &[Key]) -> Option<Vec<Splice>> {
        container(self.root, keys).map(|(parent, index)| Flow::of(self.text, parent).remove(index))
    }

    fn key(&self, key: &str) -> String {
        quoted(key)
    }
}
