//! Drains a server's stderr: passes on as much as the agent takes, and keeps the end to explain a death.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mcptend_redact::without_private_keys;
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::sync::mpsc::Sender;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::incidents::Incidents;
use crate::secrets::Fetched;

const READ_SIZE: usize = 8 << 10;
const TAIL_LIMIT: usize = 32 << 10;
/// An agent that takes nothing for so long is not waited for until it takes something again.
const PATIENCE: Duration = Duration::from_millis(100);
/// What a server wrote before a silence of this length, it has outlived.
const OUTLIVED_AFTER: Duration = Duration::from_secs(5);
/// More than this within `FLOOD_PERIOD` is a flood, even if the agent reads it.
const FLOOD_BYTES: usize = 1 << 20;
const FLOOD_PERIOD: Duration = Duration::from_secs(10);

pub(crate) struct Drain {
    tail: Arc<Mutex<Tail>>,
    /// It holds one task, which it cancels when it is dropped.
    reader: JoinSet<()>,
}

impl Drain {
    pub fn start(
        stderr: ChildStderr,
        queue: Sender<Vec<u8>>,
        secrets: Arc<Fetched>,
        incidents: Arc<Incidents>,
    ) -> Self {
        let tail = Arc::default();
        let passer = Passer {
            queue,
            secrets,
            incidents,
            is_stalled: false,
            period: (Instant::now(), 0),
        };
        let mut reader = JoinSet::new();
        reader.spawn(drain(stderr, Arc::clone(&tail), passer));
        Self { tail, reader }
    }

    /// Waits up to `limit` for the stream to end, and returns the last that the server wrote.
    pub async fn finish(mut self, limit: Duration) -> String {
        let _ = timeout(limit, self.reader.join_next()).await;
        lock(&self.tail).text()
    }
}

async fn drain(mut stderr: ChildStderr, tail: Arc<Mutex<Tail>>, mut passer: Passer) {
    let mut chunk = vec![0; READ_SIZE];
    let mut held = Vec::new();
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        lock(&tail).push(&chunk[..length]);
        held.extend(&chunk[..length]);
        // A secret is recognised only in a whole line.
        let whole = if passer.secrets.is_empty() || held.len() > TAIL_LIMIT {
            held.len()
        } else {
            memchr::memrchr(b'\n', &held).map_or(0, |end| end + 1)
        };
        passer.pass(held.drain(..whole).collect()).await;
    }
    passer.pass(held).await;
}

fn lock(tail: &Mutex<Tail>) -> MutexGuard<'_, Tail> {
    tail.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Passer {
    queue: Sender<Vec<u8>>,
    secrets: Arc<Fetched>,
    incidents: Arc<Incidents>,
    is_stalled: bool,
    /// When the count began, and the bytes since.
    period: (Instant, usize),
}

impl Passer {
    async fn pass(&mut self, text: Vec<u8>) {
        if text.is_empty() {
            return;
        }
        self.count(text.len());
        let room = if self.is_stalled {
            self.queue.try_reserve().ok()
        } else {
            timeout(PATIENCE, self.queue.reserve())
                .await
                .ok()
                .and_then(Result::ok)
        };
        self.is_stalled = room.is_none();
        match room {
            Some(room) => room.send(self.secrets.masked_in_log(text)),
            None if self.queue.is_closed() => {}
            None => self.incidents.note_flood(
                "it wrote more to stderr than its agent read, and would have blocked; the rest was dropped",
            ),
        }
    }

    fn count(&mut self, length: usize) {
        if self.period.0.elapsed() > FLOOD_PERIOD {
            self.period = (Instant::now(), 0);
        }
        self.period.1 += length;
        if self.period.1 > FLOOD_BYTES {
            self.incidents
                .note_flood("it wrote over 1 MiB to stderr within 10 s");
        }
    }
}

#[derive(Default)]
struct Tail {
    bytes: Vec<u8>,
    written_at: Option<Instant>,
}

impl Tail {
    fn push(&mut self, chunk: &[u8]) {
        self.forget_what_is_outlived();
        self.written_at = Some(Instant::now());
        self.bytes.extend(chunk);
        if self.bytes.len() > 2 * TAIL_LIMIT {
            // The cut falls on a line end, since half a secret would not be recognised.
            let excess = self.bytes.len() - TAIL_LIMIT;
            let line_end = memchr::memchr(b'\n', &self.bytes[excess..]);
            self.bytes
                .drain(..line_end.map_or(self.bytes.len(), |end| excess + end));
        }
    }

    fn text(&mut self) -> String {
        self.forget_what_is_outlived();
        without_private_keys(&String::from_utf8_lossy(&self.bytes))
    }

    fn forget_what_is_outlived(&mut self) {
        if self
            .written_at
            .is_some_and(|time| time.elapsed() > OUTLIVED_AFTER)
        {
            self.bytes.clear();
        }
    }
}
