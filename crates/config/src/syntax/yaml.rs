//! YAML as a tree with spans.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Number;
use serde_saphyr::{DuplicateKeyPolicy, Location, Spanned};

use super::error::{SyntaxError, Unreadable};
use super::node::{Member, Node, Value};
use super::span::Span;

/// `offset` is where `text` starts in its file.
pub(super) fn parse(text: &str, offset: usize) -> Result<Node, Unreadable> {
    // Many aliases of one anchor are how people share settings. What they expand to is bounded all the same.
    let budget = serde_saphyr::budget! { enforce_alias_anchor_ratio: false };
    let options = serde_saphyr::options! {
        budget: budget,
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        strict_booleans: true,
        with_snippet: false
    };
    let mut root = match serde_saphyr::from_str_with_options(text, options) {
        Ok(root) => node(root),
        Err(error) if is_past_a_limit(&error) => return Err(Unreadable::TooComplex),
        Err(error) => return Err(Unreadable::Syntax(syntax_error(&error, text, offset))),
    };
    // A file without a value counts as an empty map.
    if root.is_null() {
        return Ok(Node {
            span: Span::at(offset + text.len()),
            value: Value::Map(Vec::new()),
        });
    }
    complete_spans(&mut root, text, offset);
    Ok(root)
}

fn syntax_error(error: &serde_saphyr::Error, text: &str, offset: usize) -> SyntaxError {
    let location = error.location();
    let characters = location.map_or(0, |location| location.span().offset() as usize);
    let start: usize = text.chars().take(characters).map(char::len_utf8).sum();

    // What follows the first clause may quote the file.
    let message = error.to_string();
    let first_clause = message.split([':', '`', '\'', '"', '\n']).next();
    let without_place = first_clause.and_then(|clause| clause.split(" at line").next());
    SyntaxError {
        span: Span::at(offset + start),
        message: without_place.unwrap_or_default().trim().into(),
    }
}

/// An error inside an alias reaches us wrapped, with only its text kept.
fn is_past_a_limit(error: &serde_saphyr::Error) -> bool {
    let text = error.to_string();
    text.contains("budget breached") || text.contains("alias replay")
}

fn span(location: &Location) -> Span {
    let start = location.span().byte_offset().unwrap_or(0) as usize;
    let length = location.span().byte_len().unwrap_or(0) as usize;
    Span::new(start, start + length)
}

fn node(spanned: Spanned<Tree>) -> Node {
    Node {
        span: span(&spanned.referenced),
        value: spanned.value.0,
    }
}

/// Makes each span cover its whole value, and shifts it by `offset`. The parser marks only the start of a collection,
/// and only the body of a block scalar.
fn complete_spans(node: &mut Node, text: &str, offset: usize) {
    let is_flow = is_in_brackets(node, text);
    let mut span = node.span;
    match &mut node.value {
        Value::List(items) => {
            for item in items {
                complete_spans(item, text, offset);
                span.end = span.end.max(item.span.end - offset);
            }
        }
        Value::Map(members) => {
            for member in members {
                complete_spans(&mut member.node, text, offset);
                member.key_span = member.key_span.shifted(offset);
                span.end = span.end.max(member.node.span.end - offset);
            }
        }
        _ => span = whole_scalar(span, text),
    }
    if is_flow
        && let Some(rest) = text.get(span.end..)
        && let Some(closing_bracket) = rest.find([']', '}'])
    {
        span.end += closing_bracket + 1;
    }
    node.span = span.shifted(offset);
}

/// Takes the spans as the parser gave them.
fn is_in_brackets(node: &Node, text: &str) -> bool {
    // A block list starts where its first item does, which may be a bracket.
    let first_item = node.items().first();
    let is_block_list = first_item.is_some_and(|first| first.span.start <= node.span.start);
    if node.is_scalar() || is_block_list {
        return false;
    }
    text.get(node.span.start..)
        .is_some_and(|rest| rest.starts_with(['[', '{']))
}

/// Takes in the `|` or `>` that opens a block scalar, and leaves out white space at the end.
fn whole_scalar(body: Span, text: &str) -> Span {
    let before = text.get(..body.start).unwrap_or("");
    let before = before.trim_end().trim_end_matches(['-', '+']);
    let start = if before.ends_with(['|', '>']) {
        before.len() - 1
    } else {
        body.start
    };
    let end = match text.get(..body.end) {
        Some(up_to_end) => up_to_end.trim_end().len(),
        None => body.end,
    };
    Span::new(start, end.max(start))
}

/// A value whose children have their spans. Its own comes from the `Spanned` around it.
struct Tree(Value);

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor).map(Self)
    }
}

struct TreeVisitor;

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Flag(flag))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        Ok(Number::from_f64(number).map_or(Value::Null, Value::Number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(node(item));
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<Tree>, _>()? {
            let key = node(key);
            members.push(Member {
                key: key.to_text(),
                key_span: key.span,
                node: node(value),
            });
        }
        Ok(Value::Map(members))
    }
}
