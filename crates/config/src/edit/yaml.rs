use serde_json::Value as Json;

use super::flow::{Flow, inline, quoted};
use super::lines::{self, insert_lines_after, lead, newline, starts_line};
use super::{Editor, Splice, container};
use crate::{Key, Node, Span};

pub(super) struct YamlEditor<'a> {
    pub text: &'a str,
    pub root: &'a Node,
}

impl YamlEditor<'_> {
    fn is_flow(&self, node: &Node) -> bool {
        self.text[node.span.range()].starts_with(['[', '{'])
            && node
                .items()
                .first()
                .is_none_or(|first| first.span.start > node.span.start)
    }

    /// Spaces up to the column of `offset`, which may follow the dash of a list.
    fn margin(&self, offset: usize) -> String {
        " ".repeat(lead(self.text, offset).chars().count())
    }

    fn dash(&self, item: &Node) -> Option<usize> {
        self.text[..item.span.start]
            .trim_end()
            .strip_suffix('-')
            .map(str::len)
    }

    /// The end of a member, also of one with no value.
    fn end(&self, key: Span, value: &Node) -> Option<usize> {
        Some(
            value
                .span
                .end
                .max(key.end + self.text[key.end..].find(':')? + 1),
        )
    }
}

impl Editor for YamlEditor<'_> {
    fn replace(&self, keys: &[Key], value: &Json) -> Option<Vec<Splice>> {
        let ((parent, index), node) = (container(self.root, keys)?, self.root.at(keys)?);
        let is_scalar = !node.is_map() && !node.is_list() && !node.span.range().is_empty();
        let splice = match parent.members().get(index) {
            Some(member) if !self.is_flow(parent) && !is_scalar && !self.is_flow(node) => {
                let text = block(&member.key, value, &self.margin(member.key_span.start))
                    .replace('\n', newline(self.text));
                Splice {
                    span: Span::new(member.key_span.start, self.end(member.key_span, node)?),
                    text,
                }
            }
            _ => Splice {
                span: node.span,
                text: inline(value),
            },
        };
        Some(vec![splice])
    }

    fn add_member(&self, map: &[Key], key: &str, value: &Json) -> Option<Vec<Splice>> {
        let node = self.root.at(map)?;
        if self.is_flow(node) {
            return Some(Flow::of(self.text, node).append(format!(
                "{}: {}",
                self.key(key),
                inline(value)
            )));
        }
        let Some(first) = node.members().first() else {
            return Some(vec![lines::append_lines(self.text, &block(key, value, ""))]);
        };
        let margin = self.margin(first.key_span.start.min(node.span.start));
        Some(vec![insert_lines_after(
            self.text,
            node.span.end,
            &format!("{margin}{}", block(key, value, &margin)),
        )])
    }

    fn add_items(&self, list: &[Key], index: usize, values: &[Json]) -> Option<Vec<Splice>> {
        let node = self.root.at(list)?;
        if self.is_flow(node) {
            return Some(
                Flow::of(self.text, node)
                    .insert(index, &values.iter().map(inline).collect::<Vec<_>>()),
            );
        }
        let margin = self.margin(self.dash(node.items().first()?)?);
        let items = values
            .iter()
            .map(|value| item(value, &margin))
            .collect::<Vec<_>>()
            .join(&format!("\n{margin}"));
        Some(vec![match node.items().get(index) {
            Some(next) => Splice::insert(
                self.dash(next)?,
                format!("{items}\n{margin}").replace('\n', newline(self.text)),
            ),
            None => insert_lines_after(self.text, node.span.end, &format!("{margin}{items}")),
        }])
    }

    fn remove(&self, keys: &[Key]) -> Option<Vec<Splice>> {
        let ((parent, index), node) = (container(self.root, keys)?, self.root.at(keys)?);
        if self.is_flow(parent) {
            return Some(Flow::of(self.text, parent).remove(index));
        }
        let Some(member) = parent.members().get(index) else {
            return Some(vec![lines::remove(
                self.text,
                Span::new(self.dash(node)?, node.span.end),
            )]);
        };
        let start = member.key_span.start;
        Some(vec![match parent.members().get(index + 1) {
            // The next member moves up beside the dash.
            Some(next) if !starts_line(self.text, start) => {
                Splice::delete(Span::new(start, next.key_span.start))
            }
            _ => lines::remove(
                self.text,
                Span::new(start, self.end(member.key_span, node)?),
            ),
        }])
    }

    fn key(&self, key: &str) -> String {
        plain_or_quoted(key)
    }
}

fn plain_or_quoted(key: &str) -> String {
    let is_word = key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    let means_more = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"]
        .contains(&key.to_lowercase().as_str());
    if is_word && !means_more {
        key.into()
    } else {
        quoted(key)
    }
}

/// A member whose first line is already indented by `margin`.
fn block(key: &str, value: &Json, margin: &str) -> String {
    let inner = format!("{margin}  ");
    let lines: Vec<String> = match value {
        Json::Object(members) if !members.is_empty() => members
            .iter()
            .map(|(key, value)| block(key, value, &inner))
            .collect(),
        Json::Array(items) if items.iter().any(Json::is_object) => {
            items.iter().map(|value| item(value, &inner)).collect()
        }
        _ => return format!("{}: {}", plain_or_quoted(key), inline(value)),
    };
    lines
        .iter()
        .fold(format!("{}:", plain_or_quoted(key)), |text, line| {
            format!("{text}\n{inner}{line}")
        })
}

fn item(value: &Json, margin: &str) -> String {
    let inner = format!("{margin}  ");
    match value.as_object().filter(|members| !members.is_empty()) {
        Some(members) => format!(
            "- {}",
            members
                .iter()
                .map(|(key, value)| block(key, value, &inner))
                .collect::<Vec<_>>()
                .join(&format!("\n{inner}"))
        ),
        None => format!("- {}", inline(value)),
    }
}
