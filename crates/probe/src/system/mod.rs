//! All that the probe needs from the operating system beyond starting a process.

use std::collections::BTreeSet;
use std::io;
use std::net::UdpSocket;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use tokio::process::{Child, Command};

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(any(target_os = "macos", all(test, unix)))]
mod marked;
#[cfg(any(not(target_os = "linux"), test))]
mod ports;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub(crate) const CURRENT: linux::Linux = linux::Linux;
#[cfg(target_os = "macos")]
pub(crate) const CURRENT: macos::Macos = macos::Macos;
#[cfg(windows)]
pub(crate) const CURRENT: windows::Windows = windows::Windows;

/// Where the system cannot be asked to ring at a time of day, the clock is read this often.
const CLOCK_READING: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub(crate) enum Signal {
    Terminate,
    Kill,
}

#[cfg(unix)]
impl From<Signal> for rustix::process::Signal {
    fn from(signal: Signal) -> Self {
        match signal {
            Signal::Terminate => Self::TERM,
            Signal::Kill => Self::KILL,
        }
    }
}

/// A process of this user that accepts connections on a port.
#[derive(Clone, Debug)]
pub struct Listener {
    pub folder: PathBuf,
}

/// Stands for no limit on open files.
const UNLIMITED_FILES: usize = 1 << 20;

/// Each `pid` is a running child of ours, and stands for its descendants too.
pub(crate) trait System {
    /// Starts a command so that nothing it starts can get away.
    fn spawn(&self, command: &mut Command) -> io::Result<Child>;

    fn signal(&self, pid: u32, signal: Signal);

    /// Ends what the child `ended` left behind, sparing the children in `owned`.
    fn end_strays(&self, ended: u32, owned: &BTreeSet<u32>);

    fn is_busy(&self, pid: u32) -> bool;

    fn listening_ports(&self, pid: u32) -> Vec<u16>;

    fn listeners(&self, port: u16) -> Option<Vec<Listener>>;

    fn start_apart(&self, command: &mut std::process::Command) -> io::Result<()> {
        let mut child = command.spawn()?;
        std::thread::Builder::new()
            .spawn(move || child.wait())
            .map(drop)
    }

    /// Connecting a datagram socket only looks for a route, and sends nothing. The addresses are those for examples.
    fn is_offline(&self) -> bool {
        let has_route = |(own, other)| {
            UdpSocket::bind(own)
                .and_then(|socket| socket.connect(other))
                .is_ok()
        };
        ![("0.0.0.0:0", "192.0.2.1:9"), ("[::]:0", "[2001:db8::1]:9")]
            .into_iter()
            .any(has_route)
    }

    fn release_memory(&self) {}

    fn allow_many_files(&self) {}

    #[cfg(unix)]
    fn most_open_files(&self) -> usize {
        let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
        limit
            .and_then(|limit| limit.try_into().ok())
            .unwrap_or(UNLIMITED_FILES)
    }

    #[cfg(not(unix))]
    fn most_open_files(&self) -> usize {
        UNLIMITED_FILES
    }

    fn account_variables(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Whether this program was started to outlive its terminal, as `nohup` does it.
    fn ignores_hangup(&self) -> bool {
        false
    }

    async fn alarm(&self, at: SystemTime) {
        while let Ok(left) = at.duration_since(SystemTime::now()) {
            tokio::time::sleep(left.min(CLOCK_READING)).await;
        }
    }
}

/// Starts a program for the user, such as an editor, so that no probe takes it for a server's stray and ends it.
pub fn start_apart(command: &mut std::process::Command) -> io::Result<()> {
    CURRENT.start_apart(command)
}

/// Resolves at a time of day, or on waking if the machine slept through it.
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

/// Raises a limit on open files that is too low for watching folders.
pub fn allow_many_files() {
    CURRENT.allow_many_files();
}

/// The variables that the user has set for their account, where the system rather than a shell keeps them.
pub fn account_variables() -> Vec<(String, String)> {
    CURRENT.account_variables()
}

/// Who listens on a TCP port, or `None` if any listener cannot be shown to be this user's.
pub fn listeners(port: u16) -> Option<Vec<Listener>> {
    CURRENT.listeners(port)
}
