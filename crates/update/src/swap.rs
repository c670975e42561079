//! Puts new programs in the place of the old, all of them or none.

use std::path::{Path, PathBuf};
use std::{fs, io};

use mcptend_launch::Platform;
use mcptend_store::exchange;
use tempfile::TempDir;

use crate::error::Error;
use crate::installation::Part;

/// The start of a staging folder's name.
const PREFIX: &str = ".mcptend-update-";

/// A folder beside the programs, since a rename is atomic only within one file system. It goes when this is dropped.
pub(crate) struct Staging(TempDir);

impl Staging {
    /// It first clears away what earlier updates left, after a kill or because Windows was still running it.
    pub fn within(root: &Path) -> io::Result<Self> {
        for entry in fs::read_dir(root)?.flatten() {
            let name = entry.file_name();
            if name.as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(root)?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The folder into which the archive is unpacked.
    pub fn new_parts(&self) -> PathBuf {
        self.path().join("new")
    }

    /// Where an installed part is kept once it has been replaced.
    fn old_part(&self, part: &Part) -> PathBuf {
        self.path()
            .join(part.in_archive.file_name().unwrap_or_default())
    }

    /// Replaces each part in turn. After a failure, those that have been replaced are put back.
    pub fn swap(self, parts: &[Part], platform: Platform) -> Result<(), Error> {
        for (index, part) in parts.iter().enumerate() {
            let new = self.new_parts().join(&part.in_archive);
            let Err(error) = replace(&part.place, &new, &self.old_part(part), platform) else {
                continue;
            };
            if let Err(error) = self.roll_back(&parts[..=index]) {
                // The folder holds the earlier programs, so it must stay.
                return Err(Error::Torn(self.0.keep(), error));
            }
            return Err(Error::Write(part.place.clone(), error));
        }
        Ok(())
    }

    fn roll_back(&self, parts: &[Part]) -> io::Result<()> {
        for part in parts {
            let old = self.old_part(part);
            if old.exists() {
                fs::rename(old, &part.place)?;
            }
        }
        Ok(())
    }
}

/// Whatever leaves `place` is kept as `old`.
fn replace(place: &Path, new: &Path, old: &Path, platform: Platform) -> io::Result<()> {
    if place.is_dir() && exchange(new, place).is_ok() {
        // A bundle is the only part, so there is no later failure for which to keep it.
        return Ok(());
    }
    // Windows lets a running program be renamed, but not replaced. Elsewhere the name is never without a program.
    if platform == Platform::Windows || fs::hard_link(place, old).is_err() {
        fs::rename(place, old)?;
    }
    fs::rename(new, place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_at_the_second_program_puts_the_first_back() {
        for platform in [Platform::CURRENT, Platform::Windows] {
            let root = tempfile::tempdir().unwrap();
            let parts = ["first", "second"].map(|name| Part {
                in_archive: name.into(),
                place: root.path().join(name),
            });
            for part in &parts {
                fs::write(&part.place, "old").unwrap();
            }
            let staging = Staging::within(root.path()).unwrap();
            fs::create_dir(staging.new_parts()).unwrap();
            fs::write(staging.new_parts().join("first"), "new").unwrap();
            assert!(
                matches!(staging.swap(&parts, platform), Err(Error::Write(place, _)) if place == parts[1].place)
            );
            assert_eq!(
                parts.map(|part| fs::read_to_string(part.place).unwrap()),
                ["old", "old"]
            );
            assert_eq!(fs::read_dir(root.path()).unwrap().count(), 2);
        }
    }
}
