//! One tree for every format, in which each key and value knows its place in the text.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Number, Value as Json};

use super::lazy::Lazy;

/// From this many bytes on, a value of a large file that no edit is about is left unread.
const BULK: usize = 64 << 10;

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start..self.end
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum Key {
    Name(String),
    Index(usize),
}

/// The way from the root to a value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Keys(pub Vec<Key>);

impl Keys {
    pub fn and(&self, key: impl Into<Key>) -> Self {
        Self(self.0.iter().cloned().chain([key.into()]).collect())
    }

    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// The last key that is a name: the field, for an item of a list.
    pub fn name(&self) -> &str {
        self.0
            .iter()
            .rev()
            .find_map(|key| {
                if let Key::Name(name) = key {
                    Some(name.as_str())
                } else {
                    None
                }
            })
            .unwrap_or("")
    }
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<usize> for Key {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl<K: Into<Key>> FromIterator<K> for Keys {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        Self(keys.into_iter().map(Into::into).collect())
    }
}

#[derive(Clone)]
pub struct Node {
    pub span: Span,
    /// [`Node::value`] reads it.
    pub(crate) value: Value,
}

#[derive(Clone)]
pub enum Value {
    Null,
    Flag(bool),
    Number(Number),
    Text(String),
    List(Vec<Node>),
    /// In the order of the file, with repeated keys kept.
    Map(Vec<Member>),
    /// [`Node::value`] never returns this.
    Lazy(Arc<Lazy>),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Node {
    /// A tree that has no text of its own, so that all of it points at `span`.
    pub fn from_json(json: &Json, span: Span) -> Self {
        let member = |(key, json): (&String, &Json)| Member {
            key: key.clone(),
            key_span: span,
            node: Self::from_json(json, span),
        };
        let value = match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Flag(*flag),
            Json::Number(number) => Value::Number(number.clone()),
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => Value::List(
                items
                    .iter()
                    .map(|item| Self::from_json(item, span))
                    .collect(),
            ),
            Json::Object(members) => Value::Map(members.iter().map(member).collect()),
        };
        Self { span, value }
    }

    pub fn value(&self) -> &Value {
        match &self.value {
            Value::Lazy(lazy) => lazy.value(),
            value => value,
        }
    }

    /// Whether a key of this name may be anywhere in it. A no spares reading a part of a large file.
    pub(crate) fn may_hold_key(&self, key: &str) -> bool {
        match &self.value {
            Value::Lazy(lazy) => lazy.may_hold_key(key),
            _ => true,
        }
    }

    /// Its text, if it is a large part of a large file.
    pub(crate) fn bulk(&self) -> Option<&str> {
        match &self.value {
            Value::Lazy(lazy) if lazy.text().len() >= BULK => Some(lazy.text()),
            _ => None,
        }
    }

    /// As [`Node::to_json`], but bulk that none of the `ways` leads into stays one text.
    pub(crate) fn to_json_along(&self, ways: &[&[Key]]) -> Json {
        if let Some(text) = self.bulk()
            && ways.is_empty()
        {
            return text.into();
        }
        let inner = |key: Key, node: &Self| {
            let onward: Vec<&[Key]> = ways
                .iter()
                .filter_map(|way| way.strip_prefix(std::slice::from_ref(&key)))
                .collect();
            node.to_json_along(&onward)
        };
        match self.value() {
            Value::List(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| inner(index.into(), item))
                .collect(),
            Value::Map(members) => members
                .iter()
                .map(|member| {
                    (
                        member.key.clone(),
                        inner(member.key.as_str().into(), &member.node),
                    )
                })
                .collect(),
            _ => self.to_json(),
        }
    }

    pub fn to_json(&self) -> Json {
        match self.value() {
            Value::Null | Value::Lazy(_) => Json::Null,
            Value::Flag(flag) => Json::Bool(*flag),
            Value::Number(number) => Json::Number(number.clone()),
            Value::Text(text) => Json::String(text.clone()),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(members) => members
                .iter()
                .map(|member| (member.key.clone(), member.node.to_json()))
                .collect(),
        }
    }

    pub fn members(&self) -> &[Member] {
        if self.is_map()
            && let Value::Map(members) = self.value()
        {
            members
        } else {
            &[]
        }
    }

    /// The members that count: of two with one key, the last.
    pub fn effective_members(&self) -> impl Iterator<Item = &Member> {
        let last: HashMap<&str, usize> = self
            .members()
            .iter()
            .enumerate()
            .map(|(index, member)| (&*member.key, index))
            .collect();
        self.members()
            .iter()
            .enumerate()
            .filter(move |(index, member)| last[&*member.key] == *index)
            .map(|(_, member)| member)
    }

    pub fn items(&self) -> &[Node] {
        if self.is_list()
            && let Value::List(items) = self.value()
        {
            items
        } else {
            &[]
        }
    }

    pub fn member(&self, key: &str) -> Option<&Member> {
        if !self.may_hold_key(key) {
            return None;
        }
        self.members().iter().rfind(|member| member.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.member(key).map(|member| &member.node)
    }

    pub fn at(&self, keys: &[Key]) -> Option<&Node> {
        keys.iter().try_fold(self, |node, key| match key {
            Key::Name(name) => node.get(name),
            Key::Index(index) => node.items().get(*index),
        })
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    pub fn flag(&self) -> Option<bool> {
        if let Value::Flag(flag) = self.value {
            Some(flag)
        } else {
            None
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Value::Number(number) = &self.value {
            number.as_f64()
        } else {
            None
        }
    }

    pub fn is_map(&self) -> bool {
        match &self.value {
            Value::Lazy(lazy) => lazy.text().starts_with('{'),
            value => matches!(value, Value::Map(_)),
        }
    }

    pub fn is_list(&self) -> bool {
        match &self.value {
            Value::Lazy(lazy) => lazy.text().starts_with('['),
            value => matches!(value, Value::List(_)),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// What it is, in a message's words.
    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Flag(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::Text(_) => "a string",
            _ if self.is_list() => "a list",
            _ => "an object",
        }
    }

    /// Takes over, key by key, what only a weaker layer has. Inherited values point at `anchor`.
    pub(crate) fn inherit(&mut self, weaker: &Node, anchor: Span) {
        if let Value::Lazy(lazy) = &self.value {
            self.value = lazy.value().clone();
        }
        let Value::Map(members) = &mut self.value else {
            return;
        };
        for inherited in weaker.effective_members() {
            match members
                .iter_mut()
                .rfind(|member| member.key == inherited.key)
            {
                Some(own) => own.node.inherit(&inherited.node, anchor),
                None => members.push(Member {
                    key: inherited.key.clone(),
                    key_span: anchor,
                    node: Self::from_json(&inherited.node.to_json(), anchor),
                }),
            }
        }
    }
}

/// Values may be secret.
impl fmt::Debug for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} at {:?}", self.kind(), self.span.range())
    }
}
