//! The one door through which a user's file is written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use crate::files::{Current, Files, create_folders};

const DRAFT_PREFIX: &str = ".mcptend-";
const DRAFT_LETTERS: usize = 6;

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
        create_folders(path.parent().unwrap_or(path), |folder| {
            fs::create_dir(folder)
        })?;
        let created = draft(path, new, Current::give_to_folders_owner)?.persist_noclobber(path);
        return created.map_err(|error| {
            if path.exists() {
                Refusal::Changed
            } else {
                error.error.into()
            }
        });
    };
    let path = &path.canonicalize()?;
    let original = check_replaceable(path)?;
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

/// What can be known of a refusal beforehand. It returns the file's metadata.
pub fn check_replaceable(path: &Path) -> Result<fs::Metadata, Refusal> {
    let original = fs::metadata(path)?;
    if original.permissions().readonly() {
        return Err(Refusal::ReadOnly);
    }
    if Current::count_links(path, &original)? > 1 {
        return Err(Refusal::HardLinked);
    }
    Ok(original)
}

/// Removes every draft beside a file. The caller knows that none is in use.
pub(crate) fn clear_drafts(beside: &Path) {
    let file = beside.canonicalize().unwrap_or_else(|_| beside.into());
    let entries = fs::read_dir(file.parent().unwrap_or(&file));
    for entry in entries.into_iter().flatten().flatten() {
        let name = entry.file_name();
        let letters = name
            .to_str()
            .and_then(|name| name.strip_prefix(DRAFT_PREFIX));
        let is_draft = letters.is_some_and(|letters| {
            letters.len() == DRAFT_LETTERS && letters.chars().all(|c| c.is_ascii_alphanumeric())
        });
        if is_draft {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// `prepare` comes before the text, so that nobody can read it who could not read the original.
fn draft(
    beside: &Path,
    text: &str,
    prepare: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<TempPath> {
    let made = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .rand_bytes(DRAFT_LETTERS)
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
