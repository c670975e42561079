//! The loop: wait for a reason to act, read, start what is due, and publish what has changed.

use std::fs::File;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use mcptend_checkup::{Checkup, Request};
use mcptend_probe::alarm;
use mcptend_redact::Clean;
use mcptend_status::{Snapshot, Status, is_monitored, prose};
use mcptend_store::{AcceptedTools, Marks, Stored, Trust};
use mcptend_usage::{Row, configured};
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{Instant, sleep_until};

use crate::claim::{load_or_renew, lock};
use crate::jobs::Jobs;
use crate::plan::{Occasion, plan};
use crate::publish::Publisher;
use crate::record::Checks;
use crate::requests::Requests;
use crate::surveyor::Surveyor;
use crate::watcher::Watcher;
use crate::{Error, Interval, Settings};

/// A save is often several writes, and the file is no use between them.
const SETTLING: Duration = Duration::from_millis(250);
const PUBLISHING_DELAY: Duration = Duration::from_millis(50);
const LONGEST_PUBLISHING_DELAY: Duration = Duration::from_secs(10);
/// A status covers every server, so with many of them it is written less often while they are being checked.
const PAUSE_PER_PUBLISHING_TIME: u32 = 20;
const COUNTING_INTERVAL: Duration = Duration::from_mins(10);

#[derive(Clone, Copy)]
pub struct Options {
    /// Replaces the one in the settings.
    pub interval: Option<Interval>,
    pub cap: Duration,
    /// Stop after one round.
    pub once: bool,
}

pub struct Monitor {
    lock: File,
    options: Options,
    own: Request,
    settings: Settings,
    surveyor: Surveyor,
    watcher: Watcher,
    /// Our own files are replaced in one step, so there is nothing to wait for when they change.
    store_watcher: Watcher,
    checks: Checks,
    jobs: Jobs,
    counting: JoinSet<Result<Vec<Row>, mcptend_store::Error>>,
    usage: Vec<Row>,
    /// The configs as last read. They can be large, so they are dropped while nothing happens.
    checkup: Option<Checkup>,
    /// The last that was written.
    status: Status,
    notices_of_round: Vec<String>,
    notices_of_reading: Vec<String>,
    times: Times,
    is_in_round: bool,
    last_request: u64,
}

#[derive(Default)]
struct Times {
    last_round: Option<(Instant, SystemTime)>,
    last_count: Option<Instant>,
    reading: Option<Instant>,
    publishing: Option<Instant>,
    /// How long the last one took.
    publishing_time: Duration,
}

impl Monitor {
    /// Becomes the user's one monitor.
    pub async fn claim(own: Request, options: Options) -> Result<Self, Error> {
        let (lock, mut notices) = (lock(&own.store).await?, Vec::new());
        Settings::offer_template(&own.host);
        mcptend_probe::allow_many_files();
        Ok(Self {
            lock,
            options,
            settings: Settings::load(&own.host)?,
            surveyor: Surveyor::new(own.clone()),
            watcher: Watcher::default(),
            store_watcher: Watcher::default(),
            checks: load_or_renew(&own.store, &mut notices)?,
            status: load_or_renew(&own.store, &mut notices)?,
            last_request: load_or_renew::<Requests>(&own.store, &mut notices)?.last,
            jobs: Jobs::new(options.cap),
            counting: JoinSet::new(),
            usage: Vec::new(),
            checkup: None,
            notices_of_round: notices,
            notices_of_reading: Vec::new(),
            times: Times::default(),
            is_in_round: false,
            own,
        })
    }

    /// Calls `on_change` with each status that differs from the last. It returns only under
    /// [`Options::once`]. Dropping it ends every process that it started.
    pub async fn run(mut self, mut on_change: impl FnMut(&Status)) -> Status {
        let running = async {
            self.read(Occasion {
                refresh: self.options.once || self.interval().is_some(),
                ..Occasion::default()
            })
            .await;
            loop {
                if self
                    .times
                    .publishing
                    .take_if(|at| *at <= Instant::now())
                    .is_some()
                {
                    let started = Instant::now();
                    self.publish(&mut on_change);
                    self.times.publishing_time = started.elapsed();
                    if self.options.once && self.checkup.is_none() {
                        return;
                    }
                }
                self.step().await;
            }
        };
        LocalSet::new().run_until(running).await;
        self.status
    }

    fn interval(&self) -> Option<Duration> {
        self.options
            .interval
            .unwrap_or(self.settings.interval)
            .duration()
    }

    async fn step(&mut self) {
        let interval = self.interval().filter(|_| !self.options.once);
        let round = async {
            let (interval, Some((steady, wall))) = (interval?, self.times.last_round) else {
                return Some(());
            };
            // One clock stands still during sleep, and the other can be set back.
            tokio::select! { () = sleep_until(steady + interval) => {}, () = alarm(wall + interval) => {} }
            Some(())
        };
        let retry = self.jobs.next_retry(interval.is_some());
        tokio::select! {
            () = self.watcher.changes.notified(), if !self.options.once => {
                self.times.reading.get_or_insert(Instant::now() + SETTLING);
            }
            () = self.store_watcher.changes.notified(), if !self.options.once => {
                self.times.reading.get_or_insert(Instant::now());
            }
            Some(()) = at(self.times.reading) => self.read(Occasion::default()).await,
            Some(()) = round => {
                self.notices_of_round.clear();
                self.read(Occasion { round: interval, ..Occasion::default() }).await;
            }
            Some(()) = at(retry) => {
                self.jobs.want_due_retries(interval.is_some());
                self.read(Occasion::default()).await;
            }
            Some(()) = at(self.times.publishing) => {}
            () = self.jobs.finish_one(&mut self.checks) => self.go_on(),
            Some(Ok(counted)) = self.counting.join_next() => {
                self.usage = counted.map_err(|error| self.notices_of_round.push(error.to_string())).unwrap_or_default();
                self.go_on();
            }
        }
    }

    async fn read(&mut self, mut occasion: Occasion) {
        let (store, mut notices) = (self.own.store.clone(), Vec::new());
        self.times.reading = None;
        // The new reading must know the tools that have been seen.
        self.jobs.news.save(&store);
        // Someone has deleted our folder, and the lock with it.
        if !is_monitored(&store)
            && let Ok(lock) = lock(&store).await
        {
            (self.lock, self.status.pid) = (lock, 0);
        }
        match Settings::load(&self.own.host) {
            Ok(settings) => self.settings = settings,
            Err(error) => notices.push(format!("The earlier settings stay in use. {error}")),
        }
        match Requests::take(&store) {
            Ok(requests) => {
                (occasion.refresh, occasion.servers) =
                    (occasion.refresh || requests.all, requests.servers);
                self.last_request = requests.last;
            }
            Err(error) => notices.push(error.to_string()),
        }
        if occasion.is_for_all() {
            (self.times.last_round, self.is_in_round) =
                (Some((Instant::now(), SystemTime::now())), true);
        }
        let own_files = [
            Marks::FILE,
            Trust::FILE,
            AcceptedTools::FILE,
            Requests::FILE,
        ]
        .map(|file| store.path(file));
        let mut followed = [Settings::path(&self.own.host)].into();
        // The old reading goes first, so that two are never held at once.
        self.checkup = None;
        match self.surveyor.read(&occasion, &self.settings).await {
            Ok(checkup) => {
                plan(
                    &checkup,
                    &occasion,
                    self.interval().is_some(),
                    &mut self.checks,
                    &mut self.jobs,
                );
                followed = &followed | &checkup.disk.consulted();
                self.count_calls(&checkup, occasion.is_for_all());
                self.checkup = Some(checkup);
            }
            Err(error) => {
                // Without the marks, a paused server might be started.
                self.jobs.keep_only(|_| false);
                self.is_in_round = false;
                notices.push(format!("No server is checked, because {error}"));
            }
        }
        if let Err(error) = self
            .store_watcher
            .follow(own_files.into(), &self.own.host.home)
            .and(self.watcher.follow(followed, &self.own.host.home))
        {
            notices.push(format!(
                "A changed config is noticed only at the next round, because {error}"
            ));
        }
        if self.surveyor.is_shell_late {
            notices.push(
                "The login shell did not end in time, so servers may lack some of your variables"
                    .into(),
            );
        }
        self.notices_of_reading = notices;
        self.go_on();
    }

    fn count_calls(&mut self, checkup: &Checkup, is_round: bool) {
        let is_due = self
            .times
            .last_count
            .is_none_or(|last| is_round && last.elapsed() >= COUNTING_INTERVAL);
        if !self.settings.usage {
            (self.usage, self.times.last_count) = (Vec::new(), None);
        } else if is_due && self.counting.is_empty() {
            let (Request { host, store, .. }, names) = (
                checkup.request.clone(),
                configured(checkup.cases.iter().map(|case| &case.entry)),
            );
            self.times.last_count = Some(Instant::now());
            self.counting.spawn_blocking(move || {
                Ok(mcptend_usage::table(
                    &mcptend_usage::count(&host, &store)?.0,
                    &names,
                    &Default::default(),
                ))
            });
        }
    }

    fn go_on(&mut self) {
        if let Some(checkup) = self
            .checkup
            .as_ref()
            .filter(|_| !self.jobs.wanted.is_empty())
        {
            self.jobs.start(checkup, &self.checks);
        }
        let pause = match self.jobs.is_idle() {
            true => PUBLISHING_DELAY,
            false => (self.times.publishing_time * PAUSE_PER_PUBLISHING_TIME)
                .clamp(PUBLISHING_DELAY, LONGEST_PUBLISHING_DELAY),
        };
        let due = Instant::now() + pause;
        self.times.publishing = Some(
            self.times
                .publishing
                .map_or(due, |earlier| earlier.min(due)),
        );
    }

    fn publish(&mut self, on_change: &mut impl FnMut(&Status)) {
        self.jobs.news.save(&self.own.store);
        let is_idle = self.jobs.is_idle();
        if is_idle && std::mem::take(&mut self.is_in_round) {
            self.checks.checked = Some(Timestamp::now());
        }
        let checking = self.jobs.checking();
        let mut publisher = Publisher {
            records: &mut self.checks.records,
            checking: &checking,
            usage: &self.usage,
        };
        let checkup = if is_idle && self.counting.is_empty() {
            self.checkup.take()
        } else {
            self.checkup.clone()
        };
        let mut status = checkup.map_or_else(
            || without_progress(&self.status),
            |checkup| publisher.status(checkup),
        );
        status.notices.extend(
            self.notices_of_round
                .iter()
                .chain(&self.notices_of_reading)
                .map(|notice| Clean::plain(notice)),
        );
        let status = Status {
            release: Clean::plain(env!("CARGO_PKG_VERSION")),
            pid: std::process::id(),
            interval_seconds: self.interval().map_or(0, |interval| interval.as_secs()),
            checked: self.checks.checked,
            answered: if is_idle {
                self.last_request
            } else {
                self.status.answered
            },
            ..status
        };
        if status != self.status {
            let mut shown = status.clone();
            // Whoever hosts the monitor still learns the results when the disk is full.
            shown.notices.extend(
                self.save(&status)
                    .err()
                    .map(|error| Clean::plain(&error.to_string())),
            );
            on_change(&shown);
            self.status = shown;
        }
        if self.checkup.is_none() {
            mcptend_probe::release_memory();
        }
    }

    fn save(&self, status: &Status) -> Result<(), mcptend_store::Error> {
        self.own
            .store
            .save_text("status.md", &prose::markdown(&Snapshot::of(status.clone())))?;
        self.own.store.save(&self.checks)?;
        self.own.store.save(status)
    }
}

/// `None` at once if there is no such time.
async fn at(time: Option<Instant>) -> Option<()> {
    sleep_until(time?).await;
    Some(())
}

fn without_progress(status: &Status) -> Status {
    let mut status = Status {
        notices: Vec::new(),
        ..status.clone()
    };
    status
        .servers
        .iter_mut()
        .flat_map(|server| &mut server.entries)
        .for_each(|entry| entry.checking = false);
    status
}
