//! Reads the new rows of a SQLite database that its agent may be writing.

use std::error::Error;
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, Statement};

use crate::bookmarks::{RowMark, TableBookmark};
use crate::digest::Digest;
use crate::formats::layout::{Parse, Table};
use crate::pass::{Harvest, Pass};
use crate::source::MAX_RECORD;

const BUSY_TIMEOUT: Duration = Duration::from_millis(200);
/// Without a write-ahead log, the agent cannot write while a query runs.
const ROWS_AT_ONCE: usize = 500;
/// A crash leaves rows unfinished for good.
const MAX_UNFINISHED: usize = 100;
/// What SQLite adds to a database's name for each of the files that it may open.
const FILE_SUFFIXES: [&str; 4] = ["", "-wal", "-shm", "-journal"];

// The columns of the query that `prepare_query` makes.
const ROWID_COLUMN: usize = 0;
const KEY_COLUMN: usize = 1;
const RECORD_COLUMN: usize = 2;

/// Reads each of `tables` that the database has.
pub fn read(pass: &mut Pass, tables: &[Table]) {
    let path = &pass.source.path;
    if matches!(path.try_exists(), Ok(false)) {
        return;
    }
    pass.after.tables = pass.before.tables.clone();
    if let Err(error) = read_tables(pass, tables) {
        pass.note_failure(path, error);
    }
}

fn read_tables(pass: &mut Pass, tables: &[Table]) -> Result<(), Box<dyn Error>> {
    let database = open(&pass.source.path)?;
    // Tells a locked or damaged database from one that lacks a table.
    database.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;

    let mut has_known_table = false;
    for table in tables {
        let Some(query) = prepare_query(&database, table) else {
            continue;
        };
        let reader = TableReader {
            query,
            parse: table.parse,
            harvest: &mut pass.harvest,
            bookmark: pass.after.tables.entry(table.name.into()).or_default(),
        };
        reader.read_new()?;
        has_known_table = true;
    }
    if !has_known_table {
        return Err("it has no table in a known layout".into());
    }
    Ok(())
}

/// A query that takes the first `rowid` and a number of rows. `None` if the database lacks the table or its columns.
///
/// A row that is filtered out or too long still comes, with a null record, so that the bookmark can move past it.
fn prepare_query<'a>(database: &'a Connection, table: &Table) -> Option<Statement<'a>> {
    let Table {
        name, key, filter, ..
    } = table;
    table.records.iter().find_map(|record| {
        let record = format!(
            "CASE WHEN {filter} AND octet_length({record}) <= {MAX_RECORD} THEN {record} END"
        );
        let query = format!(
            "SELECT rowid, {key}, {record} FROM {name} WHERE rowid >= ? ORDER BY 1 LIMIT ?"
        );
        database.prepare(&query).ok()
    })
}

/// Opens the database for reading, with no checkpoint and no new file beside a closed one.
fn open(path: &Path) -> Result<Connection, Box<dyn Error>> {
    let real_path = fs::canonicalize(path)?;
    for suffix in FILE_SUFFIXES {
        if metadata_beside(&real_path, suffix).is_some_and(|file| !file.is_file()) {
            return Err("it is not a regular file".into());
        }
    }

    // Even a reader makes the two files of a write-ahead log, unless it opens the database as immutable. That is right
    // when the log is missing, since then nobody has the database open and it holds everything.
    let is_closed = metadata_beside(&real_path, "-wal").is_none() && uses_log(path);
    let uri = format!("file:{}?immutable={is_closed}", escape_for_uri(path));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database = Connection::open_with_flags(uri, flags)?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    database.busy_timeout(BUSY_TIMEOUT)?;
    // Each page is read once, so a cache would only take memory.
    database.pragma_update(None, "cache_size", 64)?;
    Ok(database)
}

fn metadata_beside(database: &Path, suffix: &str) -> Option<Metadata> {
    let mut path = database.as_os_str().to_owned();
    path.push(suffix);
    fs::metadata(path).ok()
}

fn escape_for_uri(path: &Path) -> String {
    path.to_string_lossy()
        .replace('%', "%25")
        .replace('?', "%3f")
        .replace('#', "%23")
}

/// The header's read version is 2 in a database with a write-ahead log.
fn uses_log(path: &Path) -> bool {
    const READ_VERSION: usize = 19;
    let mut header = [0; READ_VERSION + 1];
    let outcome = File::open(path).and_then(|mut file| file.read_exact(&mut header));
    outcome.is_ok() && header[READ_VERSION] == 2
}

/// Reads one table, and moves its bookmark on.
struct TableReader<'a, 'b> {
    query: Statement<'a>,
    parse: Parse,
    harvest: &'a mut Harvest<'b>,
    bookmark: &'a mut TableBookmark,
}

impl TableReader<'_, '_> {
    fn read_new(mut self) -> rusqlite::Result<()> {
        if self.is_renumbered()? {
            *self.bookmark = TableBookmark::default();
        }
        self.reread_unfinished()?;
        while let Some(first) = self.next_rowid()
            && let Some(last) = self.read_from(first, ROWS_AT_ONCE)?
        {
            self.bookmark.last = Some(last);
        }
        Ok(())
    }

    /// SQLite gives the numbers of deleted last rows to new ones, and `VACUUM` may change them all. A last row that
    /// merely moved up, as Cursor's do at each write, is no sign of either.
    fn is_renumbered(&mut self) -> rusqlite::Result<bool> {
        let Some((rowid, key)) = self.bookmark.last else {
            return Ok(false);
        };
        match self.query.query_row((rowid, 1), mark_of).optional()? {
            Some((found_rowid, found_key)) => Ok(found_rowid == rowid && found_key != key),
            None => Ok(true),
        }
    }

    fn reread_unfinished(&mut self) -> rusqlite::Result<()> {
        for rowid in self.bookmark.unfinished.clone() {
            let found = self.read_from(rowid, 1)?;
            let is_deleted = found.is_none_or(|(found_rowid, _)| found_rowid != rowid);
            if is_deleted {
                self.bookmark.unfinished.remove(&rowid);
            }
        }
        Ok(())
    }

    /// The lowest number that an unread row can have. `None` if the last row had the highest there is.
    fn next_rowid(&self) -> Option<i64> {
        match self.bookmark.last {
            Some((rowid, _)) => rowid.checked_add(1),
            None => Some(i64::MIN),
        }
    }

    /// Reads up to `limit` rows, and returns the last of those rows.
    fn read_from(&mut self, first: i64, limit: usize) -> rusqlite::Result<Option<RowMark>> {
        let mut rows = self.query.query((first, limit))?;
        let unfinished = &mut self.bookmark.unfinished;
        let mut last = None;
        while let Some(row) = rows.next()? {
            let (rowid, key) = mark_of(row)?;
            last = Some((rowid, key));

            let record = row.get_ref(RECORD_COLUMN)?.as_bytes().ok();
            let parsed = record.and_then(self.parse).unwrap_or_default();
            for call in parsed.calls {
                self.harvest
                    .counter
                    .count(call.id.unwrap_or(key), call.name, call.time);
            }
            self.harvest.keep(parsed.events);

            if !parsed.is_unfinished {
                unfinished.remove(&rowid);
                continue;
            }
            let is_new = unfinished.insert(rowid);
            if is_new && unfinished.len() > MAX_UNFINISHED {
                unfinished.pop_first();
            }
        }
        Ok(last)
    }
}

fn mark_of(row: &Row) -> rusqlite::Result<RowMark> {
    let rowid = row.get(ROWID_COLUMN)?;
    let key = row.get_ref(KEY_COLUMN)?.as_bytes().unwrap_or_default();
    Ok((rowid, Digest::of(&[key])))
}
