//! For systems with no back end of their own. It has not been run. On Unix it ends a server's process group, so a
//! child that leaves the group survives; elsewhere it ends the server alone.

use std::collections::BTreeSet;

use tokio::process::Command;

use super::{Listener, Signal, System};

pub(crate) struct Portable;

impl System for Portable {
    fn contain(&self, _command: &mut Command) {
        #[cfg(unix)]
        _command.process_group(0);
    }

    fn signal(&self, _pid: u32, _signal: Signal) {
        #[cfg(unix)]
        if let Some(group) = rustix::process::Pid::from_raw(_pid as i32) {
            let signal = match _signal {
                Signal::Terminate => rustix::process::Signal::TERM,
                Signal::Kill => rustix::process::Signal::KILL,
            };
            let _ = rustix::process::kill_process_group(group, signal);
        }
    }

    fn end_strays(&self, ended: u32, _: &BTreeSet<u32>) {
        self.signal(ended, Signal::Kill);
    }

    /// With no way to tell, every server counts against the limit, which makes it a fixed pool.
    fn is_busy(&self, _: u32) -> bool {
        true
    }

    fn listening_ports(&self, _: u32) -> Vec<u16> {
        Vec::new()
    }

    fn listeners(&self, _: u16) -> Option<Vec<Listener>> {
        None
    }
}
