use serde_json::Value as Json;

use super::flow::{Flow, quoted};
use super::lines::{self, indent, insert_lines_after, lead};
use super::{Editor, Splice, container};
use crate::{Key, Node, Span};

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

    fn statements(&self, node: &Node) -> Vec<Statement> {
        let mut statements = Vec::from_iter(self.has_header(node).then_some(Statement {
            span: node.span,
            is_header: true,
        }));
        statements.extend(node.items().iter().flat_map(|item| self.statements(item)));
        for member in node.members() {
            if self.is_inline(&member.node) {
                statements.push(self.assignment(member.key_span, &member.node));
            } else {
                statements.extend(self.statements(&member.node));
            }
        }
        statements.sort_by_key(|statement| statement.span.start);
        statements
    }

    fn assignment(&self, key: Span, value: &Node) -> Statement {
        let dotted_prefix = lead(self.text, key.start).trim_start();
        Statement {
            span: Span::new(key.start - dotted_prefix.len(), value.span.end),
            is_header: false,
        }
    }

    /// New sections go after all that belongs to the table, so that they capture none of its keys.
    fn add_sections(&self, table: &Node, sections: &str) -> Splice {
        let is_root = std::ptr::eq(table, self.root);
        match self.statements(table).last() {
            Some(last) if !is_root => {
                insert_lines_after(self.text, last.span.end, &format!("\n{sections}"))
            }
            _ if self.text.trim().is_empty() => lines::append_lines(self.text, sections),
            _ => lines::append_lines(self.text, &format!("\n{sections}")),
        }
    }
}

impl Editor for TomlEditor<'_> {
    fn replace(&self, keys: &[Key], value: &Json) -> Option<Vec<Splice>> {
        let node = self.root.at(keys)?;
        if self.is_inline(node) {
            return Some(vec![Splice {
                span: node.span,
                text: inline(value)?,
            }]);
        }
        let statements = self.statements(node);
        let (first, rest) = statements
            .split_first()
            .filter(|(first, _)| first.is_header)?;
        let text = section(keys, value)?.replace('\n', lines::newline(self.text));
        Some(
            rest.iter()
                .map(|old| lines::remove(self.text, old.span))
                .chain([Splice {
                    span: first.span,
                    text,
                }])
                .collect(),
        )
    }

    fn add_member(&self, map: &[Key], key: &str, value: &Json) -> Option<Vec<Splice>> {
        let table = self.root.at(map)?;
        let assignment = format!("{} = {}", self.key(key), inline(value)?);
        if self.is_inline(table) {
            return Some(Flow::of(self.text, table).append(assignment));
        }
        let statements = self.statements(table);
        let keys = [map, &[key.into()]].concat();
        let is_dotted = !map.is_empty() && statements.first().is_some_and(|first| !first.is_header);
        let holds_values = table
            .members()
            .iter()
            .any(|member| self.is_inline(&member.node));
        if !is_dotted
            && (map.is_empty() || !holds_values)
            && let Some(sections) = section(&keys, value)
        {
            return Some(vec![self.add_sections(table, &sections)]);
        }
        let last_value = table
            .members()
            .iter()
            .filter(|member| self.is_inline(&member.node))
            .max_by_key(|member| member.key_span.start);
        Some(vec![match last_value {
            // The lead holds the indentation and any dotted prefix.
            Some(last) => insert_lines_after(
                self.text,
                last.node.span.end,
                &format!("{}{assignment}", lead(self.text, last.key_span.start)),
            ),
            None if self.has_header(table) => insert_lines_after(
                self.text,
                table.span.end,
                &format!("{}{assignment}", indent(self.text, table.span.start)),
            ),
            None if map.is_empty() => {
                Splice::insert(table.span.start, assignment + lines::newline(self.text))
            }
            None if is_dotted => {
                let prefix = lead(self.text, table.members().first()?.key_span.start);
                insert_lines_after(
                    self.text,
                    statements.first()?.span.end,
                    &format!("{prefix}{assignment}"),
                )
            }
            None => self.add_sections(table, &format!("[{}]\n{assignment}", header(map))),
        }])
    }

    fn add_items(&self, list: &[Key], index: usize, values: &[Json]) -> Option<Vec<Splice>> {
        let node = self.root.at(list)?;
        if self.is_inline(node) {
            return Some(Flow::of(self.text, node).insert(
                index,
                &values.iter().map(inline).collect::<Option<Vec<_>>>()?,
            ));
        }
        Some(vec![
            self.add_sections(node, &section(list, &Json::from(values))?),
        ])
    }

    fn remove(&self, keys: &[Key]) -> Option<Vec<Splice>> {
        let ((parent, index), node) = (container(self.root, keys)?, self.root.at(keys)?);
        if self.is_inline(parent) {
            return Some(Flow::of(self.text, parent).remove(index));
        }
        let statements = if self.is_inline(node) {
            vec![self.assignment(parent.members().get(index)?.key_span, node)]
        } else {
            self.statements(node)
        };
        Some(
            statements
                .iter()
                .map(|statement| lines::remove(self.text, statement.span))
                .collect(),
        )
    }

    fn key(&self, key: &str) -> String {
        bare_or_quoted(key)
    }
}

fn bare_or_quoted(key: &str) -> String {
    let is_bare = !key.is_empty()
        && key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if is_bare { key.into() } else { quoted(key) }
}

fn header(keys: &[Key]) -> String {
    keys.iter()
        .filter_map(|key| {
            if let Key::Name(name) = key {
                Some(bare_or_quoted(name))
            } else {
                None
            }
        })
        .collect::<Vec<_>>()
        .join(".")
}

/// A table, or a list of tables, under headers.
fn section(keys: &[Key], value: &Json) -> Option<String> {
    let sections: Option<Vec<String>> = match value {
        Json::Array(items) if !items.is_empty() => items
            .iter()
            .map(|item| {
                section(
                    &[keys, &[0.into()]].concat(),
                    item.is_object().then_some(item)?,
                )
            })
            .collect(),
        Json::Object(members)
            if !members.is_empty()
                && members.values().all(Json::is_object)
                && matches!(keys.last(), Some(Key::Name(_))) =>
        {
            members
                .iter()
                .map(|(key, value)| section(&[keys, &[key.as_str().into()]].concat(), value))
                .collect()
        }
        Json::Object(members) => {
            let header = if matches!(keys.last(), Some(Key::Index(_))) {
                format!("[[{}]]", header(keys))
            } else {
                format!("[{}]", header(keys))
            };
            return members.iter().try_fold(header, |lines, (key, value)| {
                Some(format!(
                    "{lines}\n{} = {}",
                    bare_or_quoted(key),
                    inline(value)?
                ))
            });
        }
        _ => None,
    };
    Some(sections?.join("\n\n"))
}

/// TOML has no null.
fn inline(value: &Json) -> Option<String> {
    Some(match value {
        Json::Null => return None,
        Json::String(text) => quoted(text),
        Json::Array(items) => format!(
            "[{}]",
            items
                .iter()
                .map(inline)
                .collect::<Option<Vec<_>>>()?
                .join(", ")
        ),
        Json::Object(members) if !members.is_empty() => {
            let assignments = members
                .iter()
                .map(|(key, value)| Some(format!("{} = {}", bare_or_quoted(key), inline(value)?)));
            format!(
                "{{ {} }}",
                assignments.collect::<Option<Vec<_>>>()?.join(", ")
            )
        }
        other => other.to_string(),
    })
}
