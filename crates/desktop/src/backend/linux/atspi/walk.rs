//! Reads a tree level by level, asking the app only for what its cache does not settle.

use std::collections::HashSet;
use std::time::Instant;

use atspi_common::{CoordType, State};

use super::cache::Cache;
use super::cells::Cells;
use super::children::{self, Child, Children, Parent};
use super::item::{self, Item, UNKNOWN_COUNT};
use super::link::{Link, ROOT, concurrently};
use super::roles;
use super::slot::Slot;
use super::source::Source;
use super::states::StateSet;
use crate::backend::linux::toolkit::Toolkit;
use crate::error::Result;
use crate::gate::Permit;
use crate::model::{Handle, Node, Purpose, Reach, Role, States, Tree};

/// Stands in a text for an element that it holds, such as a link.
const EMBEDDED: char = '\u{fffc}';

/// One reading of one source.
struct Walk<'a> {
    link: &'a Link,
    toolkit: Toolkit,
    cache: Cache,
    cells: &'a Cells,
    reach: Reach,
    permit: &'a Permit<'a>,
    deadline: Instant,
}

/// An element that is yet to be read.
struct Pending {
    child: Child,
    /// An index among the nodes that have been read. A window has none.
    parent: Option<usize>,
    is_in_menu_bar: bool,
    is_in_document: bool,
}

/// What reading one element gave.
#[derive(Default)]
struct Visit {
    /// `None` if the element is left out, with all that it holds.
    node: Option<Node>,
    children: Vec<Child>,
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
        level.retain(|pending| seen.insert(pending.child.key()));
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
        let is_in_document = pending.is_in_document || node.role.purpose == Purpose::Document;
        for child in visit.children {
            next.push(Pending {
                child,
                parent,
                is_in_menu_bar,
                is_in_document,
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
        // An action's result comes from what is read after its input, which renews the cells.
        if !permit.is_for_control() {
            source.cells.doubt_until(permit.began);
        }
        Ok(Self {
            cells: &source.cells,
            link: &source.link,
            toolkit: source.toolkit,
            cache,
            reach,
            permit,
            deadline: Instant::now() + Tree::TIME_LIMIT,
        })
    }

    async fn windows(&self) -> Result<Vec<Pending>> {
        let app = Parent {
            path: ROOT,
            child_count: UNKNOWN_COUNT,
            states: StateSet::default(),
            is_in_document: false,
        };
        let windows = self
            .children(app)
            .await?
            .list
            .into_iter()
            .map(|child| Pending {
                child,
                parent: None,
                is_in_menu_bar: false,
                is_in_document: false,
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
        if is_sheet_cell(pending) {
            let node = self.sheet_cell(pending).await?;
            return Ok(Visit {
                node,
                ..Visit::default()
            });
        }
        let Some(path) = pending.child.path(self.link).await? else {
            return Ok(Visit::default());
        };
        let Some(item) = self.shown_item(pending, &path).await? else {
            return Ok(Visit::default());
        };
        let mut node = self.node(pending, &path, &item).await?;
        if item.child_count == 0 || self.is_leaf(pending, &node) {
            return Ok(Visit {
                node: Some(node),
                ..Visit::default()
            });
        }

        let parent = Parent {
            path: &path,
            child_count: item.child_count,
            states: item.states,
            is_in_document: pending.is_in_document,
        };
        let children = self.children(parent).await?;
        if let Some(view) = children.view {
            node.value = Some(view.to_string());
        }
        Ok(Visit {
            node: Some(node),
            children: children.list,
            is_cut: children.is_cut,
        })
    }

    /// Whether what the element holds is left out.
    fn is_leaf(&self, pending: &Pending, node: &Node) -> bool {
        // Firefox ignores a press on these options, and shows others once the box is open.
        let is_web_choice = self.toolkit == Toolkit::Gecko
            && pending.is_in_document
            && node.role.name == "combo box";
        // What lies inside a field only repeats its text, and may repeat a password.
        node.states.withheld || is_web_choice
    }

    /// `None` if the element is gone or hidden.
    async fn shown_item(&self, pending: &Pending, path: &str) -> Result<Option<Item>> {
        let item = match self.cache.item(path) {
            Some(item) => Some(item.clone()),
            None => Item::read(self.link, path).await?,
        };
        let Some(item) = item.filter(|item| self.is_shown(item, pending)) else {
            return Ok(None);
        };
        // The states do not settle it in GTK 4, nor for the second menu bar of LibreOffice, so there the size tells.
        let is_menu_bar =
            item.role == atspi_common::Role::MenuBar as u32 && self.reach == Reach::Shown;
        if self.toolkit == Toolkit::Gtk4 || (self.toolkit == Toolkit::Gtk3 && is_menu_bar) {
            let extents = item::extents(self.link, path, CoordType::Window).await?;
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
            // Firefox keeps its menu bar out of view until it is used.
            Toolkit::Gecko if pending.is_in_document || self.reach == Reach::Menus => is_visible,
            // This leaves out the pages of Firefox's other tabs.
            Toolkit::Gtk3 | Toolkit::Qt | Toolkit::Gecko => is_visible && (is_showing || is_window),
        }
    }

    async fn children(&self, parent: Parent<'_>) -> Result<Children> {
        children::list(self.link, &self.cache, self.toolkit, parent).await
    }

    /// It is named after its address, and has its content as its value.
    async fn sheet_cell(&self, pending: &Pending) -> Result<Option<Node>> {
        let cell = self.read_cell(&pending.child).await?;
        let Some((item, text)) = cell.filter(|(item, text)| item.is_cell_listed(text)) else {
            return Ok(None);
        };
        let role = roles::from_number(item.role, item.states, false);
        Ok(Some(Node {
            handle: self.handle(&pending.child.key()),
            parent: pending.parent,
            role,
            states: States {
                editable: item.states.has(State::Editable),
                ..self.states(&item, role)
            },
            name: item.name,
            value: Some(text),
        }))
    }

    async fn read_cell(&self, child: &Child) -> Result<Option<(Item, String)>> {
        let key = child.key();
        let mut cell = None;
        if let Some(path) = self.cells.path(&key) {
            cell = Item::read_cell(self.link, &path).await?;
        }
        if cell.is_none()
            && let Some(path) = child.path(self.link).await?
        {
            cell = Item::read_cell(self.link, &path).await?;
            self.cells.remember(key.clone(), path);
        }
        if cell.as_ref().is_some_and(|(_, text)| !text.is_empty()) {
            self.cells.note_text(&key);
        }
        Ok(cell)
    }

    fn handle(&self, path: &str) -> Handle {
        Handle {
            source: self.link.name.clone(),
            path: path.into(),
        }
    }

    async fn node(&self, pending: &Pending, path: &str, item: &Item) -> Result<Node> {
        let role = roles::from_number(item.role, item.states, pending.parent.is_none());
        let states = self.states(item, role);
        let value = if states.withheld {
            None
        } else {
            self.value(path, item, role).await?
        };
        let name = self.name(pending, path, item, role).await?;
        // Other toolkits keep a cell's object, which then follows its row when that moves.
        let handle = if self.toolkit == Toolkit::Qt {
            self.handle(&pending.child.key())
        } else {
            self.handle(path)
        };
        Ok(Node {
            handle,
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
            offscreen: matches!(self.toolkit, Toolkit::Chromium | Toolkit::Gecko)
                && !has(State::Showing),
            withheld: role.purpose == Purpose::Password || may_be_masked,
        }
    }

    async fn value(&self, path: &str, item: &Item, role: Role) -> Result<Option<String>> {
        match role.purpose {
            Purpose::Field => item::text(self.link, path).await,
            Purpose::Range => item::number(self.link, path).await,
            _ if role.name == "combo box" && item.states.has(State::Editable) => {
                item::text(self.link, path).await
            }
            // Qt names the box after its choice.
            _ if role.name == "combo box" && self.toolkit != Toolkit::Qt => {
                let choice = item::choice(self.link, path).await?;
                Ok(choice.filter(|choice| *choice != item.name))
            }
            _ => Ok(None),
        }
    }

    /// The element's own name. Without one, a field goes by its label and a piece of text by its content.
    async fn name(
        &self,
        pending: &Pending,
        path: &str,
        item: &Item,
        role: Role,
    ) -> Result<Option<String>> {
        let is_type_name =
            self.toolkit == Toolkit::Gtk4 && role.name != "text" && looks_like_a_type(&item.name);
        if !item.name.is_empty() && !is_type_name {
            return Ok(Some(item.name.clone()));
        }
        match role.purpose {
            Purpose::Field | Purpose::Password => item::label(self.link, path).await,
            // Firefox has no elements for runs of text, which belong to whatever holds them.
            Purpose::Text | Purpose::Group
                if self.toolkit == Toolkit::Gecko && pending.is_in_document =>
            {
                let text = item::text(self.link, path).await?;
                Ok(
                    text.filter(|text| {
                        text.chars().any(|it| it != EMBEDDED && !it.is_whitespace())
                    }),
                )
            }
            Purpose::Text if item.child_count == 0 && role.name != "image" => {
                item::text(self.link, path).await
            }
            _ => Ok(None),
        }
    }
}

fn is_sheet_cell(pending: &Pending) -> bool {
    pending.is_in_document
        && matches!(
            pending.child,
            Child::In {
                slot: Slot::Cell { .. },
                ..
            }
        )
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
