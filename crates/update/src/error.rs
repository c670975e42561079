//! Why an update did not happen.

use std::io;
use std::path::PathBuf;

use semver::Version;

use crate::manager::Manager;

/// After any of these but [`Error::Torn`], the installed programs are as they were.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "this build has no update feed, so it connects nowhere; update it the way that you installed it"
    )]
    NoFeed,
    #[error("this build cannot update, since it was given no usable {0}")]
    BadBuild(&'static str),
    /// A package manager installed this copy.
    #[error("{0}")]
    Managed(Manager),
    #[error("{file} could not be fetched: {why}")]
    Fetch { file: String, why: String },
    #[error("the feed does not carry the signature of this build's key, so it is not trusted")]
    Unsigned,
    #[error("the feed cannot be used: {0}")]
    BadFeed(String),
    #[error("the feed offers {0}, which is older than this copy; it may be stale, or replayed")]
    Older(Version),
    #[error("the download is not the archive that the feed describes, so nothing was changed")]
    Tampered,
    #[error("the archive cannot be unpacked, so nothing was changed: {0}")]
    BadArchive(io::Error),
    #[error("the new release does not run on this machine, so nothing was changed: {0}")]
    DoesNotRun(String),
    #[error("another update is under way")]
    Busy,
    #[error("{0} cannot be written, so nothing was changed: {1}")]
    Write(PathBuf, io::Error),
    #[error(
        "the update failed halfway and could not be taken back; the earlier programs are in {0}: {1}"
    )]
    Torn(PathBuf, io::Error),
    #[error(transparent)]
    Store(#[from] mcptend_store::Error),
}
