//! Takes over from an earlier monitor: its lock, and its files.

use std::fs::File;
use std::time::Duration;

use mcptend_model::Status;
use mcptend_status::LOCK_FILE;
use mcptend_store::{Store, Stored};
use tokio::time::sleep;

use crate::error::Error;

pub(crate) async fn lock(store: &Store) -> Result<File, Error> {
    let file = store.empty_file(LOCK_FILE)?;
    // A reader holds the lock for a moment, to see whether it is free.
    for _ in 0..25 {
        if file.try_lock().is_ok() {
            return Ok(file);
        }
        sleep(Duration::from_millis(20)).await;
    }
    Err(Error::AlreadyRunning(
        store.load::<Status>().unwrap_or_default().pid,
    ))
}

/// For a file that holds none of the user's decisions. One from a later release is still refused.
pub(crate) fn load_or_renew<T: Stored>(
    store: &Store,
    notices: &mut Vec<String>,
) -> Result<T, mcptend_store::Error> {
    match store.load() {
        Err(mcptend_store::Error::Damaged(path, _)) => {
            notices.push(format!(
                "{} was damaged and has been started afresh; your marks are untouched",
                path.display()
            ));
            let fresh = T::default();
            store.save(&fresh)?;
            Ok(fresh)
        }
        loaded => loaded,
    }
}
