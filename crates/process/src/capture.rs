//! Runs a short command, such as a login shell, for what it prints.

use std::time::Duration;

use mcptend_launch::Process;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::timeout;

use crate::child::Child;
use crate::excerpt::excerpt;
use crate::exit::Exit;

/// The most bytes that are read of stdout, and of stderr.
const CAPTURE_LIMIT: u64 = 1 << 20;

/// Runs a command with no input. Returns its stdout if it succeeds within `limit`, and otherwise a
/// clause that says why not, such as "it ends with exit code 1: …".
pub async fn capture(process: &Process, limit: Duration) -> Result<String, String> {
    let mut child = Child::spawn(process).map_err(|error| format!("it cannot start: {error}"))?;
    drop(child.take_stdin());
    let Some((mut stdout, mut stderr)) = child.take_stdout().zip(child.take_stderr()) else {
        return Err("it has no output".into());
    };

    // The child is dropped as soon as it exits, which ends whatever else holds its pipes open.
    let exited = async move { child.exited().await };
    let finished =
        async { tokio::join!(exited, read_bounded(&mut stdout), read_bounded(&mut stderr)) };
    let Ok((exit, stdout, stderr)) = timeout(limit, finished).await else {
        return Err(format!("it does not finish in {} s", limit.as_secs_f32()));
    };
    if exit != Exit::Code(0) {
        return Err(format!("it ends with {exit}: {}", excerpt(&stderr)));
    }
    Ok(String::from_utf8_lossy(&stdout).into_owned())
}

/// Reads to the end, the limit or the first error.
async fn read_bounded(pipe: &mut (impl AsyncRead + Unpin)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = pipe.take(CAPTURE_LIMIT).read_to_end(&mut bytes).await;
    bytes
}
