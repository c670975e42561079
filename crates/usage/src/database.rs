//! Reads the new rows of a SQLite database that its agent may be writing.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, Statement};
use serde::{Deserialize, Serialize};

use crate::MAX_RECORD;
use crate::digest::Digest;
use crate::formats::{Parse, Table};
use crate::ledger::Pass;
use crate::tally::Counter;

const BUSY_TIMEOUT: Duration = Duration::from_millis(200);
/// Without a write-ahead log, the agent cannot write while a query runs.
const ROWS_AT_ONCE: usize = 500;
/// A crash leaves rows unfinished for good.
const MAX_UNFINISHED: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The last row read, and the digest of its key.
    last: Option<(i64, Digest)>,
    /// Rows that may yet be changed in place.
    unfinished: BTreeSet<i64>,
}

pub fn read(pass: &mut Pass, tables: &[Table]) {
    let path = &pass.source.path;
    if path.try_exists().is_ok_and(|exists| !exists) {
        return;
    }
    pass.after.tables = pass.before.tables.clone();
    if let Err(error) = read_tables(pass, tables) {
        pass.note(path, error);
    }
}

fn read_tables(pass: &mut Pass, tables: &[Table]) -> Result<(), Box<dyn Error>> {
    let database = open(&pass.source.path)?;
    // Tells a locked or damaged database from one that lacks a table.
    database.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    let mut outcome = Err("it has no table of calls in a known layout".into());
    for table @ Table {
        name, key, filter, ..
    } in tables
    {
        let select = |record| {
            let record = format!(
                "CASE WHEN {filter} AND octet_length({record}) <= {MAX_RECORD} THEN {record} END"
            );
            database.prepare(&format!(
                "SELECT rowid, {key}, {record} FROM {name} WHERE rowid >= ? ORDER BY 1 LIMIT ?"
            ))
        };
        if let Some(query) = table.records.iter().find_map(|record| select(record).ok()) {
            let bookmark = pass.after.tables.entry(name.to_string()).or_default();
            Rows {
                query,
                parse: table.parse,
                counter: &mut pass.counter,
                bookmark,
            }
            .read_new()?;
            outcome = Ok(());
        }
    }
    outcome
}

fn open(path: &Path) -> Result<Connection, Box<dyn Error>> {
    let real = fs::canonicalize(path)?;
    let beside = |suffix: &str| {
        let mut name = real.clone().into_os_string();
        name.push(suffix);
        fs::metadata(name).ok()
    };
    if ["", "-wal", "-shm", "-journal"]
        .into_iter()
        .filter_map(beside)
        .any(|metadata| !metadata.is_file())
    {
        return Err("it is not a regular file".into());
    }
    // Even a reader makes the log's two files. Without a log, nobody has the database open and it holds everything.
    let is_at_rest = beside("-wal").is_none() && uses_log(path);
    let escaped = path
        .to_string_lossy()
        .replace('%', "%25")
        .replace('?', "%3f")
        .replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database =
        Connection::open_with_flags(format!("file:{escaped}?immutable={is_at_rest}"), flags)?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    database.busy_timeout(BUSY_TIMEOUT)?;
    // Each page is read once, so a cache would only take memory.
    database.pragma_update(None, "cache_size", 64)?;
    Ok(database)
}

/// The header's read version is 2 in a database with a write-ahead log.
fn uses_log(path: &Path) -> bool {
    let mut header = [0; 20];
    File::open(path)
        .and_then(|mut file| file.read_exact(&mut header))
        .is_ok()
        && header[19] == 2
}

struct Rows<'a, 'b> {
    query: Statement<'a>,
    parse: Parse,
    counter: &'a mut Counter<'b>,
    bookmark: &'a mut Bookmark,
}

impl Rows<'_, '_> {
    fn read_new(mut self) -> rusqlite::Result<()> {
        if self.were_renumbered()? {
            *self.bookmark = Bookmark::default();
        }
        for rowid in self.bookmark.unfinished.clone() {
            if self
                .read_from(rowid, 1)?
                .is_none_or(|(found, _)| found != rowid)
            {
                self.bookmark.unfinished.remove(&rowid);
            }
        }
        while let Some(next) = self
            .bookmark
            .last
            .map_or(Some(i64::MIN), |(rowid, _)| rowid.checked_add(1))
            && let Some(last) = self.read_from(next, ROWS_AT_ONCE)?
        {
            self.bookmark.last = Some(last);
        }
        Ok(())
    }

    /// SQLite gives the numbers of deleted last rows to new ones, and `VACUUM` may change them all. A last row that
    /// merely moved up, as Cursor's do at each write, is no sign of either.
    fn were_renumbered(&mut self) -> rusqlite::Result<bool> {
        let Some((rowid, key)) = self.bookmark.last else {
            return Ok(false);
        };
        let found = self.query.query_row((rowid, 1), place).optional()?;
        Ok(found.is_none_or(|found| found.0 == rowid && found.1 != key))
    }

    /// Returns the place of the last row read.
    fn read_from(&mut self, first: i64, limit: usize) -> rusqlite::Result<Option<(i64, Digest)>> {
        let (mut rows, mut last) = (self.query.query((first, limit))?, None);
        let unfinished = &mut self.bookmark.unfinished;
        while let Some(row) = rows.next()? {
            let (rowid, key) = *last.insert(place(row)?);
            let found = row
                .get_ref(2)?
                .as_bytes()
                .ok()
                .and_then(self.parse)
                .unwrap_or_default();
            for call in found.calls {
                self.counter
                    .count(call.id.unwrap_or(key), call.name, call.time);
            }
            if !found.is_unfinished {
                unfinished.remove(&rowid);
            } else if unfinished.insert(rowid) && unfinished.len() > MAX_UNFINISHED {
                unfinished.pop_first();
            }
        }
        Ok(last)
    }
}

fn place(row: &Row) -> rusqlite::Result<(i64, Digest)> {
    Ok((
        row.get(0)?,
        Digest::of(&[row.get_ref(1)?.as_bytes().unwrap_or_default()]),
    ))
}
