//! Maps the handles that the tools hold to the system's elements, and back.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;

use super::gone;
use crate::error::Result;
use crate::locks::lock;
use crate::model::{Handle, Node};

/// An element that this many reads of its app have not met is forgotten.
const READS_KEPT: u64 = 16;

/// The elements of type `E` that recent reads have met, for each app.
pub struct Known<E>(Mutex<Tables<E>>);

struct Tables<E> {
    /// No number is given out twice, so a stale handle never means a new element.
    last_number: u64,
    /// By pid.
    apps: HashMap<u32, Table<E>>,
}

/// The elements of one app.
struct Table<E> {
    /// How often its tree has been read.
    reads: u64,
    handles: HashMap<E, Handle>,
    entries: HashMap<Handle, Entry<E>>,
}

struct Entry<E> {
    element: E,
    /// The number of the read that last met it.
    last_read: u64,
}

impl<E: Clone + Eq + Hash> Known<E> {
    pub fn new() -> Self {
        Self(Mutex::new(Tables {
            last_number: 0,
            apps: HashMap::new(),
        }))
    }

    /// Records the elements of one read, and returns their handles. One that is known already keeps
    /// its handle.
    pub fn handles(&self, pid: u32, elements: Vec<E>) -> Vec<Handle> {
        let Tables { last_number, apps } = &mut *lock(&self.0);
        let table = apps.entry(pid).or_insert_with(Table::new);
        table.reads += 1;

        let mut handles = Vec::with_capacity(elements.len());
        for element in elements {
            handles.push(table.record(element, last_number));
        }
        table.forget_old_elements();
        handles
    }

    /// The element behind a node. It fails if that has been forgotten.
    pub fn element(&self, pid: u32, node: &Node) -> Result<E> {
        let tables = lock(&self.0);
        let table = tables.apps.get(&pid).ok_or_else(gone)?;
        let entry = table.entries.get(&node.handle).ok_or_else(gone)?;
        Ok(entry.element.clone())
    }

    /// Forgets each app whose pid `keep` rejects. The lock is not held while `keep` runs.
    pub fn release(&self, keep: &dyn Fn(u32) -> bool) {
        let pids: Vec<u32> = lock(&self.0).apps.keys().copied().collect();
        for pid in pids {
            if !keep(pid) {
                lock(&self.0).apps.remove(&pid);
            }
        }
    }
}

impl<E: Clone + Eq + Hash> Table<E> {
    fn new() -> Self {
        Self {
            reads: 0,
            handles: HashMap::new(),
            entries: HashMap::new(),
        }
    }

    /// Notes that the current read has met the element, and returns its handle.
    fn record(&mut self, element: E, last_number: &mut u64) -> Handle {
        let handle = match self.handles.remove(&element) {
            Some(handle) => handle,
            None => new_handle(last_number),
        };
        self.handles.insert(element.clone(), handle.clone());
        let entry = Entry {
            element,
            last_read: self.reads,
        };
        self.entries.insert(handle.clone(), entry);
        handle
    }

    fn forget_old_elements(&mut self) {
        self.entries
            .retain(|_, entry| self.reads - entry.last_read < READS_KEPT);
        self.handles
            .retain(|_, handle| self.entries.contains_key(handle));
    }
}

fn new_handle(last_number: &mut u64) -> Handle {
    *last_number += 1;
    Handle {
        source: "".into(),
        path: last_number.to_string().into(),
    }
}
