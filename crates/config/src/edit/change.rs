//! What an edit is, and what it does to plain data.

use serde_json::Value as Json;

use super::patch::Splice;
use crate::syntax::{Key, Keys, Span};

/// One change to a file, in terms that are the same for every format.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Creates the maps on the way.
    Set(Keys, Json),
    /// Puts items into a list at an index.
    Insert(Keys, usize, Vec<Json>),
    Remove(Keys),
    /// Gives a member another key.
    Rename(Keys, String),
    /// For faults of syntax, which no key names. Its span counts in the text before any edit, so it comes first.
    Text(Splice),
}

impl Edit {
    pub fn set(keys: Keys, value: impl Into<Json>) -> Self {
        Self::Set(keys, value.into())
    }

    pub fn text(span: Span, text: impl Into<String>) -> Self {
        Self::Text(Splice::replace(span, text))
    }

    /// The map or list whose content it changes.
    pub(super) fn container(&self) -> Option<Keys> {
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
        let inner = keys.0.strip_prefix(from.0.as_slice())?;
        if inner.is_empty() {
            return None;
        }
        *keys = Keys([to.0.as_slice(), inner].concat());
        Some(edit)
    }

    /// Makes the same change to plain data. `None` if it does not fit the data.
    pub(crate) fn change(&self, data: &mut Json) -> Option<()> {
        match self {
            Self::Set(keys, value) => {
                *reach(data, keys)? = value.clone();
                Some(())
            }
            Self::Insert(keys, index, values) => insert(data, keys, *index, values),
            Self::Remove(keys) => remove(data, keys),
            Self::Rename(keys, to) => rename(data, keys, to),
            Self::Text(_) => None,
        }
    }
}

/// The value at `keys`. A member that is missing on the way is created as null, and a null on the way becomes a map.
fn reach<'a>(mut data: &'a mut Json, keys: &Keys) -> Option<&'a mut Json> {
    for key in &keys.0 {
        data = match key {
            Key::Name(name) if data.is_object() || data.is_null() => &mut data[name],
            Key::Name(_) => return None,
            Key::Index(index) => data.get_mut(index)?,
        };
    }
    Some(data)
}

fn insert(data: &mut Json, list: &Keys, index: usize, values: &[Json]) -> Option<()> {
    let items = reach(data, list)?.as_array_mut()?;
    if index > items.len() {
        return None;
    }
    items.splice(index..index, values.iter().cloned());
    Some(())
}

fn remove(data: &mut Json, keys: &Keys) -> Option<()> {
    let last = keys.0.last()?;
    let parent = reach(data, &keys.parent())?;
    match last {
        Key::Name(name) => {
            parent.as_object_mut()?.shift_remove(name)?;
        }
        Key::Index(index) => {
            let items = parent.as_array_mut()?;
            if *index >= items.len() {
                return None;
            }
            items.remove(*index);
        }
    }
    Some(())
}

fn rename(data: &mut Json, keys: &Keys, to: &str) -> Option<()> {
    let members = reach(data, &keys.parent())?.as_object_mut()?;
    if members.contains_key(to) {
        return None;
    }
    let value = members.shift_remove(keys.name())?;
    members.insert(to.into(), value);
    Some(())
}
