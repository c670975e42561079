//! Makes edits to a document's text, and checks that nothing else has changed.

use serde_json::Value as Json;

use super::change::Edit;
use super::editor::{self, Editor};
use super::flow::Flow;
use super::json::JsonEditor;
use super::patch::{Patch, Splice};
use super::toml::TomlEditor;
use super::yaml::YamlEditor;
use crate::syntax::{Document, Format, Key, Keys, Node};

#[derive(Debug, thiserror::Error)]
#[error("the change cannot be made without disturbing the rest of the file")]
pub struct Unsafe;

impl Document {
    /// The edits as changes to this text. Only [`Document::edited`] checks their result.
    pub fn patch(&self, edits: &[Edit]) -> Result<Patch, Unsafe> {
        let mut text_splices = Vec::new();
        let mut by_key = Vec::new();
        for edit in edits {
            match edit {
                Edit::Text(splice) => text_splices.push(splice.clone()),
                _ => by_key.push(edit),
            }
        }

        let mut patch = Patch::default();
        patch.add(&self.text, text_splices);
        for edit in by_key {
            let splices = self.splices_after(&patch, edit).ok_or(Unsafe)?;
            patch.add(&self.text, splices);
            // A key of TOML is written again in each header below it, and only one place is known at a time.
            if self.format == Format::Toml && matches!(edit, Edit::Rename(..)) {
                while let Some(splices) = self.splices_after(&patch, edit) {
                    patch.add(&self.text, splices);
                }
            }
        }
        Ok(patch)
    }

    /// The file after the edits, checked to differ from this one in nothing else.
    pub fn edited(&self, edits: &[Edit]) -> Result<Self, Unsafe> {
        let patch = self.patch(edits)?;
        let edited = self.with_text(patch.apply(&self.text));
        let (textual, by_key): (Vec<Edit>, Vec<Edit>) = edits
            .iter()
            .cloned()
            .partition(|edit| matches!(edit, Edit::Text(_)));

        if by_key.is_empty() {
            // A broken file may stay broken, since two faults of syntax are mended one at a time.
            if self.root().is_some() && edited.root().is_none() {
                return Err(Unsafe);
            }
        } else if textual.is_empty() {
            verify(self, &by_key, &edited)?;
        } else {
            verify(&self.edited(&textual)?, &by_key, &edited)?;
        }
        Ok(edited)
    }

    /// Removes one of two members that have the same key, which [`Edit::Remove`] cannot tell apart. `None` unless the
    /// map is in braces.
    pub fn removal_of_member(&self, map: &Node, index: usize) -> Option<Vec<Edit>> {
        if !self.source(map.span).starts_with('{') {
            return None;
        }
        let splices = Flow::of(&self.text, map).remove(index);
        Some(splices.into_iter().map(Edit::Text).collect())
    }

    /// The splices of an edit, with spans that count in the text as `patch` leaves it.
    fn splices_after(&self, patch: &Patch, edit: &Edit) -> Option<Vec<Splice>> {
        if patch.is_empty() {
            return self.splices(edit);
        }
        self.with_text(patch.apply(&self.text)).splices(edit)
    }

    fn splices(&self, edit: &Edit) -> Option<Vec<Splice>> {
        let root = self.root()?;
        let text = self.text.as_str();
        let editor: &dyn Editor = match self.format {
            Format::Json | Format::Json5 => &JsonEditor { text, root },
            Format::Toml => &TomlEditor { text, root },
            Format::Yaml => &YamlEditor { text, root },
            Format::Xml | Format::Plist => return None,
        };
        editor::splices(editor, root, edit)
    }
}

/// Checks that `after` holds the data of `before` with the edits made to it.
fn verify(before: &Document, edits: &[Edit], after: &Document) -> Result<(), Unsafe> {
    let containers: Vec<Keys> = edits.iter().filter_map(Edit::container).collect();
    let paths: Vec<&[Key]> = containers.iter().map(|keys| keys.0.as_slice()).collect();

    let mut expected = before.root().ok_or(Unsafe)?.to_json_along(&paths);
    for edit in edits {
        edit.change(&mut expected).ok_or(Unsafe)?;
    }
    let actual = after.root().ok_or(Unsafe)?.to_json_along(&paths);
    if is_same(&actual, &expected) {
        Ok(())
    } else {
        Err(Unsafe)
    }
}

/// In TOML and YAML a map or list may cease to exist with its last member, so an empty one counts as none.
fn is_same(actual: &Json, expected: &Json) -> bool {
    match (actual, expected) {
        (Json::Object(actual_members), Json::Object(expected_members)) => {
            let mut keys = actual_members.keys().chain(expected_members.keys());
            keys.all(|key| is_same(&actual[key], &expected[key]))
        }
        (Json::Array(actual), Json::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(a, b)| is_same(a, b))
        }
        (Json::Null, Json::Array(expected)) => expected.is_empty(),
        _ => actual == expected || (is_hollow(actual) && is_hollow(expected)),
    }
}

/// Whether a value is null, or a map that holds nothing but such values.
fn is_hollow(value: &Json) -> bool {
    match value {
        Json::Null => true,
        Json::Object(members) => members.values().all(is_hollow),
        _ => false,
    }
}
