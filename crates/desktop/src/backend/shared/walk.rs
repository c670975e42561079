//! Reads a tree level by level, so that what a limit leaves out is deep inside and never a whole
//! window.

use std::collections::{HashSet, VecDeque};
use std::hash::Hash;
use std::time::Instant;

use super::known::Known;
use crate::error::Result;
use crate::model::{Handle, Node, Purpose, Rect, Role, States, Tree};

/// One element, as its app describes it.
pub struct Reading<E> {
    pub role: Role,
    pub name: String,
    pub value: Option<String>,
    pub states: States,
    /// For a system that does not say itself what is out of view.
    pub bounds: Option<Rect>,
    pub children: Vec<E>,
}

/// An element that is still to be read.
struct Queued<E> {
    element: E,
    /// An index among the elements that have been read.
    parent: Option<usize>,
    depth: usize,
    /// The bounds of the scroll pane that it is in.
    clip: Option<Rect>,
}

/// Reads the tree under `roots`, and records its elements in `known`.
///
/// `visit` reads one element. It returns `None` to leave the element out, with its descendants.
pub fn read<E: Clone + Eq + Hash>(
    known: &Known<E>,
    pid: u32,
    roots: Vec<E>,
    mut visit: impl FnMut(&E) -> Result<Option<Reading<E>>>,
) -> Result<Tree> {
    let deadline = Instant::now() + Tree::TIME_LIMIT;
    let mut tree = Tree::default();
    let mut seen = HashSet::new();
    let mut elements = Vec::new();
    let mut readings = Vec::new();

    let mut queue: VecDeque<_> = roots.into_iter().map(Queued::root).collect();
    while let Some(next) = queue.pop_front() {
        let is_at_limit = readings.len() == Tree::NODE_LIMIT
            || next.depth == Tree::DEPTH_LIMIT
            || Instant::now() > deadline;
        if is_at_limit {
            tree.is_cut = true;
            break;
        }
        // An app may list an element twice, or even as its own descendant.
        if !seen.insert(next.element.clone()) {
            continue;
        }
        let Some(mut reading) = visit(&next.element)? else {
            continue;
        };

        reading.withhold_password();
        if reading.children.len() > Tree::CHILD_LIMIT {
            tree.is_cut = true;
            reading.children.truncate(Tree::CHILDREN_SAMPLED);
        }
        if reading.lies_outside(next.clip) {
            reading.states.offscreen = true;
        }

        let clip = reading.clip_for_children(next.clip);
        queue.extend(reading.children.drain(..).map(|child| Queued {
            element: child,
            parent: Some(readings.len()),
            depth: next.depth + 1,
            clip,
        }));
        elements.push(next.element);
        readings.push((reading, next.parent));
    }

    let handles = known.handles(pid, elements);
    let nodes = readings
        .into_iter()
        .zip(handles)
        .map(|((reading, parent), handle)| reading.into_node(handle, parent));
    tree.append(nodes.collect());
    Ok(tree)
}

impl<E> Queued<E> {
    fn root(element: E) -> Self {
        Self {
            element,
            parent: None,
            depth: 0,
            clip: None,
        }
    }
}

impl<E> Reading<E> {
    /// Drops all that could hold the text of a password field.
    fn withhold_password(&mut self) {
        if self.role.purpose == Purpose::Password {
            self.value = None;
            self.children.clear();
            self.states.withheld = true;
        }
    }

    /// Bounds without an area count as unknown.
    fn known_bounds(&self) -> Option<Rect> {
        self.bounds.filter(|bounds| bounds.area() > 0)
    }

    fn lies_outside(&self, clip: Option<Rect>) -> bool {
        let (Some(bounds), Some(clip)) = (self.known_bounds(), clip) else {
            return false;
        };
        bounds.overlap(clip).is_none()
    }

    fn clip_for_children(&self, own_clip: Option<Rect>) -> Option<Rect> {
        // A menu opens over whatever is around it.
        if self.role.purpose == Purpose::Menu {
            return None;
        }
        if self.role.name == "scroll pane" && !self.states.offscreen {
            return self.known_bounds();
        }
        own_clip
    }

    fn into_node(self, handle: Handle, parent: Option<usize>) -> Node {
        let shortened = |text: String| text.chars().take(Tree::TEXT_LIMIT).collect();
        Node {
            handle,
            parent,
            role: self.role,
            name: shortened(self.name),
            value: self.value.map(shortened),
            states: self.states,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(number: u32, children: Vec<u32>) -> Reading<u32> {
        Reading {
            role: Role {
                name: "group",
                purpose: Purpose::Group,
            },
            name: number.to_string(),
            value: Some("text".into()),
            states: States::default(),
            bounds: None,
            children,
        }
    }

    fn walk(known: &Known<u32>, roots: &[u32], visit: impl Fn(u32) -> Reading<u32>) -> Tree {
        read(known, 1, roots.to_vec(), |&number| Ok(Some(visit(number)))).unwrap()
    }

    #[test]
    fn each_element_comes_once_and_before_what_it_holds() {
        let children = |number| match number {
            1 => vec![11, 12, 2],
            11 => vec![111, 1],
            2 => vec![21],
            _ => vec![],
        };
        let tree = walk(&Known::new(), &[1, 2], |number| {
            group(number, children(number))
        });
        let found: Vec<_> = tree
            .nodes
            .iter()
            .map(|node| (node.name.as_str(), node.parent))
            .collect();
        assert_eq!(
            found,
            [
                ("1", None),
                ("11", Some(0)),
                ("111", Some(1)),
                ("12", Some(0)),
                ("2", None),
                ("21", Some(4))
            ]
        );
        assert!(!tree.is_cut);
    }

    #[test]
    fn nothing_of_a_password_field_but_its_name_is_kept() {
        let role = Role {
            name: "password field",
            purpose: Purpose::Password,
        };
        let tree = walk(&Known::new(), &[1], |number| Reading {
            role,
            ..group(number, vec![2])
        });
        assert_eq!(tree.nodes.len(), 1);
        assert_eq!(tree.nodes[0].value, None);
        assert!(tree.nodes[0].states.withheld);
    }

    #[test]
    fn a_tree_without_end_is_cut() {
        let deep = walk(&Known::new(), &[0], |number| {
            group(number, vec![number + 1])
        });
        let long = walk(&Known::new(), &[0], |number| {
            let children = if number == 0 {
                (1..9000).collect()
            } else {
                Vec::new()
            };
            group(number, children)
        });
        assert_eq!(
            [deep, long].map(|tree| (tree.nodes.len(), tree.is_cut)),
            [(200, true), (501, true)]
        );
    }

    #[test]
    fn what_lies_outside_its_scroll_pane_is_offscreen() {
        let tree = walk(&Known::new(), &[0], |number| {
            let role = Role {
                name: if number == 0 { "scroll pane" } else { "text" },
                purpose: Purpose::Group,
            };
            let bounds = Some(Rect {
                x: 0,
                y: number as i32,
                width: 100,
                height: 100,
            });
            Reading {
                role,
                bounds,
                ..group(number, vec![99, 100])
            }
        });
        assert_eq!(
            tree.nodes
                .iter()
                .map(|node| node.states.offscreen)
                .collect::<Vec<_>>(),
            [false, false, true]
        );
    }

    #[test]
    fn a_handle_stays_with_its_element_and_its_app_and_is_never_used_again() {
        let known = Known::new();
        let node = |number| {
            walk(&known, &[number], |number| group(number, vec![]))
                .nodes
                .remove(0)
        };
        let first = node(5);
        assert_ne!(node(6).handle, first.handle);
        assert_eq!(node(5).handle, first.handle);
        assert_eq!(known.element(1, &first).ok(), Some(5));
        assert!(known.element(2, &first).is_err());

        known.release(&|_| false);
        let again = node(5);
        assert_ne!(again.handle, first.handle);
        assert!(known.element(1, &first).is_err());

        for number in 100..200 {
            node(number);
        }
        assert!(known.element(1, &again).is_err());
    }
}
