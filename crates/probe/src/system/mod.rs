//! All that the probe needs from the operating system beyond starting a process.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use tokio::process::Command;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod portable;

#[cfg(target_os = "linux")]
pub(crate) const CURRENT: linux::Linux = linux::Linux;
#[cfg(not(target_os = "linux"))]
pub(crate) const CURRENT: portable::Portable = portable::Portable;

#[derive(Clone, Copy)]
pub(crate) enum Signal {
    Terminate,
    Kill,
}

/// A process of this user that accepts connections on a port.
#[derive(Clone, Debug)]
pub struct Listener {
    pub folder: PathBuf,
}

/// Each `pid` is a running child of ours, and stands for its descendants too.
pub(crate) trait System {
    /// Sets a command up so that nothing it starts can get away.
    fn contain(&self, command: &mut Command);

    fn signal(&self, pid: u32, signal: Signal);

    /// Ends what the child `ended` left behind, sparing the children in `owned`.
    fn end_strays(&self, ended: u32, owned: &BTreeSet<u32>);

    fn is_busy(&self, pid: u32) -> bool;

    fn listening_ports(&self, pid: u32) -> Vec<u16>;

    fn listeners(&self, port: u16) -> Option<Vec<Listener>>;

    fn start_apart(&self, command: &mut std::process::Command) -> io::Result<()> {
        command.spawn().map(drop)
    }

    fn is_offline(&self) -> bool {
        false
    }

    fn release_memory(&self) {}

    /// Whether this program was started to outlive its terminal, as `nohup` does it.
    fn ignores_hangup(&self) -> bool {
        false
    }

    async fn alarm(&self, _at: SystemTime) {
        std::future::pending().await
    }
}

/// Starts a program for the user, such as an editor, so that no probe takes it for a server's stray and ends it.
pub fn start_apart(command: &mut std::process::Command) -> io::Result<()> {
    CURRENT.start_apart(command)
}

/// Resolves at a time of day, or on waking if the machine slept through it. Where that cannot be had, it never does.
pub async fn alarm(at: SystemTime) {
    CURRENT.alarm(at).await;
}

/// Whether the machine is known to have no route to any other.
pub fn is_offline() -> bool {
    CURRENT.is_offline()
}

/// Hands freed memory back to the system, for a program that is about to be idle.
pub fn release_memory() {
    CURRENT.release_memory();
}

/// Who listens on a TCP port, or `None` if any listener cannot be shown to be this user's.
pub fn listeners(port: u16) -> Option<Vec<Listener>> {
    CURRENT.listeners(port)
}
