//! The one door through which a user's file is written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it has changed since it was read")]
    Changed,
    #[error("it is read-only")]
    ReadOnly,
    #[error("it has other hard links, which a safe write would break")]
    HardLinked,
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// Puts `new` in the place of a file that holds `old`, where `None` is no file. Whatever happens, the path leads to
/// the old content or the new, whole. A symbolic link, the mode and the owner stay.
pub fn replace_file(path: &Path, old: Option<&str>, new: Option<&str>) -> Result<(), Refusal> {
    let Some(old) = old else {
        let Some(new) = new else { return Ok(()) };
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let created = draft(path, new)?.persist_noclobber(path);
        return created.map(drop).map_err(|error| if path.exists() { Refusal::Changed } else { error.error.into() });
    };
    let path = &path.canonicalize()?;
    let original = fs::metadata(path)?;
    if original.permissions().readonly() {
        return Err(Refusal::ReadOnly);
    }
    let draft = draft(path, new.unwrap_or_default())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        if original.nlink() > 1 {
            return Err(Refusal::HardLinked);
        }
        fchown(draft.as_file(), Some(original.uid()), Some(original.gid()))?;
    }
    draft.as_file().set_permissions(original.permissions())?;
    if fs::read(path)? != old.as_bytes() {
        return Err(Refusal::Changed);
    }
    match new {
        Some(new) => swap_in(draft, path, old, new),
        None => Ok(fs::remove_file(path)?),
    }
}

fn draft(beside: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut draft = tempfile::Builder::new().prefix(".mcptend-").tempfile_in(beside.parent().unwrap_or(beside))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// A rename would destroy a write that lands just after the last check. An exchange hands us what was there at that
/// instant, so it can be put back.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn swap_in(draft: NamedTempFile, path: &Path, old: &str, new: &str) -> Result<(), Refusal> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let exchange = || renameat_with(CWD, draft.path(), CWD, path, RenameFlags::EXCHANGE).map_err(io::Error::from);
    if exchange().is_err() {
        return rename_in(draft, path);
    }
    let mut theirs = fs::read(draft.path())?;
    if theirs == old.as_bytes() {
        return Ok(());
    }
    // Whatever else lands while we put theirs back is newer still, and goes back in turn.
    let mut ours = new.as_bytes().to_vec();
    loop {
        exchange()?;
        let displaced = fs::read(draft.path())?;
        if displaced == ours {
            return Err(Refusal::Changed);
        }
        (ours, theirs) = (theirs, displaced);
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn swap_in(draft: NamedTempFile, path: &Path, _: &str, _: &str) -> Result<(), Refusal> {
    rename_in(draft, path)
}

fn rename_in(draft: NamedTempFile, path: &Path) -> Result<(), Refusal> {
    Ok(draft.persist(path).map(drop).map_err(|error| error.error)?)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_and_a_mode_survive() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        replace_file(&file, None, Some("old")).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        replace_file(&link, Some("old"), Some("new")).unwrap();
        assert!(link.is_symlink() && fs::read_to_string(&file).unwrap() == "new");
        assert_eq!(
            (file.metadata().unwrap().permissions().mode() & 0o777, folder.path().read_dir().unwrap().count()),
            (0o640, 2)
        );

        assert!(matches!(replace_file(&link, Some("old"), Some("newer")), Err(Refusal::Changed)));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o440)).unwrap();
        assert!(matches!(replace_file(&link, Some("new"), Some("newer")), Err(Refusal::ReadOnly)));
    }

    #[test]
    fn a_write_that_lands_after_the_last_check_is_put_back() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "theirs").unwrap();
        assert!(matches!(swap_in(draft(&file, "ours").unwrap(), &file, "old", "ours"), Err(Refusal::Changed)));
        assert_eq!(fs::read_to_string(&file).unwrap(), "theirs");
    }
}
