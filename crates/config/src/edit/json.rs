//! Edits JSON and JSON5, in the indentation of the file.

use serde_json::Value as Json;

use super::editor::{Editor, parent_and_index};
use super::flow::{Flow, inline, quoted};
use super::lines::{append_lines, indent, newline};
use super::patch::Splice;
use crate::syntax::{Key, Node};

pub(super) struct JsonEditor<'a> {
    pub text: &'a str,
    pub root: &'a Node,
}

impl JsonEditor<'_> {
    /// One level of indentation. `None` if the top-level keys have no lines of their own.
    fn indent_unit(&self) -> Option<&str> {
        if self.root.members().is_empty() {
            return Some("  ");
        }
        Flow::of(self.text, self.root).indent()
    }

    /// An object takes a line for each member, unless `indent` is `None` because its surroundings are on one line.
    fn render(&self, value: &Json, indent: Option<&str>) -> String {
        let Some(members) = value.as_object().filter(|members| !members.is_empty()) else {
            return inline(value);
        };
        let Some((indent, unit)) = indent.zip(self.indent_unit()) else {
            return inline(value);
        };
        let inner = format!("{indent}{unit}");
        let newline = newline(self.text);
        let mut lines = Vec::new();
        for (key, value) in members {
            let member = self.render_member(key, value, Some(&inner));
            lines.push(format!("{newline}{inner}{member}"));
        }
        format!("{{{}{newline}{indent}}}", lines.join(","))
    }

    fn render_member(&self, key: &str, value: &Json, indent: Option<&str>) -> String {
        format!("{}: {}", quoted(key), self.render(value, indent))
    }

    /// An object of one member, to stand where `empty` does.
    fn render_in_place_of(&self, empty: &Node, key: &str, value: &Json) -> String {
        let object = Json::from_iter([(key, value.clone())]);
        self.render(&object, Some(indent(self.text, empty.span.start)))
    }
}

impl Editor for JsonEditor<'_> {
    fn replace(&self, keys: &[Key], value: &Json) -> Option<Vec<Splice>> {
        let (parent, _) = parent_and_index(self.root, keys)?;
        let node = self.root.at(keys)?;
        let text = self.render(value, Flow::of(self.text, parent).indent());
        Some(vec![Splice::replace(node.span, text)])
    }

    fn add_member(&self, map: &[Key], key: &str, value: &Json) -> Option<Vec<Splice>> {
        let node = self.root.at(map)?;
        let source = &self.text[node.span.range()];
        let is_empty_file = source.is_empty();
        if is_empty_file {
            // `append_lines` puts in the file's line breaks itself.
            let object = self.render_in_place_of(node, key, value).replace('\r', "");
            return Some(vec![append_lines(self.text, &object)]);
        }
        let is_empty_object = source[1..].trim() == "}";
        if is_empty_object {
            let object = self.render_in_place_of(node, key, value);
            return Some(vec![Splice::replace(node.span, object)]);
        }
        let flow = Flow::of(self.text, node);
        Some(flow.append(self.render_member(key, value, flow.indent())))
    }

    fn add_items(&self, list: &[Key], index: usize, values: &[Json]) -> Option<Vec<Splice>> {
        let flow = Flow::of(self.text, self.root.at(list)?);
        let items: Vec<String> = values
            .iter()
            .map(|value| self.render(value, flow.indent()))
            .collect();
        Some(flow.insert(index, &items))
    }

    fn remove(&self, keys: &[Key]) -> Option<Vec<Splice>> {
        let (parent, index) = parent_and_index(self.root, keys)?;
        Some(Flow::of(self.text, parent).remove(index))
    }

    fn key(&self, key: &str) -> String {
        quoted(key)
    }
}
