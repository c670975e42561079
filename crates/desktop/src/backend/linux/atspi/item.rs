//! One element's facts, from the app's cache or from the element itself.

use std::collections::HashMap;

use futures_util::future::try_join4;

use super::link::{ACCESSIBLE, Link, Reference, SELECTION, TEXT, VALUE};
use super::roles::{self, State, StateSet};
use crate::error::Result;
use crate::model::Tree;

const LABELLED_BY: u32 = 2;

#[derive(Clone)]
pub struct Item {
    pub role: u32,
    pub name: String,
    pub states: StateSet,
    /// Negative if it is not known.
    pub child_count: i32,
}

/// An app gives the facts in its cache as they are now. But the cache may lack elements and keep dead ones.
#[derive(Default)]
pub struct Cache {
    pub items: HashMap<String, Item>,
    /// By the parent's path, each with its index.
    children: HashMap<String, Vec<(i32, String)>>,
}

type Cached = (
    Reference,
    Reference,
    Reference,
    i32,
    i32,
    Vec<String>,
    String,
    u32,
    String,
    Vec<u32>,
);

impl Cache {
    pub async fn read(link: &Link) -> Result<Self> {
        let cached: Option<Vec<Cached>> = link
            .call(
                "/org/a11y/atspi/cache",
                "org.a11y.atspi.Cache",
                "GetItems",
                &(),
            )
            .await?;
        let mut cache = Self::default();
        for ((_, path), _, (_, parent), index, child_count, _, name, role, description, states) in
            cached.into_iter().flatten()
        {
            let name = if name.is_empty() && !is_passive(role) {
                description
            } else {
                name
            };
            let item = Item {
                role,
                name,
                states: StateSet::from_words(&states),
                child_count,
            };
            if item.is_alive() {
                cache
                    .children
                    .entry(parent.to_string())
                    .or_default()
                    .push((index, path.to_string()));
                cache.items.insert(path.to_string(), item);
            }
        }
        cache
            .children
            .values_mut()
            .for_each(|children| children.sort_unstable());
        Ok(cache)
    }

    /// `None` unless the cache has exactly one child for each index.
    pub fn children(&self, path: &str, count: i32) -> Option<Vec<String>> {
        let children = self
            .children
            .get(path)
            .filter(|it| it.iter().map(|(index, _)| *index).eq(0..count))?;
        Some(children.iter().map(|(_, path)| path.clone()).collect())
    }
}

impl Item {
    pub async fn read(link: &Link, path: &str) -> Result<Option<Self>> {
        let facts = try_join4(
            link.call::<u32>(path, ACCESSIBLE, "GetRole", &()),
            link.call::<Vec<u32>>(path, ACCESSIBLE, "GetState", &()),
            link.property::<String>(path, ACCESSIBLE, "Name"),
            link.property::<i32>(path, ACCESSIBLE, "ChildCount"),
        );
        let (Some(role), Some(states), name, child_count) = facts.await? else {
            return Ok(None);
        };
        let (states, mut name) = (StateSet::from_words(&states), name.unwrap_or_default());
        if name.is_empty() && !is_passive(role) {
            name = link
                .property(path, ACCESSIBLE, "Description")
                .await?
                .unwrap_or_default();
        }
        Ok(Some(Self {
            role,
            name,
            states,
            child_count: child_count.unwrap_or(-1),
        })
        .filter(Self::is_alive))
    }

    fn is_alive(&self) -> bool {
        self.role != roles::INVALID && !self.states.has(State::Defunct)
    }
}

/// A page has thousands of nameless groups and texts, whose descriptions are not worth a call each.
fn is_passive(role: u32) -> bool {
    ["group", "text"].contains(&roles::role(role, StateSet::default(), false).name)
}

pub async fn text(link: &Link, path: &str) -> Result<Option<String>> {
    match link.property::<i32>(path, TEXT, "CharacterCount").await? {
        Some(count @ 1..) => {
            link.call(
                path,
                TEXT,
                "GetText",
                &(0, count.min(Tree::TEXT_LIMIT as i32)),
            )
            .await
        }
        count => Ok(count.map(|_| String::new())),
    }
}

pub async fn number(link: &Link, path: &str) -> Result<Option<String>> {
    Ok(link
        .property::<f64>(path, VALUE, "CurrentValue")
        .await?
        .map(|number| number.to_string()))
}

/// The name of a combo box's selected item. In Chromium, only the list inside the box knows it.
pub async fn choice(link: &Link, path: &str) -> Result<Option<String>> {
    let children: Vec<Reference> = link
        .call(path, ACCESSIBLE, "GetChildren", &())
        .await?
        .unwrap_or_default();
    for holder in [path]
        .into_iter()
        .chain(children.first().map(|(_, list)| list.as_str()))
    {
        let offered: Vec<String> = link
            .call(holder, ACCESSIBLE, "GetInterfaces", &())
            .await?
            .unwrap_or_default();
        if offered.iter().any(|interface| interface == SELECTION) {
            let chosen: Option<(Reference,)> =
                link.call(holder, SELECTION, "GetSelectedChild", &0).await?;
            let Some(((_, chosen),)) = chosen else { break };
            return link.property(&chosen, ACCESSIBLE, "Name").await;
        }
    }
    Ok(None)
}

pub async fn label(link: &Link, path: &str) -> Result<Option<String>> {
    let relations: Option<Vec<(u32, Vec<Reference>)>> =
        link.call(path, ACCESSIBLE, "GetRelationSet", &()).await?;
    let mut labels = relations
        .into_iter()
        .flatten()
        .filter(|(kind, _)| *kind == LABELLED_BY)
        .flat_map(|(_, to)| to);
    let Some((_, label)) = labels.next() else {
        return Ok(None);
    };
    link.property(&label, ACCESSIBLE, "Name").await
}
