//! The cache in which an app offers the facts of many elements in one call.

use std::collections::HashMap;

use serde::Deserialize;
use zbus::zvariant::Type;

use super::item::{self, Item};
use super::link::{Link, Reference};
use super::states::StateSet;
use crate::error::Result;

const CACHE_PATH: &str = "/org/a11y/atspi/cache";
const CACHE: &str = "org.a11y.atspi.Cache";

/// An app gives the facts in its cache as they are now. But the cache may lack elements and keep dead ones.
#[derive(Default)]
pub struct Cache {
    /// By path.
    items: HashMap<String, Item>,
    /// By the parent's path, in the order of their indexes.
    children: HashMap<String, Vec<Child>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Child {
    /// Its place among its parent's children.
    index: i32,
    path: String,
}

/// One element as the bus carries it, so the order of the fields is fixed. `atspi_common::CacheItem` is not used, since
/// one role or state that it does not know would make the whole reply fail to parse.
#[derive(Deserialize, Type)]
struct Entry {
    element: Reference,
    _app: Reference,
    parent: Reference,
    index: i32,
    child_count: i32,
    _interfaces: Vec<String>,
    name: String,
    role: u32,
    description: String,
    states: Vec<u32>,
}

impl Cache {
    pub async fn read(link: &Link) -> Result<Self> {
        let entries: Option<Vec<Entry>> = link.call(CACHE_PATH, CACHE, "GetItems", &()).await?;
        let mut cache = Self::default();
        for entry in entries.unwrap_or_default() {
            cache.add(entry);
        }
        for children in cache.children.values_mut() {
            children.sort_unstable();
        }
        Ok(cache)
    }

    fn add(&mut self, entry: Entry) {
        let name = if item::needs_description(&entry.name, entry.role) {
            entry.description
        } else {
            entry.name
        };
        let item = Item {
            role: entry.role,
            name,
            states: StateSet::from_words(&entry.states),
            child_count: entry.child_count,
        };
        if !item.is_alive() {
            return;
        }

        let (_, path) = entry.element;
        let (_, parent) = entry.parent;
        let siblings = self.children.entry(parent.to_string()).or_default();
        siblings.push(Child {
            index: entry.index,
            path: path.to_string(),
        });
        self.items.insert(path.to_string(), item);
    }

    pub fn item(&self, path: &str) -> Option<&Item> {
        self.items.get(path)
    }

    /// The paths of an element's `count` children. `None` unless the cache has exactly one child for each index.
    pub fn children(&self, path: &str, count: i32) -> Option<Vec<String>> {
        let children = self.children.get(path)?;
        let is_complete = children.iter().map(|child| child.index).eq(0..count);
        if !is_complete {
            return None;
        }
        Some(children.iter().map(|child| child.path.clone()).collect())
    }
}

#[cfg(test)]
mod tests {
    use zbus::Message;
    use zbus::zvariant::ObjectPath;

    use super::*;

    #[test]
    fn an_entry_is_read_in_the_order_that_the_bus_carries() {
        let reference = |path| (":1.7", ObjectPath::from_static_str_unchecked(path));
        let sent = vec![(
            reference("/button"),
            reference("/app"),
            reference("/window"),
            0,
            3,
            vec!["org.a11y.atspi.Action"],
            "",
            43_u32,
            "Saves the file",
            vec![0_u32, 0],
        )];
        let message = Message::method_call("/", "Reply")
            .unwrap()
            .build(&sent)
            .unwrap();

        let mut cache = Cache::default();
        for entry in message.body().deserialize::<Vec<Entry>>().unwrap() {
            cache.add(entry);
        }
        let item = cache.item("/button").unwrap();
        assert_eq!(item.role, 43);
        assert_eq!(item.name, "Saves the file");
        assert_eq!(item.child_count, 3);
        assert_eq!(cache.children("/window", 1).unwrap(), ["/button"]);
        assert_eq!(cache.children("/window", 2), None);
    }
}
