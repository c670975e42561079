//! An app's accessibility tree.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::geometry::{Point, Rect};

/// The elements that an app shows, in depth-first order: each is followed by its descendants.
/// The tools refer to an element by its index here.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// Whether a limit on size or time left some out.
    pub is_cut: bool,
}

/// How much of a tree to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Shown,
    /// Also the items of closed menus.
    Menus,
}

/// One element of the user interface.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub handle: Handle,
    /// An index in the tree. Windows have none.
    pub parent: Option<usize>,
    pub role: Role,
    pub name: String,
    pub value: Option<String>,
    pub states: States,
}

/// How a back end finds the element again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub source: Arc<str>,
    pub path: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    /// What the agent is shown, such as `text field`.
    pub name: &'static str,
    pub purpose: Purpose,
}

/// The groups of roles that the tools treat differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Window,
    Document,
    /// One press does what a click does.
    Control,
    /// One of several that a click selects.
    Choice,
    Field,
    Password,
    Range,
    ScrollBar,
    MenuBar,
    Menu,
    MenuItem,
    Text,
    Group,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct States {
    pub disabled: bool,
    pub focused: bool,
    pub checked: bool,
    pub selected: bool,
    pub expanded: bool,
    pub editable: bool,
    pub modal: bool,
    pub offscreen: bool,
    /// Its text is not read, since it may be a password.
    pub withheld: bool,
}

impl Tree {
    pub const NODE_LIMIT: usize = 20_000;
    pub const DEPTH_LIMIT: usize = 200;
    pub const CHILD_LIMIT: usize = 5_000;
    /// Of a list that is longer than `CHILD_LIMIT`, only this many children are read.
    pub const CHILDREN_SAMPLED: usize = 500;
    /// In characters, for each element.
    pub const TEXT_LIMIT: usize = 20_000;
    pub const TIME_LIMIT: Duration = Duration::from_secs(10);

    /// Adds elements that were read level by level, and puts them in depth-first order. Each
    /// `parent` in `by_level` is an index in `by_level`.
    pub fn append(&mut self, by_level: Vec<Node>) {
        // The lists are filled back to front, so that siblings come off the stack in their order.
        let mut children = vec![Vec::new(); by_level.len()];
        let mut stack = Vec::new();
        for (index, node) in by_level.into_iter().enumerate().rev() {
            match node.parent {
                Some(parent) => children[parent].push((index, node)),
                None => stack.push((index, node)),
            }
        }

        while let Some((old_index, node)) = stack.pop() {
            let new_index = self.nodes.len();
            self.nodes.push(node);
            for (child_index, mut child) in children[old_index].drain(..) {
                child.parent = Some(new_index);
                stack.push((child_index, child));
            }
        }
    }

    /// The element's parent, and so on up to its window.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[index].parent, |&index| self.nodes[index].parent)
    }

    pub fn window_of(&self, index: usize) -> usize {
        self.ancestors(index).last().unwrap_or(index)
    }

    /// Whether an ancestor of the element has this purpose.
    pub fn is_inside(&self, index: usize, purpose: Purpose) -> bool {
        self.ancestors(index)
            .any(|ancestor| self.nodes[ancestor].role.purpose == purpose)
    }

    /// The element and its descendants.
    pub fn subtree(&self, index: usize) -> Range<usize> {
        // In depth-first order, they end at the first element whose parent comes before `index`.
        let is_outside =
            |&other: &usize| self.nodes[other].parent.is_none_or(|parent| parent < index);
        let count = self.nodes.len();
        let end = (index + 1..count).find(is_outside).unwrap_or(count);
        index..end
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        self.subtree(index)
            .filter(move |&other| self.nodes[other].parent == Some(index))
    }

    pub fn windows(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&index| self.nodes[index].parent.is_none())
    }
}

impl Node {
    pub fn takes_text(&self) -> bool {
        matches!(self.role.purpose, Purpose::Field | Purpose::Password) || self.states.editable
    }
}

/// Where an element is on the screen, and in which window.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub window: u64,
    pub bounds: Rect,
}

impl Place {
    /// Whether it is in this window, and around this point.
    pub fn covers(self, window: u64, point: Point) -> bool {
        self.window == window && self.bounds.contains(point)
    }
}
