//! The wrapper's own stdin, stdout and stderr.
//!
//! Each has a thread that blocks on it. An agent may hand over pipes, sockets or files, and may share them, so none
//! can be switched to non-blocking.

use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::thread;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::LINE_LIMIT;

/// How many lines or chunks a stream's queue holds.
const QUEUE_LENGTH: usize = 16;
/// For a stream that its agent has made non-blocking.
const RETRY_DELAY: Duration = Duration::from_millis(2);

/// The lines of stdin, with no line end.
pub(crate) fn input() -> io::Result<mpsc::Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel(QUEUE_LENGTH);
    thread::Builder::new().spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Some(line) = read_line(&mut stdin)
            && sender.blocking_send(line).is_ok()
        {}
    })?;
    Ok(receiver)
}

/// `None` at the end of the input, and for a line past the limit, after which nothing could be understood.
fn read_line(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    while let Err(error) = input.take(LINE_LIMIT as u64).read_until(b'\n', &mut line) {
        if error.kind() != ErrorKind::WouldBlock {
            return None;
        }
        thread::sleep(RETRY_DELAY);
    }
    let is_whole = line.pop_if(|last| *last == b'\n').is_some();
    (is_whole || (1..LINE_LIMIT).contains(&line.len())).then_some(line)
}

/// Stdout or stderr. Its queue closes when nobody is left to read the stream.
pub(crate) struct Output {
    pub queue: mpsc::Sender<Vec<u8>>,
    written: oneshot::Receiver<()>,
}

impl Output {
    pub fn to(mut stream: impl Write + Send + 'static) -> io::Result<Self> {
        let (queue, mut chunks) = mpsc::channel::<Vec<u8>>(QUEUE_LENGTH);
        let (done, written) = oneshot::channel();
        thread::Builder::new().spawn(move || {
            while let Some(chunk) = chunks.blocking_recv()
                && write_whole(&mut stream, &chunk).is_ok()
            {}
            done.send(())
        })?;
        Ok(Self { queue, written })
    }

    /// Waits up to `limit` for all that is queued to be written.
    pub async fn finish(self, limit: Duration) {
        drop(self.queue);
        let _ = timeout(limit, self.written).await;
    }
}

fn write_whole(stream: &mut impl Write, mut rest: &[u8]) -> io::Result<()> {
    while !rest.is_empty() {
        match patiently(|| stream.write(rest))? {
            0 => return Err(ErrorKind::WriteZero.into()),
            length => rest = &rest[length..],
        }
    }
    patiently(|| stream.flush())
}

fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match attempt() {
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                thread::sleep(RETRY_DELAY);
            }
            outcome => return outcome,
        }
    }
}
