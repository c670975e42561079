//! The system's elements behind the handles that the tools hold.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;

use crate::error::Result;
use crate::model::{Handle, Node};

/// An element that this many reads of its app have not met is forgotten.
const READS_KEPT: u64 = 16;

pub struct Known<E>(Mutex<Tables<E>>);

struct Tables<E> {
    /// No number is given out twice, so a stale handle never means a new element.
    numbers: u64,
    apps: HashMap<u32, Table<E>>,
}

struct Table<E> {
    reads: u64,
    handles: HashMap<E, Handle>,
    /// Each with the read that last met it.
    elements: HashMap<Handle, (E, u64)>,
}

impl<E: Clone + Eq + Hash> Known<E> {
    pub fn new() -> Self {
        Self(Mutex::new(Tables {
            numbers: 0,
            apps: HashMap::new(),
        }))
    }

    /// For the elements of one read. Each has the handle that it had before.
    pub fn handles(&self, pid: u32, elements: Vec<E>) -> Vec<Handle> {
        let Tables { numbers, apps } = &mut *crate::lock(&self.0);
        let table = apps.entry(pid).or_insert_with(|| Table {
            reads: 0,
            handles: HashMap::new(),
            elements: HashMap::new(),
        });
        table.reads += 1;
        let handle = |element: E| {
            let handle = table.handles.remove(&element).unwrap_or_else(|| {
                *numbers += 1;
                Handle {
                    source: "".into(),
                    path: numbers.to_string().into(),
                }
            });
            table.handles.insert(element.clone(), handle.clone());
            table
                .elements
                .insert(handle.clone(), (element, table.reads));
            handle
        };
        let handles = elements.into_iter().map(handle).collect();
        table
            .elements
            .retain(|_, (_, read)| table.reads - *read < READS_KEPT);
        table
            .handles
            .retain(|_, handle| table.elements.contains_key(handle));
        handles
    }

    pub fn element(&self, pid: u32, node: &Node) -> Result<E> {
        let tables = crate::lock(&self.0);
        let known = tables
            .apps
            .get(&pid)
            .and_then(|table| table.elements.get(&node.handle));
        known
            .map(|(element, _)| element.clone())
            .ok_or_else(super::gone)
    }

    pub fn release(&self, keep: &dyn Fn(u32) -> bool) {
        let pids: Vec<u32> = crate::lock(&self.0).apps.keys().copied().collect();
        for pid in pids.into_iter().filter(|&pid| !keep(pid)) {
            crate::lock(&self.0).apps.remove(&pid);
        }
    }
}
