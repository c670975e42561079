//! The only code that writes a user's file. The new text goes to a draft beside the file, which then takes its place.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

pub use crate::files::Refusal;
use crate::files::{Current, Files, create_folders};

/// A draft's name is this prefix and so many random letters or digits.
const DRAFT_PREFIX: &str = ".mcptend-";
const DRAFT_LETTERS: usize = 6;

/// Puts `new` in the place of a file that holds `old`, where `None` is no file. Whatever happens, the path leads to
/// the old content or the new, whole. A symbolic link, the mode and the owner stay.
pub fn replace_file(path: &Path, old: Option<&str>, new: Option<&str>) -> Result<(), Refusal> {
    match (old, new) {
        (Some(old), new) => replace_existing(path, old, new),
        (None, Some(new)) => create(path, new),
        (None, None) => Ok(()),
    }
}

/// Makes a file, and refuses if another program has made it first.
fn create(path: &Path, text: &str) -> Result<(), Refusal> {
    let folder = path.parent().unwrap_or(path);
    create_folders(folder, |folder| fs::create_dir(folder))?;
    let draft = draft(path, text, Current::give_to_folders_owner)?;
    match draft.persist_noclobber(path) {
        Ok(()) => Ok(()),
        Err(_) if path.exists() => Err(Refusal::Changed),
        Err(failure) => Err(failure.error.into()),
    }
}

/// Replaces a file that holds `old`, or removes it.
fn replace_existing(path: &Path, old: &str, new: Option<&str>) -> Result<(), Refusal> {
    // A link stays, and the file that it leads to is replaced.
    let path = &path.canonicalize()?;
    let original = check_replaceable(path)?;
    let draft = draft(path, new.unwrap_or_default(), |draft| {
        Current::copy_permissions(path, &original, draft)
    })?;
    // This check comes last, to leave another program the least time to write after it.
    if fs::read(path)? != old.as_bytes() {
        return Err(Refusal::Changed);
    }
    match new {
        Some(new) => Current::swap_in(draft, path, old, new),
        None => Ok(fs::remove_file(path)?),
    }
}

/// Refuses a file that is read-only or has other hard links, and otherwise returns its metadata.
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
    let Ok(entries) = fs::read_dir(file.parent().unwrap_or(&file)) else {
        return;
    };
    for entry in entries.flatten() {
        if entry.file_name().to_str().is_some_and(is_draft_name) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_draft_name(name: &str) -> bool {
    let Some(letters) = name.strip_prefix(DRAFT_PREFIX) else {
        return false;
    };
    letters.len() == DRAFT_LETTERS && letters.chars().all(|c| c.is_ascii_alphanumeric())
}

/// Writes `text` to a new file, which is removed again if it is dropped.
///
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
        let file = folder.path().join("file");
        let link = folder.path().join("link");
        replace_file(&file, None, Some("old")).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        replace_file(&link, Some("old"), Some("new")).unwrap();
        assert!(link.is_symlink() && fs::read_to_string(&file).unwrap() == "new");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);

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
        let ours = draft(&file, "ours", |_| Ok(())).unwrap();
        let swapped = Current::swap_in(ours, &file, "old", "ours");
        assert!(matches!(swapped, Err(Refusal::Changed)));
        assert_eq!(fs::read_to_string(&file).unwrap(), "theirs");
    }
}
