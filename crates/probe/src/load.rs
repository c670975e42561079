//! Keeps probes from slowing one another down.
//!
//! A fixed pool would make twenty servers that only wait take turns, and no pool would make sixty that compute look
//! slow. So a probe counts against the limit only while its processes want the processor.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::sleep;

use crate::system::{CURRENT, System};

const MOST_RUNNING: usize = 48;
/// Three pipes and a handle, and as many again for the moment of starting.
const FILES_OF_A_PROBE: usize = 6;
/// What the runtime, the store and a look at the process table need.
const FILES_KEPT_FREE: usize = 28;

/// A probe that finds no file descriptor left would blame its server.
static ROOM: LazyLock<Semaphore> = LazyLock::new(|| {
    let spare = CURRENT.most_open_files().saturating_sub(FILES_KEPT_FREE);
    Semaphore::new((spare / FILES_OF_A_PROBE).max(1))
});

pub(crate) async fn room_for_files() -> Option<SemaphorePermit<'static>> {
    ROOM.acquire().await.ok()
}

/// Servers that never stop computing must not hold up the rest for ever.
const LONGEST_WAIT_FOR_ROOM: Duration = Duration::from_secs(2);
const FASTEST_SAMPLING: Duration = Duration::from_millis(4);
const SLOWEST_SAMPLING: Duration = Duration::from_millis(100);

pub struct Load {
    cores: usize,
    most_busy: usize,
    busy: AtomicUsize,
    running: Semaphore,
    queue: Mutex<()>,
}

impl Load {
    /// Keeps every core in use. All the probes of a program share it, as they share the cores.
    pub fn full() -> &'static Self {
        static FULL: LazyLock<Load> = LazyLock::new(|| Load::new(|cores| 2 * cores));
        &FULL
    }

    /// Leaves each server a core of its own, for repeating a probe that the load may have spoilt.
    pub fn light() -> &'static Self {
        static LIGHT: LazyLock<Load> = LazyLock::new(|| Load::new(|cores| cores.div_ceil(2)));
        &LIGHT
    }

    fn new(most_busy: fn(usize) -> usize) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            cores,
            most_busy: most_busy(cores),
            busy: 0.into(),
            running: Semaphore::new(MOST_RUNNING),
            queue: Mutex::new(()),
        }
    }

    pub(crate) async fn admit(&self) -> Ticket<'_> {
        let permit = self.running.acquire().await.ok();
        let _first_in_line = self.queue.lock().await;
        let since = Instant::now();
        while self.busy.load(Relaxed) >= self.most_busy && since.elapsed() < LONGEST_WAIT_FOR_ROOM {
            sleep(Duration::from_millis(1)).await;
        }
        self.busy.fetch_add(1, Relaxed);
        Ticket {
            load: self,
            is_busy: true,
            crowded: Duration::ZERO,
            _permit: permit,
        }
    }
}

pub(crate) struct Ticket<'a> {
    load: &'a Load,
    is_busy: bool,
    pub crowded: Duration,
    _permit: Option<SemaphorePermit<'a>>,
}

impl Ticket<'_> {
    /// Samples the process and its descendants until the future is dropped.
    pub async fn watch(&mut self, pid: u32) -> std::convert::Infallible {
        let since = Instant::now();
        loop {
            let sampled = Instant::now();
            sleep((since.elapsed() / 8).clamp(FASTEST_SAMPLING, SLOWEST_SAMPLING)).await;
            self.set_busy(CURRENT.is_busy(pid));
            if self.is_busy && self.load.busy.load(Relaxed) > self.load.cores {
                self.crowded += sampled.elapsed();
            }
        }
    }

    pub fn set_busy(&mut self, is_busy: bool) {
        match (std::mem::replace(&mut self.is_busy, is_busy), is_busy) {
            (false, true) => self.load.busy.fetch_add(1, Relaxed),
            (true, false) => self.load.busy.fetch_sub(1, Relaxed),
            _ => 0,
        };
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.set_busy(false);
    }
}
