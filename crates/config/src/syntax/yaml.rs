use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Number;
use serde_saphyr::{DuplicateKeyPolicy, Location, Spanned};

use super::{Member, Node, Span, SyntaxError, Unreadable, Value};

pub(super) fn parse(text: &str, offset: usize) -> Result<Node, Unreadable> {
    // Many aliases of one anchor are how people share settings. What they expand to is bounded all the same.
    let budget = serde_saphyr::budget! { enforce_alias_anchor_ratio: false };
    let options = serde_saphyr::options! {
        budget: budget,
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        strict_booleans: true,
        with_snippet: false
    };
    match serde_saphyr::from_str_with_options::<Spanned<Tree>>(text, options) {
        Ok(Spanned {
            value: Tree(Value::Null),
            ..
        }) => Ok(Node {
            span: Span::at(offset + text.len()),
            value: Value::Map(Vec::new()),
        }),
        Ok(root) => {
            let mut root = node(root);
            settle(&mut root, text, offset);
            Ok(root)
        }
        Err(error) if is_past_a_limit(&error) => Err(Unreadable::TooComplex),
        Err(error) => {
            let characters = error
                .location()
                .map_or(0, |location| location.span().offset() as usize);
            let start = text
                .chars()
                .take(characters)
                .map(char::len_utf8)
                .sum::<usize>();
            // What follows the first clause may quote the file.
            let message = error
                .to_string()
                .split([':', '`', '\'', '"', '\n'])
                .next()
                .unwrap_or_default()
                .split(" at line")
                .next()
                .unwrap_or_default()
                .trim()
                .into();
            Err(Unreadable::Syntax(SyntaxError {
                span: Span::at(offset + start),
                message,
            }))
        }
    }
}

/// An error inside an alias reaches us wrapped, with only its text kept.
fn is_past_a_limit(error: &serde_saphyr::Error) -> bool {
    let text = error.to_string();
    text.contains("budget breached") || text.contains("alias replay")
}

fn span(location: &Location) -> Span {
    let start = location.span().byte_offset().unwrap_or(0) as usize;
    Span::new(
        start,
        start + location.span().byte_len().unwrap_or(0) as usize,
    )
}

fn node(spanned: Spanned<Tree>) -> Node {
    Node {
        span: span(&spanned.referenced),
        value: spanned.value.0,
    }
}

/// The parser marks only the start of a collection, and only the body of a block scalar.
fn settle(node: &mut Node, text: &str, offset: usize) {
    let Span { mut start, mut end } = node.span;
    let mut reach = |child: &mut Node| {
        settle(child, text, offset);
        end = end.max(child.span.end - offset);
    };
    // A block list starts where its first item does, which may be a bracket.
    let may_be_flow = node.is_map()
        || (node.is_list()
            && node
                .items()
                .first()
                .is_none_or(|first| first.span.start > start));
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(reach),
        Value::Map(members) => members.iter_mut().for_each(|member| {
            reach(&mut member.node);
            member.key_span =
                Span::new(member.key_span.start + offset, member.key_span.end + offset);
        }),
        _ => {
            let before = text
                .get(..start)
                .unwrap_or("")
                .trim_end()
                .trim_end_matches(['-', '+']);
            if before.ends_with(['|', '>']) {
                start = before.len() - 1;
            }
            end = text
                .get(..end)
                .map_or(end, |body| body.trim_end().len())
                .max(start);
        }
    }
    if may_be_flow
        && text
            .get(start..)
            .is_some_and(|rest| rest.starts_with(['[', '{']))
    {
        end += text
            .get(end..)
            .and_then(|rest| rest.find([']', '}']))
            .map_or(0, |closer| closer + 1);
    }
    node.span = Span::new(start + offset, end + offset);
}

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
                key: key
                    .text()
                    .map_or_else(|| key.to_json().to_string(), str::to_owned),
                key_span: key.span,
                node: node(value),
            });
        }
        Ok(Value::Map(members))
    }
}
