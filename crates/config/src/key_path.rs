//! Follows a profile's key paths, such as `projects/{project}/mcpServers`, through a file.
//!
//! [`Condition::keys`](crate::profile::Condition::keys) describes what a key may be.

use std::path::Path;

use crate::places::Places;
use crate::syntax::{Key, Keys, Member, Node};

/// A value that a key path leads to.
pub(crate) struct Reached<'a> {
    pub node: &'a Node,
    /// The keys as they are in the file.
    pub keys: Keys,
    /// The name that each `*` matched. An item of a list adds none.
    pub captures: Vec<String>,
}

/// The keys of a path. The empty path has none, and leads to the root.
pub(crate) fn split(path: &str) -> Vec<&str> {
    path.split('/').filter(|key| !key.is_empty()).collect()
}

/// Every value that `keys` lead to.
pub(crate) fn follow<'a>(root: &'a Node, keys: &[&str], places: &Places) -> Vec<Reached<'a>> {
    let mut reached = vec![Reached {
        node: root,
        keys: Keys::default(),
        captures: Vec::new(),
    }];
    for key in keys {
        reached = reached
            .iter()
            .flat_map(|parent| parent.step(key, places))
            .collect();
    }
    reached
}

impl Reached<'_> {
    fn step(&self, key: &str, places: &Places) -> Vec<Self> {
        let mut children = Vec::new();
        for member in select_members(self.node, key, places) {
            let mut child = self.child(member.key.as_str(), &member.node);
            if key == "*" {
                child.captures.push(member.key.clone());
            }
            children.push(child);
        }
        if key == "*" {
            for (index, item) in self.node.items().iter().enumerate() {
                children.push(self.child(index, item));
            }
        }
        children
    }

    fn child<'n>(&self, key: impl Into<Key>, node: &'n Node) -> Reached<'n> {
        Reached {
            node,
            keys: self.keys.and(key),
            captures: self.captures.clone(),
        }
    }
}

/// The members of a map that one of a profile's keys selects.
fn select_members<'a>(map: &'a Node, key: &str, places: &Places) -> Vec<&'a Member> {
    match key {
        "*" => map.members().iter().collect(),
        "{folder}" => places
            .start
            .ancestors()
            .filter_map(Path::to_str)
            .filter_map(|folder| member_for_path(map, &places.slashed(folder), places))
            .collect(),
        "{child}" => map
            .members()
            .iter()
            .filter(|member| is_child_of_ancestor(Path::new(&member.key), &places.start))
            .collect(),
        template => Vec::from_iter(member_for_template(map, template, places)),
    }
}

fn is_child_of_ancestor(path: &Path, start: &Path) -> bool {
    path.parent()
        .is_some_and(|parent| start.starts_with(parent))
}

fn member_for_template<'a>(map: &'a Node, template: &str, places: &Places) -> Option<&'a Member> {
    let key = places.text(template)?;
    let is_path = template.ends_with("start}") || template.ends_with("project}");
    if is_path {
        member_for_path(map, &key, places)
    } else {
        map.member(&key)
    }
}

/// A file may hold several spellings of a path, of which the agent uses the one that its profile gives.
fn member_for_path<'a>(map: &'a Node, path: &str, places: &Places) -> Option<&'a Member> {
    if let Some(exact) = map.member(path) {
        return Some(exact);
    }
    let platform = places.host.platform;
    let other_spelling = map
        .members()
        .iter()
        .find(|member| platform.is_same_path(&member.key, path))?;
    // If that key is repeated, the last one counts.
    map.member(&other_spelling.key)
}
