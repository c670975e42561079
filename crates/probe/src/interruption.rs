use std::io;
use std::sync::LazyLock;

use crate::system::{CURRENT, System};

/// Must be asked before a handler for that signal is installed, which would undo `nohup`.
pub fn heeds_hangup() -> bool {
    static HEEDS: LazyLock<bool> = LazyLock::new(|| !CURRENT.ignores_hangup());
    *HEEDS
}

/// Resolves to the number of the signal that asks the program to stop, after which it should call [`crate::stop_all`].
#[cfg(unix)]
pub async fn interruption() -> io::Result<u8> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut quit = signal(SignalKind::quit())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = heeds_hangup()
        .then(|| signal(SignalKind::hangup()))
        .transpose()?;
    let hangup = async { hangup.as_mut()?.recv().await };
    Ok(tokio::select! {
        Some(()) = hangup => 1,
        _ = interrupt.recv() => 2,
        _ = quit.recv() => 3,
        _ = terminate.recv() => 15,
    })
}

/// Ctrl-C is left to end the program at once, upon which the system ends each server's job.
#[cfg(windows)]
pub async fn interruption() -> io::Result<u8> {
    std::future::pending().await
}
