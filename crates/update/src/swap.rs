//! Puts new programs in the place of the old, all of them or none.

use std::path::{Path, PathBuf};
use std::{fs, io};

use mcptend_launch::Platform;
use mcptend_store::exchange;
use tempfile::TempDir;

use crate::Error;
use crate::installation::Part;

const PREFIX: &str = ".mcptend-update-";

/// A folder beside the programs, since a rename is atomic only within one file system. It goes when this is dropped.
pub(crate) struct Staging(TempDir);

impl Staging {
    /// It first clears away what earlier updates left, after a kill or because Windows was still running it.
    pub fn within(root: &Path) -> io::Result<Self> {
        for entry in fs::read_dir(root)?.flatten() {
            if entry
                .file_name()
                .as_encoded_bytes()
                .starts_with(PREFIX.as_bytes())
            {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        tempfile::Builder::new()
            .prefix(PREFIX)
            .tempdir_in(root)
            .map(Self)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn new_parts(&self) -> PathBuf {
        self.path().join("new")
    }

    pub fn swap(self, parts: &[Part], platform: Platform) -> Result<(), Error> {
        let old = |part: &Part| {
            self.path()
                .join(part.in_archive.file_name().unwrap_or_default())
        };
        for (index, part) in parts.iter().enumerate() {
            let new = self.new_parts().join(&part.in_archive);
            let Err(error) = replace(&part.place, &new, &old(part), platform) else {
                continue;
            };
            let mut moved = parts[..=index].iter().filter(|part| old(part).exists());
            return Err(
                match moved.try_for_each(|part| fs::rename(old(part), &part.place)) {
                    Ok(()) => Error::Write(part.place.clone(), error),
                    Err(error) => Error::Torn(self.0.keep(), error),
                },
            );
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

#[test]
fn a_failure_at_the_second_program_puts_the_first_back() {
    for platform in [Platform::CURRENT, Platform::Windows] {
        let root = tempfile::tempdir().unwrap();
        let parts = ["first", "second"].map(|name| Part {
            in_archive: name.into(),
            place: root.path().join(name),
        });
        parts
            .iter()
            .for_each(|part| fs::write(&part.place, "old").unwrap());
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
