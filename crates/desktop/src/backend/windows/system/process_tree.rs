//! Which process has started which.

use std::collections::HashMap;

use windows::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows::core::Owned;

use super::process::find;
use crate::backend::shared::identity::{Process, ancestors};
use crate::backend::windows::apps;
use crate::error::{Result, failed};

/// Each process's parent, at one moment.
pub struct ProcessTree {
    parents: HashMap<u32, u32>,
}

impl ProcessTree {
    pub fn now() -> Result<Self> {
        let mut entry = PROCESSENTRY32W {
            dwSize: size_of::<PROCESSENTRY32W>() as u32,
            ..Default::default()
        };
        let mut parents = HashMap::new();
        // SAFETY: The snapshot is new, and ours to close. The entry says its own size.
        unsafe {
            let snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)
                .map_err(|error| failed!("The processes cannot be listed: {error}"))?;
            let snapshot = Owned::new(snapshot);
            let mut read = Process32FirstW(*snapshot, &mut entry);
            while read.is_ok() {
                parents.insert(entry.th32ProcessID, entry.th32ParentProcessID);
                read = Process32NextW(*snapshot, &mut entry);
            }
        }
        if parents.is_empty() {
            return Err(failed!("The processes cannot be listed."));
        }
        Ok(Self { parents })
    }

    /// Whether the process `pid` runs, or may run, inside the app `host`.
    pub fn runs_inside(&self, pid: u32, host: u32) -> bool {
        let ancestors: Vec<Process> = self.ancestors(pid).filter_map(find).collect();
        // Explorer starts all that is opened from the Start menu, and shows none of it.
        let is_descendant = ancestors.iter().any(|ancestor| {
            ancestor.pid == host && !ancestor.program().eq_ignore_ascii_case("explorer")
        });
        if is_descendant {
            return true;
        }
        let programs: Vec<&str> = ancestors.iter().map(Process::program).collect();
        find(host).is_some_and(|host| apps::may_be_hosted(&programs, host.program()))
    }

    /// Whether the process `pid` is the app, or a helper that the app has started.
    pub fn is_part_of(&self, pid: u32, app: u32) -> bool {
        if pid == app {
            return true;
        }
        is_helper(pid, app) && self.ancestors(pid).any(|ancestor| ancestor == app)
    }

    /// The app's own process and its helpers.
    pub fn parts_of(&self, app: u32) -> Vec<u32> {
        self.parents
            .keys()
            .copied()
            .filter(|&pid| self.is_part_of(pid, app))
            .collect()
    }

    fn ancestors(&self, pid: u32) -> impl Iterator<Item = u32> {
        ancestors(pid, |child| self.parent(child))
    }

    fn parent(&self, child: u32) -> Option<u32> {
        let parent = *self.parents.get(&child)?;
        // A process keeps the pid of a parent that has ended, and a younger one may have it by now.
        if parent == 0 || is_younger(parent, child) {
            return None;
        }
        Some(parent)
    }
}

/// False if either process cannot be found.
fn is_younger(pid: u32, than: u32) -> bool {
    match (find(pid), find(than)) {
        (Some(process), Some(other)) => process.started > other.started,
        _ => false,
    }
}

/// False if either process cannot be found.
fn is_helper(pid: u32, app: u32) -> bool {
    match (find(pid), find(app)) {
        (Some(child), Some(app)) => apps::is_helper(&child, &app),
        _ => false,
    }
}
