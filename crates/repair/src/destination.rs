//! Where a new entry goes in an agent's files, and the edit that puts it there.

use std::path::PathBuf;
use std::sync::Arc;

use mcptend_config::profile::{Layer, Role, Scope};
use mcptend_config::{Document, Edit, Entry, Format, Key, Keys, Places, Profile, user_file};
use serde_json::{Map, Value as Json};

use crate::error::Error;
use crate::replacement::{Keep, replacement};
use crate::session::Session;

/// The place to which an entry is written.
pub(crate) struct Destination {
    pub file: Arc<Document>,
    /// The keys of the map or list that holds the servers.
    pub container: Keys,
    pub is_project_file: bool,
    /// They add the settings that the file lacks, and without which the agent refuses it.
    pub preparations: Vec<Edit>,
}

impl Destination {
    /// The edits that put `entry` here, which is `source` in the agent's terms.
    pub fn edits(
        &self,
        agent: &Profile,
        source: &Entry,
        existing: Option<&Entry>,
        mut entry: Json,
        keep: Keep,
    ) -> Vec<Edit> {
        let mut edits = self.preparations.clone();
        let Some(existing) = existing else {
            edits.push(addition(
                &self.file,
                &self.container,
                agent,
                &source.name,
                entry,
            ));
            return edits;
        };
        let is_in_list = matches!(existing.place.keys.0.last(), Some(Key::Index(_)));
        if is_in_list {
            entry = with_name(entry, &existing.name);
        }
        edits.extend(replacement(existing, source, entry, keep));
        edits
    }
}

impl Session<'_> {
    /// The place of the `existing` entry, or else the agent's file for the user or the project.
    pub(crate) fn destination(
        &self,
        target: &'static Profile,
        existing: Option<&Entry>,
        into_project: bool,
    ) -> Result<Destination, Error> {
        if let Some(existing) = existing {
            return Ok(Destination {
                file: Arc::clone(&existing.file),
                container: existing.place.keys.parent(),
                is_project_file: existing.layer.scope == Scope::Project,
                preparations: preparations(&existing.file, existing.layer),
            });
        }

        let host = Arc::new(self.request.host.clone());
        let places = Places::new(&host, target, &host.cwd);
        let found = if into_project {
            project_file(target, &places)
        } else {
            user_file(&places)
        };
        let Some((path, layer)) = found else {
            return Err(Error::Impossible(format!(
                "{} has no such file that mcptend can write",
                target.name
            )));
        };
        let format = layer.format.unwrap_or(Format::of(&path));
        let file = self.disk().read_as(&path, format);
        Ok(Destination {
            preparations: preparations(&file, layer),
            file,
            container: container_keys(layer, target),
            is_project_file: into_project,
        })
    }
}

/// See [`Destination::preparations`].
pub(crate) fn preparations(file: &Document, layer: &Layer) -> Vec<Edit> {
    let lacks = |key: &str| file.root().is_none_or(|root| root.get(key).is_none());
    let missing = layer.needs.iter().filter(|(key, _)| lacks(key));
    missing
        .map(|(key, value)| Edit::set(Keys::from_iter([key.as_str()]), value.as_str()))
        .collect()
}

/// The first project file of the agent's own that has a fixed name.
fn project_file(agent: &'static Profile, places: &Places) -> Option<(PathBuf, &'static Layer)> {
    let is_writable = |layer: &&Layer| {
        layer.scope == Scope::Project
            && !layer.never_read
            && !layer.borrowed
            && !layer.path[0].contains('*')
    };
    let mut layers = agent.files.iter().filter(is_writable);
    layers.find_map(|layer| Some((places.path(&layer.path[0])?, layer)))
}

/// The keys under which new servers go in a file of this layer.
pub(crate) fn container_keys(layer: &'static Layer, agent: &'static Profile) -> Keys {
    layer.server_keys(agent)[0].split('/').collect()
}

/// Whether each of the agent's entries must say that it is enabled.
pub(crate) fn requires_enabled(agent: &Profile) -> bool {
    let schema = &agent.entry;
    let mut required = schema.required.iter();
    required.any(|key| schema.role_of(key) == Some(Role::Enabled))
}

/// Adds an entry to a map of servers, or to a list of them.
///
/// A container that is already in the file keeps its shape. A new one gets the agent's usual shape.
pub(crate) fn addition(
    file: &Document,
    container: &Keys,
    agent: &Profile,
    name: &str,
    entry: Json,
) -> Edit {
    match file.root().and_then(|root| root.at(&container.0)) {
        Some(list) if list.is_list() => {
            let end = list.items().len();
            Edit::Insert(container.clone(), end, vec![with_name(entry, name)])
        }
        Some(map) if map.is_map() => Edit::Set(container.and(name), entry),
        _ if agent.lists_servers => Edit::set(container.clone(), vec![with_name(entry, name)]),
        _ => Edit::Set(container.and(name), entry),
    }
}

/// The entry with `name` as its first field, which it needs in a list.
pub(crate) fn with_name(entry: Json, name: &str) -> Json {
    let Json::Object(fields) = entry else {
        return entry;
    };
    let mut named = Map::new();
    named.insert("name".to_owned(), name.into());
    named.extend(fields);
    Json::Object(named)
}
