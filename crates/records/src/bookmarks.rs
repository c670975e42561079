//! How far each history has been read. These are stored in the ledger, and only save time.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::digest::Digest;

/// For one source. Which field is used depends on its layout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmarks {
    /// By the digest of the path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<Digest, FileBookmark>,
    /// By the table's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tables: BTreeMap<String, TableBookmark>,
    /// For files too many to list: those that last changed before this Unix time have been read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_until: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileBookmark {
    /// A digest of the file's size and times. While it stays the same, the file is not opened.
    pub stamp: Digest,
    /// Where the last whole line ends. It is 0 for a file that can only be read from its start.
    pub offset: u64,
    /// A digest of the bytes just before the offset, which shows whether the file has been rewritten.
    pub tail: Digest,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableBookmark {
    /// The last row read.
    pub last: Option<RowMark>,
    /// The `rowid`s of the rows that may yet be changed in place.
    pub unfinished: BTreeSet<i64>,
}

/// A row's `rowid`, and the digest of its key. It is stored as a pair.
pub type RowMark = (i64, Digest);
