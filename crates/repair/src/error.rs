//! Why a repair fails.

use std::path::PathBuf;

use mcptend_redact::Clean;

/// Why a command could not make its changes.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Checkup(#[from] mcptend_checkup::Error),
    #[error(transparent)]
    Store(#[from] mcptend_store::Error),
    #[error(transparent)]
    Keychain(#[from] mcptend_keychain::Error),
    #[error(transparent)]
    Recipe(#[from] mcptend_recipe::Error),
    /// A file that was left as it was, and the reason.
    #[error("{} was not changed: {}", Clean::plain(&.0.to_string_lossy()), .1)]
    NotWritten(PathBuf, String),
    /// Why what was asked for cannot be done.
    #[error("{}", Clean::plain(.0))]
    Impossible(String),
}
