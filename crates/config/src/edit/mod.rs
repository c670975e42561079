//! Changes to a file that touch only their own bytes.
//!
//! An [`Edit`] says what should change; each format turns that into splices of the text. Before anything is written,
//! the result is parsed again and compared with the same change made to the plain data.

mod flow;
mod lines;
mod patch;
#[cfg(test)]
mod tests;
mod toml;
mod yaml;

pub use patch::{Patch, Splice};
use serde_json::Value as Json;

use crate::{Document, Format, Key, Keys, Node, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Creates the maps on the way.
    Set(Keys, Json),
    /// Puts items into a list at an index.
    Insert(Keys, usize, Vec<Json>),
    Remove(Keys),
    Rename(Keys, String),
    /// For faults of syntax, which no key names. Its span counts in the text before any edit, so it comes first.
    Text(Splice),
}

#[derive(Debug, thiserror::Error)]
#[error("the change cannot be made without disturbing the rest of the file")]
pub struct Unsafe;

/// What a format does with a parsed file. `None` means that it has no way.
trait Editor {
    fn replace(&self, keys: &[Key], value: &Json) -> Option<Vec<Splice>>;
    fn add_member(&self, map: &[Key], key: &str, value: &Json) -> Option<Vec<Splice>>;
    fn add_items(&self, list: &[Key], index: usize, values: &[Json]) -> Option<Vec<Splice>>;
    fn remove(&self, keys: &[Key]) -> Option<Vec<Splice>>;
    fn key(&self, key: &str) -> String;
}

impl Edit {
    pub fn set(keys: Keys, value: impl Into<Json>) -> Self {
        Self::Set(keys, value.into())
    }

    pub fn text(span: Span, text: impl Into<String>) -> Self {
        Self::Text(Splice {
            span,
            text: text.into(),
        })
    }

    /// The map or list whose content it changes.
    fn container(&self) -> Option<Keys> {
        match self {
            Self::Insert(keys, ..) => Some(keys.clone()),
            Self::Set(keys, _) | Self::Remove(keys) | Self::Rename(keys, _) => Some(keys.parent()),
            Self::Text(_) => None,
        }
    }

    /// The same edit, for the value at `from` when it stands at `to`. `None` unless it stays inside that value.
    pub(crate) fn moved(&self, from: &Keys, to: &Keys) -> Option<Self> {
        let mut edit = self.clone();
        let keys = match &mut edit {
            Self::Set(keys, _)
            | Self::Insert(keys, ..)
            | Self::Remove(keys)
            | Self::Rename(keys, _) => keys,
            Self::Text(_) => return None,
        };
        let inner = keys
            .0
            .strip_prefix(&from.0[..])
            .filter(|inner| !inner.is_empty())?;
        *keys = Keys([&to.0[..], inner].concat());
        Some(edit)
    }

    /// Makes the same change to plain data.
    pub(crate) fn change(&self, data: &mut Json) -> Option<()> {
        fn reach<'a>(data: &'a mut Json, keys: &[Key]) -> Option<&'a mut Json> {
            keys.iter().try_fold(data, |data, key| match key {
                Key::Name(name) => (data.is_object() || data.is_null()).then(|| &mut data[name]),
                Key::Index(index) => data.get_mut(index),
            })
        }
        match self {
            Self::Set(keys, value) => *reach(data, &keys.0)? = value.clone(),
            Self::Insert(keys, index, values) => {
                let items = reach(data, &keys.0)?
                    .as_array_mut()
                    .filter(|items| *index <= items.len())?;
                items.splice(index..index, values.iter().cloned());
            }
            Self::Remove(keys) => match (keys.0.last()?, reach(data, &keys.parent().0)?) {
                (Key::Name(name), Json::Object(members)) => drop(members.shift_remove(name)?),
                (Key::Index(index), Json::Array(items)) if *index < items.len() => {
                    drop(items.remove(*index))
                }
                _ => return None,
            },
            Self::Rename(keys, to) => {
                let members = reach(data, &keys.parent().0)?
                    .as_object_mut()
                    .filter(|members| !members.contains_key(to))?;
                let value = members.shift_remove(keys.name())?;
                members.insert(to.clone(), value);
            }
            Self::Text(_) => return None,
        }
        Some(())
    }
}

impl Document {
    /// The edits as changes to this text. Only [`Document::edited`] checks their result.
    pub fn patch(&self, edits: &[Edit]) -> Result<Patch, Unsafe> {
        let mut patch = Patch::default();
        patch.then(
            &self.text,
            edits
                .iter()
                .filter_map(|edit| {
                    if let Edit::Text(splice) = edit {
                        Some(splice.clone())
                    } else {
                        None
                    }
                })
                .collect(),
        );
        for edit in edits.iter().filter(|edit| !matches!(edit, Edit::Text(_))) {
            // A key of TOML is written again in each header below it, and only one place is known at a time.
            let repeats = matches!(edit, Edit::Rename(..)) && self.format == Format::Toml;
            for round in 0.. {
                let reparsed = (!patch.is_empty()).then(|| self.with_text(patch.apply(&self.text)));
                match reparsed.as_ref().unwrap_or(self).splices(edit) {
                    Some(splices) => patch.then(&self.text, splices),
                    None if round == 0 => return Err(Unsafe),
                    None => break,
                }
                if !repeats {
                    break;
                }
            }
        }
        Ok(patch)
    }

    /// The file after the edits, checked to differ from this one in nothing else.
    pub fn edited(&self, edits: &[Edit]) -> Result<Self, Unsafe> {
        let edited = self.with_text(self.patch(edits)?.apply(&self.text));
        let (textual, by_key): (Vec<Edit>, Vec<Edit>) = edits
            .iter()
            .cloned()
            .partition(|edit| matches!(edit, Edit::Text(_)));
        if by_key.is_empty() {
            // A file with two faults of syntax is mended one at a time.
            return if edited.root().is_some() || self.root().is_none() {
                Ok(edited)
            } else {
                Err(Unsafe)
            };
        }
        let containers: Vec<Keys> = by_key.iter().filter_map(Edit::container).collect();
        let ways: Vec<&[Key]> = containers.iter().map(|keys| &keys.0[..]).collect();
        let data = |file: &Self| {
            file.root()
                .map(|root| root.to_json_along(&ways))
                .ok_or(Unsafe)
        };
        let mut expected = if textual.is_empty() {
            data(self)?
        } else {
            data(&self.edited(&textual)?)?
        };
        by_key
            .iter()
            .try_for_each(|edit| edit.change(&mut expected))
            .ok_or(Unsafe)?;
        let actual = data(&edited)?;
        if is_same(&actual, &expected) {
            Ok(edited)
        } else {
            Err(Unsafe)
        }
    }

    pub fn with_text(&self, text: String) -> Self {
        Self::parse(&self.path, self.format, text)
    }

    fn splices(&self, edit: &Edit) -> Option<Vec<Splice>> {
        let (root, text) = (self.root()?, self.text.as_str());
        let editor: &dyn Editor = match self.format {
            Format::Json | Format::Json5 => &flow::JsonEditor { text, root },
            Format::Toml => &toml::TomlEditor { text, root },
            Format::Yaml => &yaml::YamlEditor { text, root },
            Format::Xml | Format::Plist => return None,
        };
        match edit {
            Edit::Set(Keys(keys), value) => {
                let known = (0..=keys.len()).rfind(|&depth| root.at(&keys[..depth]).is_some())?;
                let nested = |keys: &[Key]| {
                    keys.iter()
                        .rev()
                        .try_fold(value.clone(), |inner, key| match key {
                            Key::Name(name) => Some(Json::from_iter([(name.clone(), inner)])),
                            Key::Index(_) => None,
                        })
                };
                match keys.get(known) {
                    Some(Key::Name(key)) if root.at(&keys[..known])?.is_map() => {
                        editor.add_member(&keys[..known], key, &nested(&keys[known + 1..])?)
                    }
                    _ => editor.replace(&keys[..known], &nested(&keys[known..])?),
                }
            }
            Edit::Insert(keys, index, values) => {
                root.at(&keys.0).filter(|list| {
                    list.is_list() && *index <= list.items().len() && !values.is_empty()
                })?;
                editor.add_items(&keys.0, *index, values)
            }
            Edit::Remove(keys) => root.at(&keys.0).and_then(|_| editor.remove(&keys.0)),
            Edit::Rename(keys, to) => {
                let member = root
                    .at(&keys.parent().0)?
                    .member(keys.name())
                    .filter(|member| member.key != *to)?;
                Some(vec![Splice {
                    span: member.key_span,
                    text: editor.key(to),
                }])
            }
            Edit::Text(splice) => Some(vec![splice.clone()]),
        }
    }

    /// Removes one of two members that have the same key, which [`Edit::Remove`] cannot tell apart.
    pub fn removal_of_member(&self, map: &Node, index: usize) -> Option<Vec<Edit>> {
        let is_flow = self.source(map.span).starts_with('{');
        is_flow.then(|| {
            flow::Flow::of(&self.text, map)
                .remove(index)
                .into_iter()
                .map(Edit::Text)
                .collect()
        })
    }
}

/// In TOML and YAML a map may cease to exist with its last member, so an empty one counts as none.
fn is_same(actual: &Json, expected: &Json) -> bool {
    fn is_hollow(value: &Json) -> bool {
        value.is_null()
            || value
                .as_object()
                .is_some_and(|members| members.values().all(is_hollow))
    }
    match (actual, expected) {
        (Json::Object(first), Json::Object(second)) => first
            .keys()
            .chain(second.keys())
            .all(|key| is_same(&actual[key], &expected[key])),
        (Json::Array(first), Json::Array(second)) => {
            first.len() == second.len() && first.iter().zip(second).all(|(a, b)| is_same(a, b))
        }
        _ => {
            actual == expected
                || (is_hollow(actual) && is_hollow(expected))
                || (actual.is_null() && expected.as_array().is_some_and(Vec::is_empty))
        }
    }
}

/// The container at `keys` less its last key, and the place of that key in it.
fn container<'a>(root: &'a Node, keys: &[Key]) -> Option<(&'a Node, usize)> {
    let (last, parent) = keys.split_last()?;
    let parent = root.at(parent)?;
    match last {
        Key::Name(name) => Some((
            parent,
            parent
                .members()
                .iter()
                .rposition(|member| member.key == *name)?,
        )),
        Key::Index(index) => Some((parent, *index)),
    }
}
