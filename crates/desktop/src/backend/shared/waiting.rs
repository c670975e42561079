//! Waits that end when the permit does.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::gate::Permit;

const POLL: Duration = Duration::from_millis(20);

/// Waits for a message. `None` if none came in time, or the sender is gone.
pub fn receive<T>(permit: &Permit, time: Duration, receiver: &Receiver<T>) -> Result<Option<T>> {
    let end = Instant::now() + time;
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(answer) => return Ok(Some(answer)),
            Err(RecvTimeoutError::Timeout) if Instant::now() < end => permit.check_grant()?,
            Err(_) => return Ok(None),
        }
    }
}

/// Runs a call that an app can block for ever on a thread of its own. `None` if it has not returned
/// in time, and the thread is then left to end by itself.
pub fn apart<T: Send + 'static>(
    permit: &Permit,
    time: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<Option<T>> {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(work()).ok());
    receive(permit, time, &receiver)
}
