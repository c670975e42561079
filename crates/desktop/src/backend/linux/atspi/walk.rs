//! Reads a tree level by level, asking the app only for what its cache does not settle.

use std::collections::HashSet;
use std::time::Instant;

use super::item::{self, Cache, Item};
use super::link::{ACCESSIBLE, ROOT, Reference, each};
use super::roles::{self, State};
use super::{Source, Toolkit, places};
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Handle, Node, Purpose, Reach, States, Tree};

struct Walk<'a> {
    source: &'a Source,
    cache: Cache,
    reach: Reach,
    permit: &'a Permit<'a>,
    deadline: Instant,
}

/// An element that is yet to be read.
struct Lead {
    path: String,
    parent: Option<usize>,
    is_in_menu: bool,
}

#[derive(Default)]
struct Visit {
    node: Option<Node>,
    children: Vec<String>,
    is_cut: bool,
}

/// Adds the source's windows to the tree.
pub async fn read(
    source: &Source,
    permit: &Permit<'_>,
    reach: Reach,
    tree: &mut Tree,
) -> Result<()> {
    // The caches of GTK 4 and Qt hold little or nothing.
    let has_cache = !matches!(source.toolkit, Toolkit::Gtk4 | Toolkit::Qt);
    let cache = if has_cache {
        Cache::read(&source.link).await?
    } else {
        Cache::default()
    };
    let walk = Walk {
        source,
        cache,
        reach,
        permit,
        deadline: Instant::now() + Tree::TIME_LIMIT,
    };
    let windows = walk.children(ROOT, -1).await?.into_iter();
    let mut level: Vec<Lead> = windows
        .map(|path| Lead {
            path,
            parent: None,
            is_in_menu: false,
        })
        .collect();
    let (mut nodes, mut seen) = (Vec::new(), HashSet::new());
    for depth in 0.. {
        level.retain(|lead| seen.insert(lead.path.clone()));
        let room = if depth < Tree::DEPTH_LIMIT {
            Tree::NODE_LIMIT - nodes.len()
        } else {
            0
        };
        tree.is_cut |= level.len() > room;
        level.truncate(room);
        if level.is_empty() {
            break;
        }
        permit.check()?;
        let mut next = Vec::new();
        for (lead, visit) in level
            .iter()
            .zip(each(&level, |lead| walk.visit(lead)).await?)
        {
            tree.is_cut |= visit.is_cut;
            let Some(node) = visit.node else { continue };
            let (parent, is_in_menu) = (
                Some(nodes.len()),
                lead.is_in_menu || node.role.purpose == Purpose::MenuBar,
            );
            next.extend(visit.children.into_iter().map(|path| Lead {
                path,
                parent,
                is_in_menu,
            }));
            nodes.push(node);
        }
        level = next;
    }
    tree.append(nodes);
    Ok(())
}

impl Walk<'_> {
    async fn visit(&self, lead: &Lead) -> Result<Visit> {
        if Instant::now() > self.deadline {
            return Ok(Visit {
                is_cut: true,
                ..Visit::default()
            });
        }
        self.permit.check_grant()?;
        let item = match self.cache.items.get(&lead.path) {
            Some(item) => Some(item.clone()),
            None => Item::read(&self.source.link, &lead.path).await?,
        };
        let Some(item) = item.filter(|item| self.is_shown(item, lead)) else {
            return Ok(Visit::default());
        };
        if self.source.toolkit == Toolkit::Gtk4
            && places::extents(&self.source.link, &lead.path, false)
                .await?
                .is_none()
        {
            return Ok(Visit::default());
        }
        let node = self.node(lead, &item).await?;
        // What lies inside a field only repeats its text, and may repeat a password.
        let is_leaf = item.child_count == 0
            || matches!(node.role.purpose, Purpose::Password)
            || node.states.withheld;
        let children = if is_leaf {
            Vec::new()
        } else {
            self.children(&lead.path, item.child_count).await?
        };
        Ok(Visit {
            node: Some(node),
            children,
            is_cut: !is_leaf && is_too_many(item.child_count),
        })
    }

    fn is_shown(&self, item: &Item, lead: &Lead) -> bool {
        let (is_visible, is_showing) = (
            item.states.has(State::Visible),
            item.states.has(State::Showing),
        );
        match self.source.toolkit {
            // To Qt, nothing in a closed menu is visible.
            toolkit if lead.is_in_menu && self.reach == Reach::Menus => {
                is_visible || toolkit == Toolkit::Qt
            }
            // In a browser, only what is in view is showing. In GTK 4 only windows are, so there the size tells.
            Toolkit::Gtk4 | Toolkit::Chromium | Toolkit::Other => is_visible,
            Toolkit::Gtk3 | Toolkit::Qt => is_visible && (is_showing || lead.parent.is_none()),
        }
    }

    async fn children(&self, path: &str, count: i32) -> Result<Vec<String>> {
        if let Some(children) = self.cache.children(path, count) {
            return Ok(children);
        }
        let link = &self.source.link;
        let children: Vec<Reference> = if is_too_many(count) {
            let child = async |index: i32| {
                link.call::<(Reference,)>(path, ACCESSIBLE, "GetChildAtIndex", &index)
                    .await
            };
            each(0..Tree::CHILDREN_SAMPLED as i32, child)
                .await?
                .into_iter()
                .flatten()
                .map(|(child,)| child)
                .collect()
        } else {
            link.call(path, ACCESSIBLE, "GetChildren", &())
                .await?
                .unwrap_or_default()
        };
        // What another process embeds here is not covered by this app's grant.
        Ok(children
            .into_iter()
            .filter(|(name, _)| *name == *link.name)
            .map(|(_, path)| path.to_string())
            .collect())
    }

    async fn node(&self, lead: &Lead, item: &Item) -> Result<Node> {
        let (link, path, toolkit) = (&self.source.link, lead.path.as_str(), self.source.toolkit);
        let (role, has) = (
            roles::role(item.role, item.states, lead.parent.is_none()),
            |state| item.states.has(state),
        );
        let is_field = role.purpose == Purpose::Field;
        // GTK 4 gives out the text of a masked entry, which looks like any other.
        let is_doubtful =
            toolkit == Toolkit::Gtk4 && role.name == "text field" && !has(State::MultiLine);
        let states = States {
            disabled: !has(State::Enabled) && !has(State::Sensitive),
            focused: has(State::Focused),
            checked: has(State::Checked) || has(State::Pressed),
            selected: has(State::Selected),
            expanded: has(State::Expanded),
            editable: has(State::Editable)
                && !has(State::ReadOnly)
                && role.purpose != Purpose::Text,
            modal: has(State::Modal),
            offscreen: toolkit == Toolkit::Chromium && !has(State::Showing),
            withheld: role.purpose == Purpose::Password || is_doubtful,
        };
        let value = match role.purpose {
            _ if states.withheld => None,
            Purpose::Field => item::text(link, path).await?,
            Purpose::Range => item::number(link, path).await?,
            // Qt names the box after its choice.
            _ if role.name == "combo box" && toolkit != Toolkit::Qt => item::choice(link, path)
                .await?
                .filter(|choice| *choice != item.name),
            _ => None,
        };
        let is_type_name =
            toolkit == Toolkit::Gtk4 && role.name != "text" && looks_like_a_type(&item.name);
        let name = match role.purpose {
            _ if !item.name.is_empty() && !is_type_name => Some(item.name.clone()),
            _ if is_field || states.withheld => item::label(link, path).await?,
            Purpose::Text if item.child_count == 0 && role.name != "image" => {
                item::text(link, path).await?
            }
            _ => None,
        };
        let handle = Handle {
            source: link.name.clone(),
            path: path.into(),
        };
        Ok(Node {
            handle,
            parent: lead.parent,
            role,
            name: name.unwrap_or_default(),
            value,
            states,
        })
    }
}

fn is_too_many(children: i32) -> bool {
    children > Tree::CHILD_LIMIT as i32
}

/// GTK 4 names a widget after its type, such as `GtkEntry`, if it has no other name.
fn looks_like_a_type(name: &str) -> bool {
    let humps = name
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase());
    humps.count() > 1 && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
