//! The record of calls. A thread of its own saves it, so that no call waits for the disk.

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use mcptend_store::{Activity, CallOutcome, LoggedCall, Store};

use crate::lock;

const CALLS_KEPT: usize = 1000;

pub struct Log {
    activity: Arc<Mutex<Activity>>,
    changed: SyncSender<()>,
}

impl Log {
    /// With a damaged file, the record is kept in memory alone.
    pub fn open(store: Store) -> Self {
        let activity = Arc::new(Mutex::new(store.load().unwrap_or_default()));
        let (changed, changes) = mpsc::sync_channel(1);
        let shared = Arc::clone(&activity);
        std::thread::spawn(move || {
            for () in changes {
                let _ = store.update(|stored: &mut Activity| stored.clone_from(&lock(&shared)));
            }
        });
        Self { activity, changed }
    }

    pub fn record(&self, agent: &str, tool: &str, app: Option<String>, outcome: CallOutcome) {
        let time = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .map_or(0, |time| time.as_secs() as i64);
        let calls = &mut lock(&self.activity).calls;
        calls.push_back(LoggedCall {
            time,
            agent: agent.into(),
            tool: tool.into(),
            app,
            outcome,
        });
        calls.drain(..calls.len().saturating_sub(CALLS_KEPT));
        let _ = self.changed.try_send(());
    }

    /// The oldest first.
    pub fn calls(&self) -> Vec<LoggedCall> {
        lock(&self.activity).calls.iter().cloned().collect()
    }
}
