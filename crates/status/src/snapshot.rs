//! The status as a reader finds it, with how far it can be believed.

use std::fs::{File, TryLockError};

use jiff::ZonedDateTime;
use mcptend_model::time::ago;
use mcptend_model::{Clean, Status};
use mcptend_store::{Error, Store, VERSION};
use serde::Serialize;
use serde_json::{Value as Json, json};

/// The monitor holds a lock on this file while it runs. Unlike a process id, a lock cannot outlive its owner.
pub const LOCK_FILE: &str = "monitor.lock";

/// Results are stale after this many intervals, but no sooner than after [`SHORTEST_FRESH_SECONDS`].
const FRESH_INTERVALS: u64 = 3;
const SHORTEST_FRESH_SECONDS: u64 = 600;
/// For a monitor that checks only on request.
const MANUAL_FRESH_SECONDS: u64 = 3600;

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub status: Status,
    pub is_monitored: bool,
    pub now: ZonedDateTime,
}

/// Why results should not be taken at face value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Caveat {
    NoResults,
    NotRunning,
    NotCheckedYet,
    Stale,
}

pub fn is_monitored(store: &Store) -> bool {
    File::open(store.path(LOCK_FILE))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

impl Snapshot {
    pub fn load(store: &Store) -> Result<Self, Error> {
        let is_monitored = is_monitored(store);
        let mut status: Status = store.load()?;
        // A monitor that was killed leaves its checks marked as under way.
        if !is_monitored {
            status.end_checking();
        }
        Ok(Self {
            is_monitored,
            ..Self::of(status)
        })
    }

    /// As its own monitor sees it.
    pub fn of(status: Status) -> Self {
        Self {
            status,
            is_monitored: true,
            now: ZonedDateTime::now(),
        }
    }

    /// For a reader that must show something even if the file is of no use.
    pub fn load_or_explain(store: &Store) -> Self {
        Self::load(store).unwrap_or_else(|error| {
            let status = Status {
                notices: vec![Clean::plain(&error.to_string())],
                ..Status::default()
            };
            Self {
                is_monitored: is_monitored(store),
                ..Self::of(status)
            }
        })
    }

    pub fn is_stale(&self) -> bool {
        let Some(checked) = self.status.checked else {
            return true;
        };
        let fresh_seconds = match self.status.interval_seconds {
            0 => MANUAL_FRESH_SECONDS,
            interval => interval
                .saturating_mul(FRESH_INTERVALS)
                .max(SHORTEST_FRESH_SECONDS),
        };
        // A time far in the future, after the clock was set back, is no more to be believed than an old one.
        let age = self.now.timestamp().duration_since(checked);
        age.as_secs().unsigned_abs() > fresh_seconds
    }

    pub fn caveat(&self) -> Option<Caveat> {
        match (self.is_monitored, self.status.checked) {
            (false, None) if self.status.servers.is_empty() => Some(Caveat::NoResults),
            (false, _) => Some(Caveat::NotRunning),
            (true, None) => Some(Caveat::NotCheckedYet),
            (true, Some(_)) => self.is_stale().then_some(Caveat::Stale),
        }
    }

    /// As in "checked 2 min ago".
    pub fn age(&self) -> String {
        match self.status.checked {
            Some(checked) => format!("checked {}", ago(checked, &self.now)),
            None => "not checked yet".into(),
        }
    }

    /// What a reader must know before the results, as whole sentences.
    pub fn warnings(&self) -> Vec<String> {
        let notices = self.status.notices.iter();
        let mut warnings: Vec<String> = notices.map(|notice| format!("{notice}.")).collect();
        if let Some(caveat) = self.caveat() {
            warnings.push(self.explain(caveat));
        }
        warnings
    }

    fn explain(&self, caveat: Caveat) -> String {
        let age = self.age();
        let waits_for_request = self.status.interval_seconds == 0 && !self.status.is_checking();
        match caveat {
            Caveat::NoResults => {
                "The monitor is not running and has not checked yet. `mcptend watch` starts it."
                    .into()
            }
            Caveat::NotRunning => {
                let quality = if self.is_stale() {
                    "are stale"
                } else {
                    "may be out of date"
                };
                format!(
                    "The monitor is not running, so these results {quality} ({age}). `mcptend watch` starts it."
                )
            }
            Caveat::NotCheckedYet if waits_for_request => {
                "The monitor has not checked yet. `mcptend status --refresh` asks it to.".into()
            }
            Caveat::NotCheckedYet => "The monitor has not checked every server yet.".into(),
            Caveat::Stale => {
                format!("These results are stale ({age}). `mcptend status --refresh` checks again.")
            }
        }
    }

    /// The file's fields, after those that only a reader can know.
    pub fn to_json(&self) -> Json {
        let mut json = json!({
            "version": VERSION,
            "running": self.is_monitored,
            "stale": self.is_stale(),
            "caveat": self.caveat(),
            "warnings": self.warnings(),
            "counts": self.status.counts(),
        });
        if let (Json::Object(ours), Json::Object(stored)) = (&mut json, json!(self.status)) {
            ours.extend(stored);
        }
        json
    }
}

impl Caveat {
    pub fn label(self) -> &'static str {
        match self {
            Self::NoResults => "no results",
            Self::NotRunning => "not running",
            Self::NotCheckedYet => "not checked yet",
            Self::Stale => "stale",
        }
    }
}
