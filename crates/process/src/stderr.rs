//! Drains a child's stderr, keeping its start and its end.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mcptend_redact::without_private_keys;
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::task::JoinSet;
use tracing::Instrument;

const HEAD_LIMIT: usize = 16 << 10;
const TAIL_LIMIT: usize = 32 << 10;
const READ_SIZE: usize = 8 << 10;

/// Reads stderr in the background, so that the child never blocks on a full pipe.
pub struct StderrRecorder {
    recording: Arc<Mutex<Recording>>,
    /// It holds one task. Unlike a plain handle, a set cancels its task when it is dropped.
    reader: JoinSet<()>,
}

impl StderrRecorder {
    pub fn start(stderr: Option<ChildStderr>) -> Self {
        let recording = Arc::default();
        let mut reader = JoinSet::new();
        if let Some(stderr) = stderr {
            reader.spawn(record(stderr, Arc::clone(&recording)).in_current_span());
        }
        Self { recording, reader }
    }

    /// How much the child has written so far, kept or not.
    pub fn bytes(&self) -> usize {
        lock(&self.recording).total
    }

    /// Waits up to `limit` for the stream to end, and returns the text that was kept.
    pub async fn finish(mut self, limit: Duration) -> String {
        let _ = tokio::time::timeout(limit, self.reader.join_next()).await;
        lock(&self.recording).text()
    }
}

async fn record(mut stderr: ChildStderr, recording: Arc<Mutex<Recording>>) {
    let mut chunk = [0; READ_SIZE];
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        lock(&recording).push(&chunk[..length]);
        // A child that never stops writing must not keep the thread.
        tokio::task::yield_now().await;
    }
}

fn lock(recording: &Mutex<Recording>) -> MutexGuard<'_, Recording> {
    recording.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The first and the last bytes of a stream.
#[derive(Default)]
struct Recording {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    /// The length of the whole stream.
    total: usize,
}

impl Recording {
    fn push(&mut self, chunk: &[u8]) {
        let room_in_head = HEAD_LIMIT - self.head.len();
        let (for_head, for_tail) = chunk.split_at(chunk.len().min(room_in_head));
        self.head.extend(for_head);
        self.tail.extend(for_tail);
        let excess = self.tail.len().saturating_sub(TAIL_LIMIT);
        self.tail.drain(..excess);
        self.total += chunk.len();
    }

    fn text(&mut self) -> String {
        let mut head = self.head.as_slice();
        let mut tail: &[u8] = self.tail.make_contiguous();
        // Lines that the gap cuts are dropped, since half a secret would not be recognised.
        let has_gap = self.total > HEAD_LIMIT + TAIL_LIMIT;
        if has_gap {
            head = through_last_line_end(head);
            tail = after_first_line_end(tail);
        }
        without_private_keys(&String::from_utf8_lossy(&[head, tail].concat()))
    }
}

fn through_last_line_end(bytes: &[u8]) -> &[u8] {
    match bytes.iter().rposition(|&byte| byte == b'\n') {
        Some(end) => &bytes[..=end],
        None => &[],
    }
}

fn after_first_line_end(bytes: &[u8]) -> &[u8] {
    match bytes.iter().position(|&byte| byte == b'\n') {
        Some(end) => &bytes[end + 1..],
        None => &[],
    }
}
