//! What each format provides for editing, and the part of editing that is the same for all of them.

use serde_json::Value as Json;

use super::change::Edit;
use super::patch::Splice;
use crate::syntax::{Key, Node};

/// What a format does with a parsed file. `None` means that it has no way to make the change.
pub(super) trait Editor {
    /// Replaces a value that exists.
    fn replace(&self, keys: &[Key], value: &Json) -> Option<Vec<Splice>>;
    /// Adds a key that the map does not have yet.
    fn add_member(&self, map: &[Key], key: &str, value: &Json) -> Option<Vec<Splice>>;
    fn add_items(&self, list: &[Key], index: usize, values: &[Json]) -> Option<Vec<Splice>>;
    fn remove(&self, keys: &[Key]) -> Option<Vec<Splice>>;
    /// A key as this format writes it.
    fn key(&self, key: &str) -> String;
}

/// The splices that make one edit to the file whose tree is `root`.
pub(super) fn splices(editor: &dyn Editor, root: &Node, edit: &Edit) -> Option<Vec<Splice>> {
    match edit {
        Edit::Set(keys, value) => set(editor, root, &keys.0, value),
        Edit::Insert(keys, index, values) => {
            let list = root.at(&keys.0)?;
            if !list.is_list() || *index > list.items().len() || values.is_empty() {
                return None;
            }
            editor.add_items(&keys.0, *index, values)
        }
        Edit::Remove(keys) => {
            root.at(&keys.0)?;
            editor.remove(&keys.0)
        }
        Edit::Rename(keys, to) => {
            let member = root.at(&keys.parent().0)?.member(keys.name())?;
            if member.key == *to {
                return None;
            }
            Some(vec![Splice::replace(member.key_span, editor.key(to))])
        }
        Edit::Text(splice) => Some(vec![splice.clone()]),
    }
}

/// Goes along `keys` as far as the file does, and writes the rest of them there as nested maps.
fn set(editor: &dyn Editor, root: &Node, keys: &[Key], value: &Json) -> Option<Vec<Splice>> {
    let depth = (0..=keys.len()).rfind(|&depth| root.at(&keys[..depth]).is_some())?;
    let (existing, missing) = keys.split_at(depth);
    if let [Key::Name(key), below @ ..] = missing
        && root.at(existing)?.is_map()
    {
        return editor.add_member(existing, key, &nest(below, value)?);
    }
    editor.replace(existing, &nest(missing, value)?)
}

/// Wraps a value in a map for each key. `None` if one of the keys is an index.
fn nest(keys: &[Key], value: &Json) -> Option<Json> {
    let mut nested = value.clone();
    for key in keys.iter().rev() {
        nested = Json::from_iter([(key.as_name()?, nested)]);
    }
    Some(nested)
}

/// The map or list that holds the value at `keys`, and the index of that value among its members or items.
pub(super) fn parent_and_index<'a>(root: &'a Node, keys: &[Key]) -> Option<(&'a Node, usize)> {
    let (last, parent_keys) = keys.split_last()?;
    let parent = root.at(parent_keys)?;
    let index = match last {
        Key::Name(name) => parent
            .members()
            .iter()
            .rposition(|member| member.key == *name)?,
        Key::Index(index) => *index,
    };
    Some((parent, index))
}
