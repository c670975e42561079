//! Why a monitor cannot start.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] mcptend_store::Error),
    #[error(
        "a monitor is already running for this user, as process {0}; `mcptend status` shows its results"
    )]
    AlreadyRunning(u32),
    #[error("{0}: {1}")]
    Settings(PathBuf, String),
}
