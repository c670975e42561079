//! Reads a large JSON file one level at a time, as far as it is looked into.
//!
//! A tree takes many times the room of its text, and nearly all of a large config is history that holds no server.

use std::sync::{Arc, OnceLock};

use mcptend_launch::without_lone_surrogates;
use memchr::memmem;
use serde_json::Value as Json;

pub(crate) use super::outline::Refusal;
use super::outline::{LEVELS, MemberOutline, Outline, Outliner, ValueOutline};
use super::{Member, Node, Value};
use crate::syntax::span::Span;

/// From this many bytes on, a file is read lazily.
pub(crate) const LARGE: usize = 1 << 20;
/// What lies deeper counts as null, so that no walk through the tree runs out of stack.
const DEPTH_LIMIT: u16 = 512;
/// The most keys or items at the top level of a file. Each takes some 200 bytes, however short it is.
pub const KEY_LIMIT: usize = 500_000;

/// An object or a list whose text has been checked, and is read when it is first asked for.
pub struct Lazy {
    file: Arc<String>,
    span: Span,
    depth: u16,
    /// With one, reading takes no pass over the text.
    outline: Option<Outline>,
    read: OnceLock<Value>,
}

/// Checks the object or list that starts at `offset`, and in the same pass reads its top level and outlines the
/// objects just below.
pub(crate) fn root(file: &Arc<String>, offset: usize) -> Result<Node, Refusal> {
    let mut outliner = Outliner::new(file, offset);
    let root = Level { file, depth: 0 }.read(&mut outliner, LEVELS)?;
    if !outliner.is_at_end() {
        return Err(Refusal::NotJson);
    }
    Ok(root)
}

impl Lazy {
    pub(super) fn text(&self) -> &str {
        &self.file[self.span.range()]
    }

    pub(super) fn value(&self) -> &Value {
        self.read.get_or_init(|| {
            let level = Level {
                file: &self.file,
                depth: self.depth + 1,
            };
            if let Some(outline) = &self.outline {
                return Value::Map(outline.iter().map(|member| level.member(member)).collect());
            }
            let read = level.read(&mut Outliner::new(&self.file, self.span.start), 0);
            read.expect("the text has been checked").value
        })
    }

    /// Whether it is worth reading for a member with this key. With an outline, reading costs less than searching.
    pub(super) fn may_have_member(&self, key: &str) -> bool {
        self.outline.is_some() || self.may_hold_key(key)
    }

    /// Whether the key may be at any depth. A no is certain, and spares reading it.
    pub(super) fn may_hold_key(&self, key: &str) -> bool {
        // Other characters have short escapes, such as `\/`, or may not be ASCII.
        let is_plain = key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        if self.read.get().is_some() || !is_plain {
            return true;
        }
        // An escape could spell any character of the key.
        self.contains(key) || self.contains("\\u00")
    }

    fn contains(&self, needle: &str) -> bool {
        memmem::find(self.text().as_bytes(), needle.as_bytes()).is_some()
    }
}

/// Makes the nodes of one object or list.
#[derive(Clone, Copy)]
struct Level<'a> {
    file: &'a Arc<String>,
    depth: u16,
}

impl Level<'_> {
    /// Reads the object or list that the outliner is at, and outlines `levels` below it.
    fn read(self, outliner: &mut Outliner<'_>, levels: u8) -> Result<Node, Refusal> {
        let is_object = outliner.is_at('{');
        let mut members = Vec::new();
        let mut items = Vec::new();
        let span = outliner.each_part(|outliner| {
            if self.depth == 0 && members.len() + items.len() == KEY_LIMIT {
                return Err(Refusal::TooManyKeys);
            }
            if is_object {
                members.push(self.member(&outliner.member(levels)?));
            } else {
                items.push(self.node(outliner.value(0)?));
            }
            Ok(())
        })?;
        members.shrink_to_fit();
        items.shrink_to_fit();
        let value = if is_object {
            Value::Map(members)
        } else {
            Value::List(items)
        };
        Ok(Node { span, value })
    }

    fn member(self, outline: &MemberOutline) -> Member {
        Member {
            key: text_of(&self.file[outline.key.range()]),
            key_span: outline.key,
            node: self.node(outline.value.clone()),
        }
    }

    fn node(self, outline: ValueOutline) -> Node {
        let span = outline.span;
        let part = &self.file[span.range()];
        let value = match part.as_bytes().first() {
            Some(b'{' | b'[') if self.depth >= DEPTH_LIMIT => Value::Null,
            Some(b'{' | b'[') => Value::Lazy(Arc::new(Lazy {
                file: Arc::clone(self.file),
                span,
                depth: self.depth,
                outline: outline.members,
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{Document, Format, Keys};

    fn parse(text: &str) -> Document {
        Document::parse("a.json".as_ref(), Format::Json, text.into())
    }

    fn parse_as_large(text: &str) -> Document {
        parse(&format!("{text}{}", " ".repeat(LARGE)))
    }

    /// Those of every key and value.
    fn spans(node: &Node) -> Vec<Span> {
        let mut found = vec![node.span];
        found.extend(node.members().iter().map(|member| member.key_span));
        found.extend(node.children().flat_map(spans));
        found
    }

    fn is_outlined(node: &Node) -> bool {
        matches!(&node.value, Value::Lazy(lazy) if lazy.outline.is_some())
    }

    #[test]
    fn two_levels_are_outlined_while_there_is_room() {
        let crowd = vec![r#""k": {}"#; 5000].join(",");
        let text = format!(
            r#"{{"a" : {{ "b": {{"c": {{"d": 1}} , "e": "}}" }}, "f": {{ }} }}, "crowd": {{{crowd} }}, "z": {{"y": 2}}}}"#
        );
        let small = parse(&text);
        let large = parse_as_large(&text);
        let eager = small.root().unwrap();
        let lazy = large.root().unwrap();
        let at = |path: &str| lazy.at(&Keys::from_iter(path.split('/')).0).unwrap();
        for path in ["a", "a/b", "a/f"] {
            assert!(is_outlined(at(path)), "{path}");
        }
        for path in ["a/b/c", "crowd", "z"] {
            assert!(!is_outlined(at(path)), "{path}");
        }
        assert_eq!(lazy.to_json(), eager.to_json());
        assert_eq!(spans(lazy), spans(eager));
    }

    #[test]
    fn a_fault_in_an_outlined_object_is_reported_as_in_a_small_file() {
        for member in [
            "\"b\" 1",
            "\"b\":: {}",
            "\"b\": {1}",
            "\"b\": {\"c\": \"\n\"}",
            "\"b\":\u{c}{}",
        ] {
            let text = format!("{{\"a\": {{{member}}}}}");
            let small = parse(&text).tree.unwrap_err();
            let large = parse_as_large(&text).tree.unwrap_err();
            assert_eq!(format!("{large:?}"), format!("{small:?}"), "{member}");
        }
    }

    #[test]
    fn any_one_slip_is_judged_as_in_a_small_file() {
        let text =
            r#"{"a":{"b":[1,{"c":"\ud83d"}],"\udc00":{"d":-1.5e3,"e":null}},"f":[true,"g"]}"#;
        for at in 0..text.len() {
            for slip in ["", ",", "}", "]", "\"", "0"] {
                let text = format!("{}{slip}{}", &text[..at], &text[at + 1..]);
                let small = parse(&text).root().map(Node::to_json);
                let large = parse_as_large(&text).root().map(Node::to_json);
                assert_eq!(large, small, "{text}");
            }
        }
    }

    #[test]
    fn a_large_file_reads_as_a_small_one_does() {
        let text = "\u{feff}// mine\n{\"a\": [1, -2.5, true, null, {}, []], \"\\u0062\": {\"c\": \"é\\n\\ud83d\", \"c\": 1e999,},}";
        let small = parse(text);
        let large = parse_as_large(text);
        let eager = small.root().unwrap();
        let lazy = large.root().unwrap();
        assert!(matches!(lazy.get("a").unwrap().value, Value::Lazy(_)));
        assert!(lazy.get("b").is_some());
        assert_eq!(lazy.to_json(), eager.to_json());
        assert_eq!(spans(lazy), spans(eager));
    }
}
