//! Drains a server's stderr, keeping its start and its end.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::task::JoinSet;

const HEAD_LIMIT: usize = 16 << 10;
const TAIL_LIMIT: usize = 32 << 10;

#[derive(Default)]
struct Kept {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: usize,
}

pub(super) struct Recorder {
    kept: Arc<Mutex<Kept>>,
    reader: JoinSet<()>,
}

impl Recorder {
    pub fn start(stderr: Option<ChildStderr>) -> Self {
        let (kept, mut reader) = (Arc::new(Mutex::new(Kept::default())), JoinSet::new());
        let shared = Arc::clone(&kept);
        reader.spawn(async move {
            let (Some(mut stderr), mut chunk) = (stderr, [0; 8192]) else {
                return;
            };
            while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
                shared
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push(&chunk[..length]);
                tokio::task::yield_now().await;
            }
        });
        Self { kept, reader }
    }

    pub fn bytes(&self) -> usize {
        self.kept
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .total
    }

    pub async fn finish(mut self, patience: Duration) -> String {
        let _ = tokio::time::timeout(patience, self.reader.join_next()).await;
        self.kept
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .text()
    }
}

impl Kept {
    fn push(&mut self, chunk: &[u8]) {
        let (head, tail) = chunk.split_at(chunk.len().min(HEAD_LIMIT - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail
            .drain(..self.tail.len().saturating_sub(TAIL_LIMIT));
        self.total += chunk.len();
    }

    fn text(&mut self) -> String {
        let (mut head, mut tail) = (&self.head[..], &*self.tail.make_contiguous());
        // Lines that the gap cuts are dropped, since half a secret would not be recognised.
        if self.total > HEAD_LIMIT + TAIL_LIMIT {
            head = &head[..head
                .iter()
                .rposition(|&byte| byte == b'\n')
                .map_or(0, |end| end + 1)];
            tail = &tail[tail
                .iter()
                .position(|&byte| byte == b'\n')
                .map_or(tail.len(), |end| end + 1)..];
        }
        mcptend_redact::without_private_keys(&String::from_utf8_lossy(&[head, tail].concat()))
    }
}
