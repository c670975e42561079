use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::walk::Listing;
use crate::{Document, Format, Unreadable};

/// The largest config file, in bytes. Claude Code's grows to tens of megabytes.
pub const FILE_LIMIT: u64 = 64 << 20;
/// The largest file that a config refers to.
pub(crate) const TEXT_LIMIT: u64 = 4 << 20;

/// Reads each file once. A changed copy can stand in for a file, to try an edit without writing it.
#[derive(Default)]
pub struct Disk {
    documents: Mutex<HashMap<PathBuf, Arc<Document>>>,
    others: Mutex<BTreeSet<PathBuf>>,
    listings: Listings,
}

/// What each search through a folder has found. Sharing them spares a later reading the search.
#[derive(Clone, Default)]
pub struct Listings(Arc<Mutex<HashMap<PathBuf, Listing>>>);

impl Disk {
    pub fn remembering(listings: &Listings) -> Self {
        Self {
            listings: listings.clone(),
            ..Self::default()
        }
    }

    pub fn read(&self, path: &Path) -> Arc<Document> {
        self.read_as(path, Format::of(path))
    }

    pub fn read_as(&self, path: &Path, format: Format) -> Arc<Document> {
        let load = || match read_bytes(path, FILE_LIMIT) {
            Ok(bytes) => Arc::new(Document::decode(path, format, bytes)),
            Err(fault) => Arc::new(Document::without_text(path, format, Err(fault))),
        };
        Arc::clone(
            locked(&self.documents)
                .entry(path.into())
                .or_insert_with(load),
        )
    }

    /// Lets a file stand in for what is on the disk.
    pub fn with(&self, document: Arc<Document>) -> Self {
        let disk = self.clone();
        locked(&disk.documents).insert(document.path.clone(), document);
        disk
    }

    /// Every path whose change could change what was read, whether or not it exists. Some have wildcards.
    pub fn consulted(&self) -> BTreeSet<PathBuf> {
        locked(&self.documents)
            .keys()
            .chain(&*locked(&self.others))
            .cloned()
            .collect()
    }

    /// For a path that is looked at in another way than by [`Disk::read`].
    pub(crate) fn consult(&self, path: &Path) {
        locked(&self.others).insert(path.into());
    }

    pub(crate) fn listing(&self, folder: &Path, search: impl FnOnce() -> Listing) -> Listing {
        locked(&self.listings.0)
            .entry(folder.into())
            .or_insert_with(search)
            .clone()
    }
}

impl Clone for Disk {
    fn clone(&self) -> Self {
        Self {
            documents: Mutex::new(locked(&self.documents).clone()),
            ..Self::remembering(&self.listings)
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Looks before it opens, since opening a named pipe blocks.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Unreadable> {
    let fault = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Unreadable::Missing,
        kind => Unreadable::Inaccessible(kind.to_string()),
    };
    let found = fs::metadata(path).map_err(|error| match fs::symlink_metadata(path) {
        Ok(_) => Unreadable::Inaccessible("it is a link that leads nowhere".into()),
        // Nothing says that there is a file inside a folder that we may not enter.
        Err(_) if error.kind() == io::ErrorKind::PermissionDenied => Unreadable::Missing,
        Err(_) => fault(error),
    })?;
    if !found.is_file() {
        return Err(Unreadable::NotAFile);
    } else if found.len() > limit {
        return Err(Unreadable::TooLarge);
    }
    let mut bytes = Vec::with_capacity(found.len() as usize);
    File::open(path)
        .and_then(|file| file.take(limit).read_to_end(&mut bytes))
        .map_err(fault)?;
    Ok(bytes)
}

/// A small text file that a config refers to.
pub fn read_text(path: &Path) -> Option<String> {
    Some(
        String::from_utf8_lossy(&read_bytes(path, TEXT_LIMIT).ok()?)
            .trim_start_matches('\u{feff}')
            .into(),
    )
}
