//! Where each format keeps its records, and how a record gives calls. Nothing here does I/O.

mod claude;
mod codex;
mod cursor;
mod gemini;
mod grok;
mod hermes;
mod opencode;

use std::borrow::Cow;
use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use crate::Format;
use crate::digest::Digest;
use crate::name::Name;

pub fn layout(format: Format) -> Layout {
    match format {
        Format::ClaudeTranscripts => claude::LAYOUT,
        Format::CodexRollouts => codex::LAYOUT,
        Format::CursorDatabase => cursor::LAYOUT,
        Format::GeminiChats => gemini::LAYOUT,
        Format::GrokEvents => grok::LAYOUT,
        Format::HermesDatabase => hermes::LAYOUT,
        Format::OpencodeDatabase => opencode::DATABASE,
        Format::OpencodeParts => opencode::PARTS,
    }
}

pub enum Layout {
    Transcripts(Transcripts),
    /// A small JSON file for each record.
    Fragments(Parse),
    Database(&'static [Table]),
}

/// A file for each conversation: a record a line, the same under zstd (`.zst`), or one record in all (`.json`).
pub struct Transcripts {
    pub is_one: fn(&Path) -> bool,
    /// A line that holds none of these is not parsed.
    pub clues: &'static [&'static str],
    pub parse: Parse,
}

/// The texts are SQL.
pub struct Table {
    pub name: &'static str,
    /// Text that tells a row from another that takes its number.
    pub key: &'static str,
    pub filter: &'static str,
    /// The row as JSON. The first that fits the table's columns is used.
    pub records: &'static [&'static str],
    pub parse: Parse,
}

pub type Parse = fn(&[u8]) -> Option<Found>;

#[derive(Default)]
pub struct Found {
    pub calls: Vec<Call>,
    /// The record is to be read again, since a call may yet appear in it.
    pub is_unfinished: bool,
}

impl Found {
    fn of(calls: impl IntoIterator<Item = Call>) -> Self {
        Self {
            calls: calls.into_iter().collect(),
            is_unfinished: false,
        }
    }

    fn unfinished() -> Self {
        Self {
            calls: Vec::new(),
            is_unfinished: true,
        }
    }
}

pub struct Call {
    /// The same in every copy of the call.
    pub id: Option<Digest>,
    pub name: Name,
    pub time: Option<Timestamp>,
}

impl Call {
    /// For an agent that takes its ids from any provider. Some of those count from `call_0` in each conversation, so
    /// such an id needs the time too. Others do without, since a copy may have a new time.
    fn from_any_provider(id: &str, name: Name, time: Option<Timestamp>) -> Self {
        let number = id
            .rsplit(|letter: char| !letter.is_alphanumeric())
            .next()
            .unwrap_or(id);
        let moment = time
            .filter(|_| number.parse::<u16>().is_ok())
            .unwrap_or_default();
        Self {
            id: identity(id, &moment.as_millisecond().to_le_bytes()),
            name,
            time,
        }
    }
}

/// `scope` is whatever the id is unique within.
fn identity(id: &str, scope: &[u8]) -> Option<Digest> {
    (!id.is_empty()).then(|| Digest::of(&[id.as_bytes(), scope]))
}

/// A string that is copied only if it has escapes. Null and absence read as empty.
#[derive(Default, Deserialize)]
struct Text<'a>(#[serde(borrow)] Option<Borrowed<'a>>);

#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl Text<'_> {
    fn get(&self) -> &str {
        self.0.as_ref().map_or("", |text| &text.0)
    }
}

/// RFC 3339 text, or Unix milliseconds. A call with anything else is still a call.
#[derive(Default, Deserialize)]
struct Time(serde_json::Value);

impl Time {
    fn get(&self) -> Option<Timestamp> {
        match self.0.as_str() {
            Some(text) => text.parse().ok(),
            None => Timestamp::from_millisecond(self.0.as_f64()? as i64).ok(),
        }
    }
}

fn ends_with(path: &Path, ending: &str) -> bool {
    path.as_os_str()
        .as_encoded_bytes()
        .ends_with(ending.as_bytes())
}
