//! Keeps the app to one for each user. A second start knocks, and the first opens its panel.

use std::path::PathBuf;

use mcptend_store::Store;
use mcptend_update::Start;

const APP_LOCK: &str = "app.lock";
/// A second start rewrites this file, which the first is watching.
const KNOCK: &str = "app.knock";

/// Returns whether this process is the app now.
pub(crate) fn claim(store: &Store, start: Start) -> anyhow::Result<bool> {
    let lock = store.empty_file(APP_LOCK)?;
    if start == Start::AsSuccessor {
        lock.lock()?;
    } else if lock.try_lock().is_err() {
        if start == Start::InFront {
            store.save_text(KNOCK, &jiff::Timestamp::now().to_string())?;
        }
        return Ok(false);
    }
    // The broker listens until the process ends, so a successor must wait as long.
    std::mem::forget(lock);
    Ok(true)
}

/// The first start's side of the knock.
pub(crate) struct Knocks {
    pub path: PathBuf,
    last: String,
}

impl Knocks {
    pub fn from_now_on(store: &Store) -> Self {
        let path = store.path(KNOCK);
        let last = std::fs::read_to_string(&path).unwrap_or_default();
        Self { path, last }
    }

    /// Whether the app was started again since the last call.
    pub fn has_new(&mut self) -> bool {
        let knock = std::fs::read_to_string(&self.path).unwrap_or_default();
        let is_new = knock != self.last;
        self.last = knock;
        is_new
    }
}
