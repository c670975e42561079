//! What differs between systems in how files are kept private and replaced.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

use tempfile::TempPath;

use crate::Refusal;

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::Unix as Current;
#[cfg(windows)]
pub(crate) use windows::Windows as Current;

/// Makes two files or folders change places at one instant, which not every file system can do.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    Current::exchange(one, other)
}

pub(crate) trait Files {
    /// With any folders above it that are missing.
    fn create_private_folder(folder: &Path) -> io::Result<()>;

    /// A file in such a folder, for writing. It is made if it is missing, and keeps its content.
    fn open_private(path: &Path) -> io::Result<File>;

    fn count_links(path: &Path, metadata: &Metadata) -> io::Result<u64>;

    /// Gives a draft the owner and the permissions of the file that it will replace.
    fn copy_permissions(original: &Path, metadata: &Metadata, draft: &Path) -> io::Result<()>;

    /// At any instant `to` is the old file or the new one.
    fn rename(from: &Path, to: &Path) -> Result<(), Refusal>;

    fn exchange(_one: &Path, _other: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Puts a draft that holds `new` in the place of a file that has just been seen to hold `old`.
    fn swap_in(draft: TempPath, path: &Path, _old: &str, _new: &str) -> Result<(), Refusal> {
        Self::rename(&draft, path)
    }
}
