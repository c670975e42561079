//! The two formats that are read and never edited: XML, and Apple's property lists.

use std::io::Cursor;

use serde_json::{Map, Value as Json};

use super::error::SyntaxError;
use super::node::{Member, Node, Value};
use super::span::Span;

const NESTING_LIMIT: usize = 64;

/// `offset` is where `text` starts in its file.
pub(super) fn parse(text: &str, offset: usize) -> Result<Node, SyntaxError> {
    let error = |message: String| SyntaxError {
        span: Span::at(offset),
        message,
    };
    let document = roxmltree::Document::parse(text)
        .map_err(|fault| error(format!("malformed XML at {}", fault.pos())))?;
    convert(document.root_element(), offset, NESTING_LIMIT)
        .ok_or_else(|| error("it is nested too deeply".into()))
}

/// An element becomes a map of its attributes, then its child elements under their tag names. `None` if it has more
/// than `depth_left` levels below it.
fn convert(element: roxmltree::Node<'_, '_>, offset: usize, depth_left: usize) -> Option<Node> {
    let range = element.range();
    let span = Span::new(range.start, range.end).shifted(offset);
    let mut members = Vec::new();
    for attribute in element.attributes() {
        let value = Value::Text(attribute.value().into());
        members.push(member(attribute.name(), Node { span, value }));
    }
    for child in element.children().filter(roxmltree::Node::is_element) {
        let node = convert(child, offset, depth_left.checked_sub(1)?)?;
        members.push(member(child.tag_name().name(), node));
    }
    Some(Node {
        span,
        value: Value::Map(members),
    })
}

fn member(key: &str, node: Node) -> Member {
    Member {
        key: key.into(),
        key_span: node.span,
        node,
    }
}

/// Only the flags and texts at the top of the list are kept.
pub(super) fn property_list(bytes: &[u8]) -> Result<Node, String> {
    let list = plist::Value::from_reader(Cursor::new(bytes))
        .map_err(|error| format!("it is no property list: {error}"))?;
    let mut members = Map::new();
    for (key, value) in list.into_dictionary().unwrap_or_default() {
        if let Some(value) = flag_or_text(value) {
            members.insert(key, value);
        }
    }
    Ok(Node::from_json(&Json::Object(members), Span::default()))
}

fn flag_or_text(value: plist::Value) -> Option<Json> {
    match value {
        plist::Value::Boolean(flag) => Some(Json::Bool(flag)),
        plist::Value::String(text) => Some(Json::String(text)),
        plist::Value::Data(bytes) => String::from_utf8(bytes).ok().map(Json::String),
        _ => None,
    }
}
