//! The status as a reader finds it, with how far it can be believed.

use std::fs::{File, TryLockError};

use jiff::ZonedDateTime;
use mcptend_store::{Error, Store, VERSION};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::Status;
use crate::time::ago;

/// The monitor holds a lock on this file while it runs. Unlike a process id, a lock cannot outlive its owner.
pub const LOCK_FILE: &str = "monitor.lock";

const SHORTEST_SHELF_LIFE: u64 = 600;
const MANUAL_SHELF_LIFE: u64 = 3600;

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub status: Status,
    pub is_monitored: bool,
    pub now: ZonedDateTime,
}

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
        let mut snapshot = Self {
            is_monitored: is_monitored(store),
            ..Self::of(store.load()?)
        };
        let entries = snapshot
            .status
            .servers
            .iter_mut()
            .flat_map(|server| &mut server.entries);
        entries.for_each(|entry| entry.checking &= snapshot.is_monitored);
        Ok(snapshot)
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
            let notices = vec![mcptend_redact::Clean::plain(&error.to_string())];
            Self {
                is_monitored: is_monitored(store),
                ..Self::of(Status {
                    notices,
                    ..Status::default()
                })
            }
        })
    }

    pub fn is_stale(&self) -> bool {
        let shelf_life = match self.status.interval_seconds {
            0 => MANUAL_SHELF_LIFE,
            interval => interval.saturating_mul(3).max(SHORTEST_SHELF_LIFE),
        };
        let age = |checked| {
            self.now
                .timestamp()
                .duration_since(checked)
                .as_secs()
                .unsigned_abs()
        };
        self.status
            .checked
            .is_none_or(|checked| age(checked) > shelf_life)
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
        self.status
            .checked
            .map_or("not checked yet".into(), |checked| {
                format!("checked {}", ago(checked, &self.now))
            })
    }

    /// What a reader must know before the results, as whole sentences.
    pub fn warnings(&self) -> Vec<String> {
        let age = self.age();
        let caveat = self.caveat().map(|caveat| match caveat {
            Caveat::NoResults => {
                "The monitor is not running and has not checked yet. `mcptend watch` starts it.".into()
            }
            Caveat::NotRunning => {
                let quality = if self.is_stale() { "are stale" } else { "may be out of date" };
                format!("The monitor is not running, so these results {quality} ({age}). `mcptend watch` starts it.")
            }
            Caveat::NotCheckedYet if self.status.interval_seconds == 0 && !self.status.is_checking() => {
                "The monitor has not checked yet. `mcptend status --refresh` asks it to.".into()
            }
            Caveat::NotCheckedYet => "The monitor has not checked every server yet.".into(),
            Caveat::Stale => format!("These results are stale ({age}). `mcptend status --refresh` checks again."),
        });
        self.status
            .notices
            .iter()
            .map(|notice| format!("{notice}."))
            .chain(caveat)
            .collect()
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
