//! Reads a large JSON file one level at a time, as far as it is looked into.
//!
//! A tree takes many times the room of its text, and nearly all of a large config is history that holds no server.

use std::fmt;
use std::sync::{Arc, OnceLock};

use mcptend_launch::without_lone_surrogates;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::{Member, Node, Span, Value};

/// From this many bytes on, a file is read lazily.
pub(super) const LARGE: usize = 1 << 20;
/// What lies deeper counts as null, so that no walk through the tree runs out of stack.
const DEEPEST: u16 = 512;

/// Valid JSON, and where it starts in its file.
struct Source {
    text: String,
    offset: usize,
}

/// An object or a list whose text has been checked, and is read when it is first asked for.
pub struct Lazy {
    source: Arc<Source>,
    span: Span,
    depth: u16,
    read: OnceLock<Value>,
}

/// `text` must be valid JSON.
pub(super) fn root(text: String, offset: usize) -> Node {
    let source = Arc::new(Source { text, offset });
    Level {
        source: &source,
        depth: 0,
    }
    .node(source.text.trim_ascii())
}

impl Lazy {
    pub(super) fn text(&self) -> &str {
        let offset = self.source.offset;
        &self.source.text[self.span.start - offset..self.span.end - offset]
    }

    pub(super) fn value(&self) -> &Value {
        self.read.get_or_init(|| {
            let level = Level {
                source: &self.source,
                depth: self.depth + 1,
            };
            let read = serde_json::Deserializer::from_str(self.text()).deserialize_any(level);
            read.expect("the text has been checked")
        })
    }

    /// A no is certain, and spares reading it. An escape could spell any key.
    pub(super) fn may_hold_key(&self, key: &str) -> bool {
        let is_plain = key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        self.read.get().is_some()
            || !is_plain
            || self.text().contains(key)
            || self.text().contains("\\u00")
    }
}

/// Makes the nodes of one object or list.
#[derive(Clone, Copy)]
struct Level<'a> {
    source: &'a Arc<Source>,
    depth: u16,
}

impl Level<'_> {
    /// `part` is a slice of the source.
    fn span(self, part: &str) -> Span {
        let start =
            part.as_ptr() as usize - self.source.text.as_ptr() as usize + self.source.offset;
        Span::new(start, start + part.len())
    }

    fn node(self, part: &str) -> Node {
        let span = self.span(part);
        let value = match part.as_bytes().first() {
            Some(b'{' | b'[') if self.depth >= DEEPEST => Value::Null,
            Some(b'{' | b'[') => Value::Lazy(Arc::new(Lazy {
                source: Arc::clone(self.source),
                span,
                depth: self.depth,
                read: OnceLock::new(),
            })),
            Some(b'"') => Value::Text(text_of(part)),
            // A number that is too large for any type counts as 0, as in a small file.
            _ => return Node::from_json(&part.parse().unwrap_or(Json::from(0)), span),
        };
        Node { span, value }
    }
}

fn text_of(quoted: &str) -> String {
    serde_json::from_str(quoted)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(quoted)))
        .unwrap_or_default()
}

impl<'de> Visitor<'de> for Level<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element::<&RawValue>()? {
            items.push(self.node(item.get()));
        }
        items.shrink_to_fit();
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            members.push(Member {
                key: text_of(key.get()),
                key_span: self.span(key.get()),
                node: self.node(value.get()),
            });
        }
        members.shrink_to_fit();
        Ok(Value::Map(members))
    }
}

#[test]
fn a_large_file_reads_as_a_small_one_does() {
    let small = "\u{feff}// mine\n{\"a\": [1, -2.5, true, null, {}, []], \"\\u0062\": {\"c\": \"é\\n\\ud83d\", \"c\": 1e999,},}";
    let parse = |text: String| super::Document::parse("a.json".as_ref(), super::Format::Json, text);
    let eager = parse(small.into());
    let lazy = parse(format!("{small}{}", " ".repeat(LARGE)));
    assert!(matches!(lazy.root().unwrap().value, Value::Lazy(_)));
    fn spans(node: &Node) -> Vec<Span> {
        let members = node
            .members()
            .iter()
            .flat_map(|member| [vec![member.key_span], spans(&member.node)].concat());
        members
            .chain(node.items().iter().flat_map(spans))
            .chain([node.span])
            .collect()
    }
    let [eager, lazy] = [&eager, &lazy].map(|file| file.root().unwrap());
    assert!(lazy.get("b").is_some());
    assert_eq!(
        (lazy.to_json(), spans(lazy)),
        (eager.to_json(), spans(eager))
    );
}
