//! Edits YAML. A collection keeps its style: flow style is in brackets, and block style goes by indentation.

use serde_json::{Map, Value as Json};

use super::editor::{Editor, parent_and_index};
use super::flow::{Flow, inline, quoted};
use super::lines::{
    self, append_lines, insert_lines_after, line_prefix, starts_line, with_newlines_of,
};
use super::patch::Splice;
use crate::syntax::{Key, Member, Node, Span};

/// Without quotes, some version of YAML reads these as a boolean or as null.
const RESERVED_WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

pub(super) struct YamlEditor<'a> {
    pub text: &'a str,
    pub root: &'a Node,
}

impl YamlEditor<'_> {
    fn is_flow(&self, node: &Node) -> bool {
        // A block list starts where its first item does, which may be a bracket.
        let first_item = node.items().first();
        let is_block_list = first_item.is_some_and(|first| first.span.start <= node.span.start);
        self.text[node.span.range()].starts_with(['[', '{']) && !is_block_list
    }

    /// Whether an inline value can take the node's place. It cannot for a block, or for a value that was left out.
    fn is_inline(&self, node: &Node) -> bool {
        let is_written_scalar = node.is_scalar() && !node.span.range().is_empty();
        is_written_scalar || self.is_flow(node)
    }

    /// Spaces up to the column of `offset`, which may follow the dash of a list.
    fn margin(&self, offset: usize) -> String {
        " ".repeat(line_prefix(self.text, offset).chars().count())
    }

    /// The offset of the dash before an item of a block list.
    fn dash(&self, item: &Node) -> Option<usize> {
        let before_item = self.text[..item.span.start].trim_end();
        before_item.strip_suffix('-').map(str::len)
    }

    fn remove_lines(&self, span: Span) -> Vec<Splice> {
        lines::closed_up(self.text, vec![lines::remove(self.text, span)])
    }

    /// From a member's key to the end of its value, or of its colon if it has no value.
    fn span_of(&self, member: &Member) -> Option<Span> {
        let key = member.key_span;
        let colon = key.end + self.text[key.end..].find(':')?;
        Some(Span::new(key.start, member.node.span.end.max(colon + 1)))
    }
}

impl Editor for YamlEditor<'_> {
    fn replace(&self, keys: &[Key], value: &Json) -> Option<Vec<Splice>> {
        let (parent, index) = parent_and_index(self.root, keys)?;
        let node = self.root.at(keys)?;
        if let Some(member) = parent.members().get(index)
            && !self.is_flow(parent)
            && !self.is_inline(node)
        {
            let margin = self.margin(member.key_span.start);
            let text = with_newlines_of(self.text, &block_member(&member.key, value, &margin));
            return Some(vec![Splice::replace(self.span_of(member)?, text)]);
        }
        Some(vec![Splice::replace(node.span, inline(value))])
    }

    fn add_member(&self, map: &[Key], key: &str, value: &Json) -> Option<Vec<Splice>> {
        let node = self.root.at(map)?;
        if self.is_flow(node) {
            return Some(Flow::of(self.text, node).append(inline_member(key, value)));
        }
        // Only an empty file is a block map without members.
        let Some(first) = node.members().first() else {
            return Some(vec![append_lines(self.text, &block_member(key, value, ""))]);
        };
        let margin = self.margin(first.key_span.start.min(node.span.start));
        let lines = format!("{margin}{}", block_member(key, value, &margin));
        Some(vec![insert_lines_after(self.text, node.span.end, &lines)])
    }

    fn add_items(&self, list: &[Key], index: usize, values: &[Json]) -> Option<Vec<Splice>> {
        let node = self.root.at(list)?;
        if self.is_flow(node) {
            let items: Vec<String> = values.iter().map(inline).collect();
            return Some(Flow::of(self.text, node).insert(index, &items));
        }
        let margin = self.margin(self.dash(node.items().first()?)?);
        let items = block_items(values, &margin);
        let splice = match node.items().get(index) {
            Some(next) => {
                let text = with_newlines_of(self.text, &format!("{items}\n{margin}"));
                Splice::insert(self.dash(next)?, text)
            }
            None => insert_lines_after(self.text, node.span.end, &format!("{margin}{items}")),
        };
        Some(vec![splice])
    }

    fn remove(&self, keys: &[Key]) -> Option<Vec<Splice>> {
        let (parent, index) = parent_and_index(self.root, keys)?;
        let node = self.root.at(keys)?;
        if self.is_flow(parent) {
            return Some(Flow::of(self.text, parent).remove(index));
        }
        let Some(member) = parent.members().get(index) else {
            let item = Span::new(self.dash(node)?, node.span.end);
            return Some(self.remove_lines(item));
        };
        let start = member.key_span.start;
        if !starts_line(self.text, start)
            && let Some(next) = parent.members().get(index + 1)
        {
            // The member follows the dash of a list, and the next one moves up beside that dash.
            return Some(vec![Splice::delete(Span::new(start, next.key_span.start))]);
        }
        Some(self.remove_lines(self.span_of(member)?))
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
    let is_reserved = RESERVED_WORDS.contains(&key.to_lowercase().as_str());
    if is_word && !is_reserved {
        key.into()
    } else {
        quoted(key)
    }
}

fn inline_member(key: &str, value: &Json) -> String {
    format!("{}: {}", plain_or_quoted(key), inline(value))
}

// In the functions below, the caller has already indented the first line by `margin`.

/// A map, or a list that holds a map, goes on lines of its own below the key.
fn block_member(key: &str, value: &Json, margin: &str) -> String {
    let inner = format!("{margin}  ");
    let body = match value {
        Json::Object(members) if !members.is_empty() => block_members(members, &inner),
        Json::Array(items) if items.iter().any(Json::is_object) => block_items(items, &inner),
        _ => return inline_member(key, value),
    };
    format!("{}:\n{inner}{body}", plain_or_quoted(key))
}

fn block_members(members: &Map<String, Json>, margin: &str) -> String {
    let members: Vec<String> = members
        .iter()
        .map(|(key, value)| block_member(key, value, margin))
        .collect();
    members.join(&format!("\n{margin}"))
}

fn block_item(value: &Json, margin: &str) -> String {
    let body = match value {
        Json::Object(members) if !members.is_empty() => {
            block_members(members, &format!("{margin}  "))
        }
        _ => inline(value),
    };
    format!("- {body}")
}

fn block_items(values: &[Json], margin: &str) -> String {
    let items: Vec<String> = values
        .iter()
        .map(|value| block_item(value, margin))
        .collect();
    items.join(&format!("\n{margin}"))
}
