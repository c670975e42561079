//! Notices the signals that ask this program to stop, so that it can end its children first.

use std::io;
use std::sync::LazyLock;

use crate::system::{CURRENT, System};

/// Whether SIGHUP should stop this program, which it should not under `nohup`.
///
/// Call it before a handler for that signal is installed, since a handler undoes `nohup`. The first
/// answer is kept.
pub fn heeds_hangup() -> bool {
    static HEEDS: LazyLock<bool> = LazyLock::new(|| !CURRENT.ignores_hangup());
    *HEEDS
}

/// Resolves to the number of the signal that asks the program to stop, after which it should call
/// [`crate::stop_all`].
#[cfg(unix)]
pub async fn interruption() -> io::Result<u8> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut quit = signal(SignalKind::quit())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = if heeds_hangup() {
        Some(signal(SignalKind::hangup())?)
    } else {
        None
    };
    // With no handler this is `None` at once, which turns its branch off.
    let hung_up = async { hangup.as_mut()?.recv().await };
    let number = tokio::select! {
        Some(()) = hung_up => libc::SIGHUP,
        _ = interrupt.recv() => libc::SIGINT,
        _ = quit.recv() => libc::SIGQUIT,
        _ = terminate.recv() => libc::SIGTERM,
    };
    Ok(number as u8)
}

/// Never resolves. Ctrl-C is left to end the program at once, upon which the system ends each
/// child's job.
#[cfg(windows)]
pub async fn interruption() -> io::Result<u8> {
    std::future::pending().await
}
