//! The two formats that are read and never edited: XML, and Apple's property lists.

use serde_json::Value as Json;

use super::{Member, Node, Span, SyntaxError, Value};

const NESTING_LIMIT: usize = 64;

/// An element becomes a map of its attributes, then its child elements under their tag names.
pub(super) fn parse(text: &str, offset: usize) -> Result<Node, SyntaxError> {
    let error = |message: String| SyntaxError {
        span: Span::at(offset),
        message,
    };
    let document = roxmltree::Document::parse(text)
        .map_err(|fault| error(format!("malformed XML at {}", fault.pos())))?;
    element(document.root_element(), offset, NESTING_LIMIT)
        .ok_or_else(|| error("it is nested too deeply".into()))
}

fn element(xml: roxmltree::Node<'_, '_>, offset: usize, depth_left: usize) -> Option<Node> {
    let span = Span::new(xml.range().start + offset, xml.range().end + offset);
    let member = |key: &str, node: Node| Member {
        key: key.into(),
        key_span: node.span,
        node,
    };
    let mut members: Vec<Member> = xml
        .attributes()
        .map(|attribute| {
            member(
                attribute.name(),
                Node {
                    span,
                    value: Value::Text(attribute.value().into()),
                },
            )
        })
        .collect();
    for child in xml.children().filter(roxmltree::Node::is_element) {
        members.push(member(
            child.tag_name().name(),
            element(child, offset, depth_left.checked_sub(1)?)?,
        ));
    }
    Some(Node {
        span,
        value: Value::Map(members),
    })
}

/// Only the flags and texts at the top of the list are kept.
pub(super) fn property_list(bytes: &[u8]) -> Result<Node, String> {
    let list = plist::Value::from_reader(std::io::Cursor::new(bytes))
        .map_err(|error| format!("it is no property list: {error}"))?;
    let members =
        list.into_dictionary()
            .into_iter()
            .flatten()
            .filter_map(|(key, value)| match value {
                plist::Value::Boolean(flag) => Some((key, Json::from(flag))),
                plist::Value::String(text) => Some((key, text.into())),
                plist::Value::Data(bytes) => Some((key, String::from_utf8(bytes).ok()?.into())),
                _ => None,
            });
    Ok(Node::from_json(&members.collect(), Span::default()))
}
