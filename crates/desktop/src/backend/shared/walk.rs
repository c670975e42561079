//! Reads a tree level by level, so that what a limit leaves out is deep inside and never a whole window.

use std::collections::{HashSet, VecDeque};
use std::hash::Hash;
use std::time::Instant;

use super::known::Known;
use crate::error::Result;
use crate::model::{Node, Purpose, Rect, Role, States, Tree};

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

struct Lead<E> {
    element: E,
    parent: Option<usize>,
    depth: usize,
    clip: Option<Rect>,
}

/// `visit` gives `None` to leave an element out, with all that it holds.
pub fn read<E: Clone + Eq + Hash>(
    known: &Known<E>,
    pid: u32,
    roots: Vec<E>,
    mut visit: impl FnMut(&E) -> Result<Option<Reading<E>>>,
) -> Result<Tree> {
    let (deadline, mut is_cut, mut seen) =
        (Instant::now() + Tree::TIME_LIMIT, false, HashSet::new());
    let mut queue: VecDeque<_> = roots
        .into_iter()
        .map(|element| Lead {
            element,
            parent: None,
            depth: 0,
            clip: None,
        })
        .collect();
    let (mut elements, mut readings) = (Vec::new(), Vec::new());
    while let Some(Lead {
        element,
        parent,
        depth,
        clip,
    }) = queue.pop_front()
    {
        if readings.len() == Tree::NODE_LIMIT
            || depth == Tree::DEPTH_LIMIT
            || Instant::now() > deadline
        {
            is_cut = true;
            break;
        }
        if !seen.insert(element.clone()) {
            continue;
        }
        let Some(mut reading) = visit(&element)? else {
            continue;
        };
        if reading.role.purpose == Purpose::Password {
            (reading.value, reading.children, reading.states.withheld) = (None, Vec::new(), true);
        }
        if reading.children.len() > Tree::CHILD_LIMIT {
            is_cut = true;
            reading.children.truncate(Tree::CHILDREN_SAMPLED);
        }
        let bounds = reading.bounds.filter(|bounds| bounds.area() > 0);
        reading.states.offscreen |= bounds
            .zip(clip)
            .is_some_and(|(bounds, clip)| bounds.overlap(clip).is_none());
        let clip = match (reading.role.purpose, reading.role.name) {
            (Purpose::Menu, _) => None,
            (_, "scroll pane") if !reading.states.offscreen => bounds,
            _ => clip,
        };
        let lead = |element| Lead {
            element,
            parent: Some(readings.len()),
            depth: depth + 1,
            clip,
        };
        queue.extend(reading.children.drain(..).map(lead));
        elements.push(element);
        readings.push((parent, reading));
    }
    let cut = |text: String| text.chars().take(Tree::TEXT_LIMIT).collect();
    let nodes = known.handles(pid, elements).into_iter().zip(readings).map(
        |(handle, (parent, reading))| {
            let Reading {
                role,
                name,
                value,
                states,
                ..
            } = reading;
            Node {
                handle,
                parent,
                role,
                name: cut(name),
                value: value.map(cut),
                states,
            }
        },
    );
    let mut tree = Tree {
        nodes: Vec::new(),
        is_cut,
    };
    tree.append(nodes.collect());
    Ok(tree)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(number: u32, children: Vec<u32>) -> Reading<u32> {
        let (role, value) = (
            Role {
                name: "group",
                purpose: Purpose::Group,
            },
            Some("text".into()),
        );
        Reading {
            role,
            name: number.to_string(),
            value,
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
        assert!(matches!(
            &tree.nodes[..],
            [Node {
                value: None,
                states: States { withheld: true, .. },
                ..
            }]
        ));
    }

    #[test]
    fn a_tree_without_end_is_cut() {
        let deep = walk(&Known::new(), &[0], |number| {
            group(number, vec![number + 1])
        });
        let long = walk(&Known::new(), &[0], |number| {
            group(number, (1..if number == 0 { 9000 } else { 0 }).collect())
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
        assert_eq!(
            (node(5).handle, known.element(1, &first).ok()),
            (first.handle.clone(), Some(5))
        );
        assert!(known.element(2, &first).is_err());
        known.release(&|_| false);
        let again = node(5);
        assert!(again.handle != first.handle && known.element(1, &first).is_err());
        (100..200).for_each(|number| drop(node(number)));
        assert!(known.element(1, &again).is_err());
    }
}
