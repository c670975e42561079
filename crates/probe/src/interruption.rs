use std::io;

/// Resolves to the number of the signal that asks the program to stop, after which it should call [`crate::stop_all`].
#[cfg(unix)]
pub async fn interruption() -> io::Result<u8> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let (mut terminate, mut hangup) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    Ok(tokio::select! { _ = interrupt.recv() => 2, _ = terminate.recv() => 15, _ = hangup.recv() => 1 })
}

#[cfg(not(unix))]
pub async fn interruption() -> io::Result<u8> {
    tokio::signal::ctrl_c().await.map(|()| 2)
}
