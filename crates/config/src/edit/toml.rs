//! Edits TOML.
//!
//! A table may be written inline (`env = { A = 1 }`), with dotted keys (`env.A = 1`), or as a section under a header
//! (`[env]`). In the last two forms its lines may be spread over the file.

use serde_json::{Map, Value as Json};

use super::editor::{Editor, parent_and_index};
use super::flow::{Flow, quoted};
use super::lines::{
    self, append_lines, indent, insert_lines_after, line_prefix, newline, with_newlines_of,
};
use super::patch::Splice;
use crate::syntax::{Key, Member, Node, Span};

pub(super) struct TomlEditor<'a> {
    pub text: &'a str,
    pub root: &'a Node,
}

/// A line of the file that belongs to a table: a header, or a key with its value.
struct Statement {
    span: Span,
    is_header: bool,
}

impl TomlEditor<'_> {
    /// Whether the node is written in one piece after an `=`.
    fn is_inline(&self, node: &Node) -> bool {
        match node.items().first() {
            Some(first) => self.is_inline(first),
            None => !node.is_map() || self.text[node.span.range()].starts_with('{'),
        }
    }

    fn has_header(&self, node: &Node) -> bool {
        node.is_map() && self.text[node.span.range()].starts_with('[')
    }

    /// Those of a table or a list of tables and of all below it, in the order of the file.
    fn statements(&self, node: &Node) -> Vec<Statement> {
        let mut statements = Vec::new();
        if self.has_header(node) {
            statements.push(Statement {
                span: node.span,
                is_header: true,
            });
        }
        for item in node.items() {
            statements.extend(self.statements(item));
        }
        for member in node.members() {
            statements.extend(self.statements_of_member(member));
        }
        statements.sort_by_key(|statement| statement.span.start);
        statements
    }

    fn statements_of_member(&self, member: &Member) -> Vec<Statement> {
        if !self.is_inline(&member.node) {
            return self.statements(&member.node);
        }
        let key_start = member.key_span.start;
        let dotted_prefix = line_prefix(self.text, key_start).trim_start();
        vec![Statement {
            span: Span::new(key_start - dotted_prefix.len(), member.node.span.end),
            is_header: false,
        }]
    }

    fn remove_all(&self, statements: &[Statement]) -> Vec<Splice> {
        let mut deletions = Vec::new();
        for statement in statements {
            let mut deletion = lines::remove(self.text, statement.span);
            // A section came with the empty line that sets it apart.
            if statement.is_header {
                deletion = lines::with_gap_above(self.text, deletion);
            }
            deletions.push(deletion);
        }
        deletions
    }

    /// New sections go after all that belongs to the table, so that they capture none of its keys.
    fn add_sections(&self, table: &Node, sections: &str) -> Splice {
        let after_blank_line = format!("\n{sections}");
        let is_root = std::ptr::eq(table, self.root);
        if !is_root && let Some(last) = self.statements(table).last() {
            return insert_lines_after(self.text, last.span.end, &after_blank_line);
        }
        if self.text.trim().is_empty() {
            append_lines(self.text, sections)
        } else {
            append_lines(self.text, &after_blank_line)
        }
    }

    /// Adds a member to the table at `keys`, which is not inline.
    fn add_to_table(&self, table: &Node, keys: &[Key], key: &str, value: &Json) -> Option<Splice> {
        let assignment = assignment(key, value)?;
        let is_root = keys.is_empty();
        let statements = self.statements(table);
        let is_dotted = !is_root && statements.first().is_some_and(|first| !first.is_header);
        let last_assigned = table
            .members()
            .iter()
            .filter(|member| self.is_inline(&member.node))
            .max_by_key(|member| member.key_span.start);

        // A new table gets a section if it is at the top, or if its siblings have only sections.
        let prefers_section = is_root || (!is_dotted && last_assigned.is_none());
        if prefers_section && let Some(sections) = sections(&with_key(keys, key), value) {
            return Some(self.add_sections(table, &sections));
        }

        let add_line = |after: Span, prefix: &str| {
            insert_lines_after(self.text, after.end, &format!("{prefix}{assignment}"))
        };
        if let Some(last) = last_assigned {
            // The prefix holds the indentation and any dotted keys.
            let prefix = line_prefix(self.text, last.key_span.start);
            return Some(add_line(last.node.span, prefix));
        }
        if self.has_header(table) {
            return Some(add_line(table.span, indent(self.text, table.span.start)));
        }
        if is_root {
            let line = format!("{assignment}{}", newline(self.text));
            return Some(Splice::insert(table.span.start, line));
        }
        if is_dotted {
            let prefix = line_prefix(self.text, table.members().first()?.key_span.start);
            return Some(add_line(statements.first()?.span, prefix));
        }
        // So far the table is only implied by the headers of those below it.
        let section = format!("[{}]\n{assignment}", dotted_name(keys));
        Some(self.add_sections(table, &section))
    }
}

impl Editor for TomlEditor<'_> {
    fn replace(&self, keys: &[Key], value: &Json) -> Option<Vec<Splice>> {
        let node = self.root.at(keys)?;
        if self.is_inline(node) {
            return Some(vec![Splice::replace(node.span, inline(value)?)]);
        }
        // The new sections take the place of the old header, and all the other statements go.
        let statements = self.statements(node);
        let (first, rest) = statements.split_first()?;
        if !first.is_header {
            return None;
        }
        let text = with_newlines_of(self.text, &sections(keys, value)?);
        let mut splices = self.remove_all(rest);
        splices.push(Splice::replace(first.span, text));
        Some(splices)
    }

    fn add_member(&self, map: &[Key], key: &str, value: &Json) -> Option<Vec<Splice>> {
        let table = self.root.at(map)?;
        if self.is_inline(table) {
            return Some(Flow::of(self.text, table).append(assignment(key, value)?));
        }
        Some(vec![self.add_to_table(table, map, key, value)?])
    }

    fn add_items(&self, list: &[Key], index: usize, values: &[Json]) -> Option<Vec<Splice>> {
        let node = self.root.at(list)?;
        if self.is_inline(node) {
            let items = inline_all(values)?;
            return Some(Flow::of(self.text, node).insert(index, &items));
        }
        let sections = sections(list, &Json::from(values))?;
        Some(vec![self.add_sections(node, &sections)])
    }

    fn remove(&self, keys: &[Key]) -> Option<Vec<Splice>> {
        let (parent, index) = parent_and_index(self.root, keys)?;
        let node = self.root.at(keys)?;
        if self.is_inline(parent) {
            return Some(Flow::of(self.text, parent).remove(index));
        }
        let statements = if self.is_inline(node) {
            self.statements_of_member(parent.members().get(index)?)
        } else {
            self.statements(node)
        };
        Some(lines::closed_up(self.text, self.remove_all(&statements)))
    }

    fn key(&self, key: &str) -> String {
        bare_or_quoted(key)
    }
}

fn with_key(keys: &[Key], key: impl Into<Key>) -> Vec<Key> {
    [keys, &[key.into()]].concat()
}

fn bare_or_quoted(key: &str) -> String {
    let is_bare = !key.is_empty()
        && key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if is_bare { key.into() } else { quoted(key) }
}

/// What stands in the brackets of a header, which has no indexes.
fn dotted_name(keys: &[Key]) -> String {
    let names = keys.iter().filter_map(Key::as_name).map(bare_or_quoted);
    names.collect::<Vec<_>>().join(".")
}

/// A table, or a list of tables, under headers. `None` for any other value.
fn sections(keys: &[Key], value: &Json) -> Option<String> {
    let mut parts = Vec::new();
    match value {
        Json::Array(items) if !items.is_empty() => {
            // The index is not written, and only marks the table as an item.
            let item_keys = with_key(keys, 0);
            for item in items {
                parts.push(section(&item_keys, item.as_object()?)?);
            }
        }
        Json::Object(members) if needs_no_header(keys, members) => {
            for (key, table) in members {
                parts.push(sections(&with_key(keys, key.as_str()), table)?);
            }
        }
        Json::Object(members) => parts.push(section(keys, members)?),
        _ => return None,
    }
    Some(parts.join("\n\n"))
}

/// A named table that holds only tables is implied by their headers.
fn needs_no_header(keys: &[Key], members: &Map<String, Json>) -> bool {
    matches!(keys.last(), Some(Key::Name(_)))
        && !members.is_empty()
        && members.values().all(Json::is_object)
}

/// One header, and a line for each member.
fn section(keys: &[Key], members: &Map<String, Json>) -> Option<String> {
    let header = match keys.last() {
        Some(Key::Index(_)) => format!("[[{}]]", dotted_name(keys)),
        _ => format!("[{}]", dotted_name(keys)),
    };
    let mut lines = vec![header];
    lines.extend(assignments(members)?);
    Some(lines.join("\n"))
}

fn assignments(members: &Map<String, Json>) -> Option<Vec<String>> {
    members
        .iter()
        .map(|(key, value)| assignment(key, value))
        .collect()
}

fn assignment(key: &str, value: &Json) -> Option<String> {
    Some(format!("{} = {}", bare_or_quoted(key), inline(value)?))
}

fn inline_all(values: &[Json]) -> Option<Vec<String>> {
    values.iter().map(inline).collect()
}

/// `None` if the value holds a null, which TOML does not have.
fn inline(value: &Json) -> Option<String> {
    match value {
        Json::Null => None,
        Json::String(text) => Some(quoted(text)),
        Json::Array(items) => Some(format!("[{}]", inline_all(items)?.join(", "))),
        Json::Object(members) if !members.is_empty() => {
            Some(format!("{{ {} }}", assignments(members)?.join(", ")))
        }
        other => Some(other.to_string()),
    }
}
