//! What a program that runs others asks of the machine, apart from its own children.

use std::io;
use std::process::Command;
use std::time::SystemTime;

use crate::system::{CURRENT, Listener, System};

/// Starts a program for the user, such as an editor, so that no [`crate::Child`] takes it for a
/// stray and ends it.
pub fn start_apart(command: &mut Command) -> io::Result<()> {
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

/// How many files this program may have open at once.
pub fn most_open_files() -> usize {
    CURRENT.most_open_files()
}

/// The variables that the user has set for their account, where the system rather than a shell
/// keeps them.
pub fn account_variables() -> Vec<(String, String)> {
    CURRENT.account_variables()
}

/// Who listens on a TCP port, or `None` if any listener cannot be shown to be this user's.
pub fn listeners(port: u16) -> Option<Vec<Listener>> {
    CURRENT.listeners(port)
}

/// The addresses on which anything on this machine accepts TCP connections.
pub fn listening_addresses() -> Vec<std::net::SocketAddr> {
    CURRENT.listening_addresses()
}

/// Whether something that was written to a child is known to lie unread.
pub fn has_unread_input(input: &tokio::process::ChildStdin) -> bool {
    CURRENT.has_unread_input(input)
}

/// False only where the system says that this user may not write there.
pub fn may_write(path: &std::path::Path) -> bool {
    CURRENT.may_write(path)
}
