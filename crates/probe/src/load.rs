//! Keeps probes from slowing one another down.
//!
//! A fixed pool would make twenty servers that only wait take turns, and no pool would make sixty
//! that compute look slow. So a probe counts against the limit only while its processes want the
//! processor.

use std::convert::Infallible;
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use mcptend_process::{ProcessTree, most_open_files};
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::sleep;

/// The most servers that run at once, busy or not.
const MOST_RUNNING: usize = 48;
/// Three pipes and a handle, and more for the moment of starting.
const FILES_PER_PROBE: usize = 6;
/// What the runtime, the store and a look at the process table need.
const FILES_KEPT_FREE: usize = 28;
/// Servers that never stop computing must not hold up the rest for ever.
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(2);
const SHORTEST_SAMPLE_INTERVAL: Duration = Duration::from_millis(4);
const LONGEST_SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

/// Waits until there are file descriptors for one more probe. A probe that finds none left would
/// blame its server.
pub(crate) async fn reserve_files() -> Option<SemaphorePermit<'static>> {
    static PROBES: LazyLock<Semaphore> = LazyLock::new(|| {
        let spare = most_open_files().saturating_sub(FILES_KEPT_FREE);
        Semaphore::new((spare / FILES_PER_PROBE).max(1))
    });
    PROBES.acquire().await.ok()
}

/// A limit on the servers that are busy at once, shared by the probes that run side by side.
pub struct Load {
    cores: usize,
    /// No further server starts while this many are busy.
    most_busy: usize,
    busy: AtomicUsize,
    running: Semaphore,
    /// Held by the probe that is next to start, so that probes start in the order of their arrival.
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

    fn new(most_busy_for_cores: fn(usize) -> usize) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            cores,
            most_busy: most_busy_for_cores(cores),
            busy: AtomicUsize::new(0),
            running: Semaphore::new(MOST_RUNNING),
            queue: Mutex::new(()),
        }
    }

    /// Waits until one more server may start. It counts as busy from then on.
    pub(crate) async fn admit(&self) -> Ticket<'_> {
        let permit = self.running.acquire().await.ok();
        let _first_in_line = self.queue.lock().await;
        let since = Instant::now();
        while self.busy.load(Relaxed) >= self.most_busy && since.elapsed() < ADMISSION_TIMEOUT {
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

    fn exceeds_cores(&self) -> bool {
        self.busy.load(Relaxed) > self.cores
    }
}

/// One running server's share of a [`Load`].
pub(crate) struct Ticket<'a> {
    load: &'a Load,
    is_busy: bool,
    /// How long the server was busy while there were more busy servers than cores.
    pub crowded: Duration,
    _permit: Option<SemaphorePermit<'a>>,
}

impl Ticket<'_> {
    /// Samples whether the server is busy, until the future is dropped. The longer the server has
    /// run, the less often it is sampled.
    pub async fn watch(&mut self, server: ProcessTree) -> Infallible {
        let since = Instant::now();
        loop {
            let last_sample = Instant::now();
            let interval = since.elapsed() / 8;
            sleep(interval.clamp(SHORTEST_SAMPLE_INTERVAL, LONGEST_SAMPLE_INTERVAL)).await;
            self.set_busy(server.is_busy());
            if self.is_busy && self.load.exceeds_cores() {
                self.crowded += last_sample.elapsed();
            }
        }
    }

    pub fn set_busy(&mut self, is_busy: bool) {
        if is_busy == self.is_busy {
            return;
        }
        self.is_busy = is_busy;
        if is_busy {
            self.load.busy.fetch_add(1, Relaxed);
        } else {
            self.load.busy.fetch_sub(1, Relaxed);
        }
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.set_busy(false);
    }
}
