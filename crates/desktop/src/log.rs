//! The log of tool calls. A thread of its own saves it, so that no call waits for the disk.

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use mcptend_model::{Activity, CallOutcome, LoggedCall};
use mcptend_store::Store;

use crate::locks::lock;

const CALLS_KEPT: usize = 1000;

pub struct Log {
    activity: Arc<Mutex<Activity>>,
    /// Wakes the thread that saves.
    changed: SyncSender<()>,
}

impl Log {
    /// With a damaged file, the log is kept in memory alone.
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
        let call = LoggedCall {
            time: unix_time(),
            agent: agent.into(),
            tool: tool.into(),
            app,
            outcome,
        };
        let mut activity = lock(&self.activity);
        activity.calls.push_back(call);
        while activity.calls.len() > CALLS_KEPT {
            activity.calls.pop_front();
        }
        // If the channel is full, a save is already due, and it will include this call.
        let _ = self.changed.try_send(());
    }

    /// The oldest first.
    pub fn calls(&self) -> Vec<LoggedCall> {
        lock(&self.activity).calls.iter().cloned().collect()
    }
}

fn unix_time() -> i64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |time| time.as_secs() as i64)
}
