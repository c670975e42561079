//! Reads a tree level by level, asking the app only for what its cache does not settle.

use std::collections::HashSet;
use std::time::Instant;

use atspi_common::{CoordType, State};

use super::cache::Cache;
use super::item::{self, Item, UNKNOWN_COUNT};
use super::link::{ACCESSIBLE, Link, ROOT, Reference, concurrently};
use super::roles;
use super::source::Source;
use crate::backend::linux::toolkit::Toolkit;
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Handle, Node, Purpose, Reach, Role, States, Tree};

/// One reading of one source.
struct Walk<'a> {
    link: &'a Link,
    toolkit: Toolkit,
    cache: Cache,
    reach: Reach,
    permit: &'a Permit<'a>,
    deadline: Instant,
}

/// An element that is yet to be read.
struct Pending {
    path: String,
    /// An index among the nodes that have been read. A window has none.
    parent: Option<usize>,
    is_in_menu_bar: bool,
}

/// What reading one element gave.
#[derive(Default)]
struct Visit {
    /// `None` if the element is left out, with all that it holds.
    node: Option<Node>,
    /// Their paths.
    children: Vec<String>,
    /// Whether a limit left something out.
    is_cut: bool,
}

/// Adds the source's windows to the tree.
pub async fn read(
    source: &Source,
    permit: &Permit<'_>,
    reach: Reach,
    tree: &mut Tree,
) -> Result<()> {
    let walk = Walk::start(source, permit, reach).await?;
    let mut level = walk.windows().await?;
    let mut nodes = Vec::new();
    let mut seen = HashSet::new();
    for depth in 0.. {
        level.retain(|pending| seen.insert(pending.path.clone()));
        let room = if depth < Tree::DEPTH_LIMIT {
            Tree::NODE_LIMIT - nodes.len()
        } else {
            0
        };
        if level.len() > room {
            level.truncate(room);
            tree.is_cut = true;
        }
        if level.is_empty() {
            break;
        }

        permit.check()?;
        let visits = concurrently(&level, |pending| walk.visit(pending)).await?;
        tree.is_cut |= visits.iter().any(|visit| visit.is_cut);
        level = add_level(&mut nodes, &level, visits);
    }
    tree.append(nodes);
    Ok(())
}

/// Adds the elements of one level to `nodes`, and returns their children, which are the next level.
fn add_level(nodes: &mut Vec<Node>, level: &[Pending], visits: Vec<Visit>) -> Vec<Pending> {
    let mut next = Vec::new();
    for (pending, visit) in level.iter().zip(visits) {
        let Some(node) = visit.node else { continue };
        let parent = Some(nodes.len());
        let is_in_menu_bar = pending.is_in_menu_bar || node.role.purpose == Purpose::MenuBar;
        for path in visit.children {
            next.push(Pending {
                path,
                parent,
                is_in_menu_bar,
            });
        }
        nodes.push(node);
    }
    next
}

impl<'a> Walk<'a> {
    async fn start(source: &'a Source, permit: &'a Permit<'a>, reach: Reach) -> Result<Self> {
        let cache = match source.toolkit {
            // Their caches hold little or nothing.
            Toolkit::Gtk4 | Toolkit::Qt => Cache::default(),
            _ => Cache::read(&source.link).await?,
        };
        Ok(Self {
            link: &source.link,
            toolkit: source.toolkit,
            cache,
            reach,
            permit,
            deadline: Instant::now() + Tree::TIME_LIMIT,
        })
    }

    async fn windows(&self) -> Result<Vec<Pending>> {
        let paths = self.children(ROOT, UNKNOWN_COUNT).await?;
        let windows = paths.into_iter().map(|path| Pending {
            path,
            parent: None,
            is_in_menu_bar: false,
        });
        Ok(windows.collect())
    }

    async fn visit(&self, pending: &Pending) -> Result<Visit> {
        if Instant::now() > self.deadline {
            return Ok(Visit {
                is_cut: true,
                ..Visit::default()
            });
        }
        self.permit.check_grant()?;
        let Some(item) = self.shown_item(pending).await? else {
            return Ok(Visit::default());
        };
        let node = self.node(pending, &item).await?;

        // What lies inside a field only repeats its text, and may repeat a password.
        if item.child_count == 0 || node.states.withheld {
            return Ok(Visit {
                node: Some(node),
                ..Visit::default()
            });
        }
        Ok(Visit {
            node: Some(node),
            children: self.children(&pending.path, item.child_count).await?,
            is_cut: is_too_many(item.child_count),
        })
    }

    /// `None` if the element is gone or hidden.
    async fn shown_item(&self, pending: &Pending) -> Result<Option<Item>> {
        let item = match self.cache.item(&pending.path) {
            Some(item) => Some(item.clone()),
            None => Item::read(self.link, &pending.path).await?,
        };
        let Some(item) = item.filter(|item| self.is_shown(item, pending)) else {
            return Ok(None);
        };
        // The states do not settle it in GTK 4, so there the size tells.
        if self.toolkit == Toolkit::Gtk4 {
            let extents = item::extents(self.link, &pending.path, CoordType::Window).await?;
            if extents.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(item))
    }

    fn is_shown(&self, item: &Item, pending: &Pending) -> bool {
        let is_visible = item.states.has(State::Visible);
        let is_showing = item.states.has(State::Showing);
        let is_window = pending.parent.is_none();
        if pending.is_in_menu_bar && self.reach == Reach::Menus {
            // To Qt, nothing in a closed menu is visible.
            return is_visible || self.toolkit == Toolkit::Qt;
        }
        match self.toolkit {
            // In a browser, only what is in view is showing. In GTK 4, only windows are.
            Toolkit::Gtk4 | Toolkit::Chromium | Toolkit::Other => is_visible,
            Toolkit::Gtk3 | Toolkit::Qt => is_visible && (is_showing || is_window),
        }
    }

    /// The paths of an element's children, of which it says that it has `count`.
    async fn children(&self, path: &str, count: i32) -> Result<Vec<String>> {
        if let Some(children) = self.cache.children(path, count) {
            return Ok(children);
        }
        let children = if is_too_many(count) {
            self.first_children(path).await?
        } else {
            item::children(self.link, path).await?
        };
        // What another process embeds here is not covered by this app's grant.
        let own = children
            .into_iter()
            .filter(|(bus_name, _)| *bus_name == *self.link.name);
        Ok(own.map(|(_, path)| path.to_string()).collect())
    }

    /// The start of a list that is too long to ask for whole.
    async fn first_children(&self, path: &str) -> Result<Vec<Reference>> {
        let child_at = async |index: i32| {
            let reply: Option<(Reference,)> = self
                .link
                .call(path, ACCESSIBLE, "GetChildAtIndex", &index)
                .await?;
            Ok(reply.map(|(child,)| child))
        };
        let children = concurrently(0..Tree::CHILDREN_SAMPLED as i32, child_at).await?;
        Ok(children.into_iter().flatten().collect())
    }

    async fn node(&self, pending: &Pending, item: &Item) -> Result<Node> {
        let path = pending.path.as_str();
        let role = roles::from_number(item.role, item.states, pending.parent.is_none());
        let states = self.states(item, role);
        let value = if states.withheld {
            None
        } else {
            self.value(path, item, role).await?
        };
        let name = self.name(path, item, role).await?;
        Ok(Node {
            handle: Handle {
                source: self.link.name.clone(),
                path: path.into(),
            },
            parent: pending.parent,
            role,
            name: name.unwrap_or_default(),
            value,
            states,
        })
    }

    fn states(&self, item: &Item, role: Role) -> States {
        let has = |state| item.states.has(state);
        // GTK 4 gives out the text of a masked entry, which looks like any other.
        let may_be_masked =
            self.toolkit == Toolkit::Gtk4 && role.name == "text field" && !has(State::MultiLine);
        States {
            disabled: !has(State::Enabled) && !has(State::Sensitive),
            focused: has(State::Focused),
            checked: has(State::Checked) || has(State::Pressed),
            selected: has(State::Selected),
            expanded: has(State::Expanded),
            editable: has(State::Editable)
                && !has(State::ReadOnly)
                && role.purpose != Purpose::Text,
            modal: has(State::Modal),
            offscreen: self.toolkit == Toolkit::Chromium && !has(State::Showing),
            withheld: role.purpose == Purpose::Password || may_be_masked,
        }
    }

    async fn value(&self, path: &str, item: &Item, role: Role) -> Result<Option<String>> {
        match role.purpose {
            Purpose::Field => item::text(self.link, path).await,
            Purpose::Range => item::number(self.link, path).await,
            // Qt names the box after its choice.
            _ if role.name == "combo box" && self.toolkit != Toolkit::Qt => {
                let choice = item::choice(self.link, path).await?;
                Ok(choice.filter(|choice| *choice != item.name))
            }
            _ => Ok(None),
        }
    }

    /// The element's own name. Without one, a field goes by its label and a piece of text by its content.
    async fn name(&self, path: &str, item: &Item, role: Role) -> Result<Option<String>> {
        let is_type_name =
            self.toolkit == Toolkit::Gtk4 && role.name != "text" && looks_like_a_type(&item.name);
        if !item.name.is_empty() && !is_type_name {
            return Ok(Some(item.name.clone()));
        }
        match role.purpose {
            Purpose::Field | Purpose::Password => item::label(self.link, path).await,
            Purpose::Text if item.child_count == 0 && role.name != "image" => {
                item::text(self.link, path).await
            }
            _ => Ok(None),
        }
    }
}

fn is_too_many(children: i32) -> bool {
    children > Tree::CHILD_LIMIT as i32
}

/// GTK 4 names a widget after its type, such as `GtkEntry`, if it has no other name.
fn looks_like_a_type(name: &str) -> bool {
    let capitalized_words = name
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase())
        .count();
    capitalized_words > 1 && name.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
