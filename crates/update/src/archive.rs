//! Takes the wanted parts out of a release's archive, and nothing else.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use flate2::read::GzDecoder;
use tar::EntryType;

use crate::installation::Part;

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
        let (path, kind) = (entry.path()?.into_owned(), entry.header().entry_type());
        if index == ENTRY_LIMIT {
            return Err(io::Error::other(format!(
                "it has over {ENTRY_LIMIT} entries"
            )));
        }
        let Some(inner) = wanted(&path, top_folder, parts).filter(|_| kind != EntryType::Directory)
        else {
            continue;
        };
        if kind != EntryType::Regular {
            return Err(io::Error::other(format!(
                "{} is not a plain file",
                path.display()
            )));
        }
        let place = folder.join(inner);
        fs::create_dir_all(place.parent().unwrap_or(folder))?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, entry.header().mode()? & 0o755);
        let mut file = options.write(true).create_new(true).open(place)?;
        if io::copy(&mut entry, &mut file)? != entry.size() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        file.sync_all()?;
    }
    match parts
        .iter()
        .find(|part| !folder.join(&part.in_archive).exists())
    {
        Some(part) => Err(io::Error::other(format!(
            "it lacks {top_folder}/{}",
            part.in_archive.display()
        ))),
        None => Ok(()),
    }
}

/// An entry's path below the top folder, if it lies in one of `parts` and stays there.
fn wanted(path: &Path, top_folder: &str, parts: &[Part]) -> Option<PathBuf> {
    let inner = path
        .strip_prefix(".")
        .unwrap_or(path)
        .strip_prefix(top_folder)
        .ok()?;
    // The tar of macOS adds a `._` file for each file's attributes, which would break a bundle's seal.
    let is_plain = |step| matches!(step, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"._"));
    let is_wanted = inner.components().all(is_plain)
        && parts.iter().any(|part| inner.starts_with(&part.in_archive));
    is_wanted.then(|| inner.into())
}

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
