//! How a format lays its records out on the disk.

use std::path::Path;

use super::call::Parsed;

/// Finds the calls in one record. `None` if it has none, or cannot be parsed.
pub type Parse = fn(&[u8]) -> Option<Parsed>;

pub enum Layout {
    Transcripts(Transcripts),
    /// A small JSON file for each record.
    Fragments(Parse),
    Database(&'static [Table]),
}

/// A file for each conversation: a record a line, the same under zstd (`.zst`), or one record in all (`.json`).
pub struct Transcripts {
    pub is_transcript: fn(&Path) -> bool,
    /// A line that holds none of these is not parsed.
    pub markers: &'static [&'static str],
    pub parse: Parse,
}

/// A table with a record in each row. All the texts here are SQL.
pub struct Table {
    pub name: &'static str,
    /// Text that tells a row from another that takes its number.
    pub key: &'static str,
    /// The condition under which a row is parsed.
    pub filter: &'static str,
    /// Ways to get the row as JSON. The first that fits the table's columns is used.
    pub records: &'static [&'static str],
    pub parse: Parse,
}

/// Unlike [`Path::ends_with`], this compares bytes and not whole components.
pub fn has_suffix(path: &Path, suffix: &str) -> bool {
    path.as_os_str()
        .as_encoded_bytes()
        .ends_with(suffix.as_bytes())
}
