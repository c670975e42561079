//! Takes the wanted parts out of a release's archive, and nothing else.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use flate2::read::GzDecoder;
use tar::{Entry, EntryType};

use crate::installation::Part;

/// In bytes. What lies beyond it is not read.
const UNPACKED_LIMIT: u64 = 1 << 30;
const ENTRY_LIMIT: usize = 10_000;

/// Each part lands in `folder`, under the name that it has in the archive.
pub(crate) fn unpack(
    archive: File,
    top_folder: &str,
    parts: &[Part],
    folder: &Path,
) -> io::Result<()> {
    let mut archive = tar::Archive::new(GzDecoder::new(archive).take(UNPACKED_LIMIT));
    for (index, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        if index == ENTRY_LIMIT {
            let why = format!("it has over {ENTRY_LIMIT} entries");
            return Err(io::Error::other(why));
        }
        let Some(inner) = wanted(&path, top_folder, parts) else {
            continue;
        };
        match entry.header().entry_type() {
            EntryType::Regular => extract(&mut entry, &folder.join(inner))?,
            // Folders are made as their files need them.
            EntryType::Directory => {}
            _ => {
                let why = format!("{} is not a plain file", path.display());
                return Err(io::Error::other(why));
            }
        }
    }

    for part in parts {
        if !folder.join(&part.in_archive).exists() {
            let why = format!("it lacks {top_folder}/{}", part.in_archive.display());
            return Err(io::Error::other(why));
        }
    }
    Ok(())
}

/// Writes the entry as a new file, all the way to the disk.
fn extract(entry: &mut Entry<impl Read>, place: &Path) -> io::Result<()> {
    if let Some(folder) = place.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        // Whatever the archive says, only the owner may write, and no set-id bit is kept.
        options.mode(entry.header().mode()? & 0o755);
    }
    let mut file = options.open(place)?;
    let written = io::copy(entry, &mut file)?;
    if written != entry.size() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    file.sync_all()
}

/// An entry's path below the top folder, if it lies in one of `parts` and stays there.
fn wanted(path: &Path, top_folder: &str, parts: &[Part]) -> Option<PathBuf> {
    let path = path.strip_prefix(".").unwrap_or(path);
    let inner = path.strip_prefix(top_folder).ok()?;
    let is_in_part = parts.iter().any(|part| inner.starts_with(&part.in_archive));
    if !is_in_part || !inner.components().all(is_plain_name) {
        return None;
    }
    Some(inner.into())
}

/// False for `..` and the like.
fn is_plain_name(component: Component) -> bool {
    let Component::Normal(name) = component else {
        return false;
    };
    // The tar of macOS adds a `._` file for each file's attributes, which would break a bundle's seal.
    !name.as_encoded_bytes().starts_with(b"._")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_stays_inside_a_part_is_wanted() {
        let parts = ["mcptend", "mcptend.app"].map(|name| Part {
            in_archive: name.into(),
            place: PathBuf::new(),
        });
        for (path, inner) in [
            ("top/mcptend", Some("mcptend")),
            (
                "./top/mcptend.app/Contents/Info.plist",
                Some("mcptend.app/Contents/Info.plist"),
            ),
            ("top/mcptend.app/Contents/._Info.plist", None),
            ("top/mcptend.app/../../escaped", None),
            ("top/mcptend.1", None),
            ("/top/mcptend", None),
            ("other/mcptend", None),
        ] {
            assert_eq!(
                wanted(path.as_ref(), "top", &parts),
                inner.map(PathBuf::from),
                "{path}"
            );
        }
    }
}
