//! Asks an agent's own records: is a server off, is a folder trusted, where is a plugin.

use std::path::Path;
use std::sync::Arc;

use rusqlite::{Connection, OpenFlags};
use serde_json::Value as Json;

use crate::profile::Condition;
use crate::{Disk, Document, Format, Key, Keys, Member, Node, Places, read_text};

/// A value that a condition's keys lead to.
pub struct Record {
    pub file: Arc<Document>,
    pub keys: Keys,
    pub value: Json,
    /// What each `*` matched.
    pub(crate) matches: Vec<String>,
}

pub(crate) fn any_holds(conditions: &[Condition], places: &Places, disk: &Disk) -> bool {
    conditions
        .iter()
        .any(|condition| condition.holds(places, disk))
}

impl Condition {
    pub(crate) fn holds(&self, places: &Places, disk: &Disk) -> bool {
        if let Some(variable) = &self.variable {
            let value = places
                .host
                .env
                .get(variable)
                .filter(|value| !value.is_empty());
            value.is_some_and(|value| self.is.as_ref().is_none_or(|wanted| wanted == value))
        } else if let Some(text) = &self.newest_has {
            let newest = self
                .file
                .iter()
                .flat_map(|template| places.glob(&places.start, template))
                .last();
            newest
                .and_then(|(path, _)| read_text(&path))
                .is_some_and(|log| log.contains(text))
        } else {
            !self.evidence(places, disk).is_empty()
        }
    }

    /// The records that make the condition hold.
    pub fn evidence(&self, places: &Places, disk: &Disk) -> Vec<Record> {
        let filled = |wanted: &Option<Json>| wanted.as_ref().map(|wanted| fill(wanted, places));
        let passes = |Record { value, .. }: &Record| {
            let items = value.as_array().map_or(&[][..], Vec::as_slice);
            filled(&self.is).is_none_or(|wanted| wanted == *value)
                && filled(&self.lists).is_none_or(|wanted| items.contains(&wanted))
                && filled(&self.omits)
                    .is_none_or(|wanted| !items.is_empty() && !items.contains(&wanted))
                && (!self.excludes_start || excludes(items, &places.start))
        };
        self.records(places, disk)
            .into_iter()
            .take_while(|record| self.unless.as_ref() != Some(&record.value))
            .filter(passes)
            .collect()
    }

    pub(crate) fn records(&self, places: &Places, disk: &Disk) -> Vec<Record> {
        let keys: Vec<&str> = self.keys.split('/').filter(|key| !key.is_empty()).collect();
        let mut records = Vec::new();
        for (path, _) in self
            .file
            .iter()
            .flat_map(|template| places.glob(&places.start, template))
        {
            let file = match &self.item {
                Some(item) => Arc::new(Document::parse(
                    &path,
                    Format::Json,
                    stored_item(&path, item).unwrap_or_default(),
                )),
                None => disk.read(&path),
            };
            let found = file
                .root()
                .map(|root| follow(root, &keys, places))
                .unwrap_or_default();
            records.extend(found.into_iter().map(|(node, keys, matches)| Record {
                file: Arc::clone(&file),
                keys,
                value: node.to_json(),
                matches,
            }));
        }
        records
    }
}

/// A rule is a folder between slashes, followed by `*` if it covers those below it too.
fn excludes(rules: &[Json], folder: &Path) -> bool {
    let folder = format!(
        "/{}/",
        folder
            .to_string_lossy()
            .replace('\\', "/")
            .trim_matches('/')
    );
    let covers = |rule: &&str| {
        let pattern = rule.trim_start_matches('!');
        pattern
            .strip_suffix('*')
            .map_or(folder == pattern, |above| folder.starts_with(above))
    };
    rules
        .iter()
        .filter_map(Json::as_str)
        .rfind(covers)
        .is_some_and(|rule| rule.starts_with('!'))
}

/// Every value that the keys of a profile lead to, with the way there and what each `*` matched.
pub(crate) fn follow<'a>(
    root: &'a Node,
    keys: &[&str],
    places: &Places,
) -> Vec<(&'a Node, Keys, Vec<String>)> {
    let mut found = vec![(root, Keys::default(), Vec::new())];
    for &key in keys {
        let step = |(node, way, matches): (&'a Node, Keys, Vec<String>)| {
            children(node, key, places)
                .into_iter()
                .map(move |(child_key, child)| {
                    let matched = if let (Key::Name(name), "*") = (&child_key, key) {
                        Some(name.clone())
                    } else {
                        None
                    };
                    (
                        child,
                        way.and(child_key),
                        matches.iter().cloned().chain(matched).collect(),
                    )
                })
        };
        found = found.into_iter().flat_map(step).collect();
    }
    found
}

/// What one of a profile's keys selects in a node.
fn children<'a>(node: &'a Node, key: &str, places: &Places) -> Vec<(Key, &'a Node)> {
    let platform = places.host.platform;
    let named = |name: &str| Some((Key::from(name), node.get(name)?));
    let keyed = |member: &'a Member| (Key::from(&*member.key), &member.node);
    // A file may hold several spellings of a path, of which the agent uses the one that its profile gives.
    let at_path = |path: &str| {
        named(path).or_else(|| {
            named(
                &node
                    .members()
                    .iter()
                    .find(|member| platform.is_same_path(&member.key, path))?
                    .key,
            )
        })
    };
    match key {
        "*" => {
            let items = node
                .items()
                .iter()
                .enumerate()
                .map(|(index, item)| (index.into(), item));
            node.members().iter().map(keyed).chain(items).collect()
        }
        "{folder}" => places
            .start
            .ancestors()
            .filter_map(|folder| at_path(&places.slashed(folder.to_str()?)))
            .collect(),
        "{child}" => {
            let is_child = |path: &str| {
                Path::new(path)
                    .parent()
                    .is_some_and(|parent| places.start.starts_with(parent))
            };
            node.members()
                .iter()
                .filter(|member| is_child(&member.key))
                .map(keyed)
                .collect()
        }
        _ if key.ends_with("start}") || key.ends_with("project}") => {
            Vec::from_iter(places.text(key).and_then(|path| at_path(&path)))
        }
        _ => Vec::from_iter(places.text(key).and_then(|name| named(&name))),
    }
}

pub fn fill(template: &Json, places: &Places) -> Json {
    match template {
        Json::String(text) => places.text(text).into(),
        Json::Array(items) => items.iter().map(|item| fill(item, places)).collect(),
        other => other.clone(),
    }
}

/// VS Code and its forks keep their state in SQLite. Opened as immutable, it takes no lock and makes no file.
fn stored_item(path: &Path, item: &str) -> Option<String> {
    let escaped = path
        .is_file()
        .then_some(path.to_str()?)?
        .replace('%', "%25")
        .replace('?', "%3f")
        .replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database =
        Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags).ok()?;
    database
        .query_row(
            "SELECT CAST(value AS TEXT) FROM ItemTable WHERE key = ?1",
            [item],
            |row| row.get(0),
        )
        .ok()
}
