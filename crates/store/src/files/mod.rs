//! What differs between systems in how files are kept private and replaced.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

use tempfile::TempPath;

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::Unix as Current;
#[cfg(windows)]
pub(crate) use windows::Windows as Current;

/// Why a user's file was left as it was.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it has changed since it was read")]
    Changed,
    #[error("it is read-only")]
    ReadOnly,
    #[error("it has other hard links, which a safe write would break")]
    HardLinked,
    #[error(
        "another program keeps it open, or its folder is closed to you; close that program and try again"
    )]
    InUse,
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// Makes two files or folders change places at one instant, which not every file system can do.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    Current::exchange(one, other)
}

/// Makes a folder and those above it that are missing, each with `create`.
pub(crate) fn create_folders(folder: &Path, create: fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.is_dir();
    let missing: Vec<&Path> = folder.ancestors().take_while(is_missing).collect();
    for folder in missing.into_iter().rev() {
        match create(folder) {
            Ok(()) => Current::give_to_folders_owner(folder)?,
            // Another command has just made it.
            Err(_) if folder.is_dir() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// The file operations that each system does in its own way.
pub(crate) trait Files {
    /// Under `sudo`, what is made in the user's home must be the user's, or their next run could not open it.
    fn give_to_folders_owner(_made: &Path) -> io::Result<()> {
        Ok(())
    }

    /// Makes a folder that only the user can open, with any folders above it that are missing.
    fn create_private_folder(folder: &Path) -> io::Result<()>;

    /// Opens a file in such a folder for writing. It is made if it is missing, and keeps its content.
    fn open_private(path: &Path) -> io::Result<File>;

    /// How many hard links a file has.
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
