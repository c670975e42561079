//! The one door through which a user's file is written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use crate::files::{Current, Files};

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

/// Puts `new` in the place of a file that holds `old`, where `None` is no file. Whatever happens, the path leads to
/// the old content or the new, whole. A symbolic link, the mode and the owner stay.
pub fn replace_file(path: &Path, old: Option<&str>, new: Option<&str>) -> Result<(), Refusal> {
    let Some(old) = old else {
        let Some(new) = new else { return Ok(()) };
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let created = draft(path, new, |_| Ok(()))?.persist_noclobber(path);
        return created.map_err(|error| {
            if path.exists() {
                Refusal::Changed
            } else {
                error.error.into()
            }
        });
    };
    let path = &path.canonicalize()?;
    let original = fs::metadata(path)?;
    if original.permissions().readonly() {
        return Err(Refusal::ReadOnly);
    }
    if Current::count_links(path, &original)? > 1 {
        return Err(Refusal::HardLinked);
    }
    let draft = draft(path, new.unwrap_or_default(), |draft| {
        Current::copy_permissions(path, &original, draft)
    })?;
    if fs::read(path)? != old.as_bytes() {
        return Err(Refusal::Changed);
    }
    match new {
        Some(new) => Current::swap_in(draft, path, old, new),
        None => Ok(fs::remove_file(path)?),
    }
}

/// `prepare` comes before the text, so that nobody can read it who could not read the original.
fn draft(
    beside: &Path,
    text: &str,
    prepare: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<TempPath> {
    let made = tempfile::Builder::new()
        .prefix(".mcptend-")
        .tempfile_in(beside.parent().unwrap_or(beside))?;
    // Keeping it clears the attribute that Windows gives to temporary files.
    let (mut file, path) = made.keep()?;
    let draft = TempPath::try_from_path(path)?;
    prepare(&draft)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    Ok(draft)
}

#[cfg(all(test, unix))]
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
            (
                file.metadata().unwrap().permissions().mode() & 0o777,
                folder.path().read_dir().unwrap().count()
            ),
            (0o640, 2)
        );

        assert!(matches!(
            replace_file(&link, Some("old"), Some("newer")),
            Err(Refusal::Changed)
        ));
        fs::set_permissions(&file, fs::Permissions::from_mode(0o440)).unwrap();
        assert!(matches!(
            replace_file(&link, Some("new"), Some("newer")),
            Err(Refusal::ReadOnly)
        ));
    }

    #[test]
    fn a_write_that_lands_after_the_last_check_is_put_back() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "theirs").unwrap();
        assert!(matches!(
            Current::swap_in(
                draft(&file, "ours", |_| Ok(())).unwrap(),
                &file,
                "old",
                "ours"
            ),
            Err(Refusal::Changed)
        ));
        assert_eq!(fs::read_to_string(&file).unwrap(), "theirs");
    }
}
