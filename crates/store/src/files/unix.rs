//! Private files and safe replacement on Linux and macOS.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, chown, lchown};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempPath;

use super::{Files, Refusal, create_folders};

pub(crate) struct Unix;

impl Files for Unix {
    fn give_to_folders_owner(made: &Path) -> io::Result<()> {
        if !rustix::process::geteuid().is_root() {
            return Ok(());
        }
        let folder = fs::metadata(made.parent().unwrap_or(made))?;
        let own = fs::symlink_metadata(made)?;
        let is_roots_in_users_folder = own.uid() == 0 && folder.uid() != 0;
        // A second link may be another name of one of root's own files.
        let has_one_name = own.is_dir() || own.nlink() == 1;
        if is_roots_in_users_folder && has_one_name {
            // Some file systems have no owners to change.
            let _ = lchown(made, Some(folder.uid()), Some(folder.gid()));
        }
        Ok(())
    }

    fn create_private_folder(folder: &Path) -> io::Result<()> {
        create_folders(folder, |folder| {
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
        // The draft's path now leads to what the file held.
        let mut waiting = fs::read(&draft)?;
        if waiting == old.as_bytes() {
            return Ok(());
        }
        // Whatever else lands while we put theirs back is newer still, and goes back in turn.
        let mut last_put = new.as_bytes().to_vec();
        loop {
            Self::exchange(&draft, path)?;
            let displaced = fs::read(&draft)?;
            if displaced == last_put {
                return Err(Refusal::Changed);
            }
            last_put = waiting;
            waiting = displaced;
        }
    }
}
