use std::fs::{self, DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, chown, lchown};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempPath;

use super::Files;
use crate::Refusal;

pub(crate) struct Unix;

impl Files for Unix {
    fn give_to_folders_owner(made: &Path) -> io::Result<()> {
        if !rustix::process::geteuid().is_root() {
            return Ok(());
        }
        let folder = fs::metadata(made.parent().unwrap_or(made))?;
        let own = fs::symlink_metadata(made)?;
        // A second link may be another name of one of root's own files.
        if folder.uid() != 0 && own.uid() == 0 && (own.is_dir() || own.nlink() == 1) {
            // Some file systems have no owners to change.
            let _ = lchown(made, Some(folder.uid()), Some(folder.gid()));
        }
        Ok(())
    }

    fn create_private_folder(folder: &Path) -> io::Result<()> {
        super::create_folders(folder, |folder| {
            DirBuilder::new().mode(0o700).create(folder)
        })
    }

    fn open_private(path: &Path) -> io::Result<File> {
        let file = File::options()
            .mode(0o600)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        Self::give_to_folders_owner(path)?;
        Ok(file)
    }

    fn count_links(_: &Path, metadata: &Metadata) -> io::Result<u64> {
        Ok(metadata.nlink())
    }

    fn copy_permissions(_: &Path, metadata: &Metadata, draft: &Path) -> io::Result<()> {
        chown(draft, Some(metadata.uid()), Some(metadata.gid()))?;
        fs::set_permissions(draft, metadata.permissions())
    }

    fn rename(from: &Path, to: &Path) -> Result<(), Refusal> {
        Ok(fs::rename(from, to)?)
    }

    fn exchange(one: &Path, other: &Path) -> io::Result<()> {
        Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
    }

    /// A rename would destroy a write that lands just after the last check. An exchange hands us what was there at that
    /// instant, so it can be put back.
    fn swap_in(draft: TempPath, path: &Path, old: &str, new: &str) -> Result<(), Refusal> {
        if Self::exchange(&draft, path).is_err() {
            return Self::rename(&draft, path);
        }
        let mut theirs = fs::read(&draft)?;
        if theirs == old.as_bytes() {
            return Ok(());
        }
        // Whatever else lands while we put theirs back is newer still, and goes back in turn.
        let mut ours = new.as_bytes().to_vec();
        loop {
            Self::exchange(&draft, path)?;
            let displaced = fs::read(&draft)?;
            if displaced == ours {
                return Err(Refusal::Changed);
            }
            (ours, theirs) = (theirs, displaced);
        }
    }
}
