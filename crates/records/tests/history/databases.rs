//! Databases that an agent is writing, has locked or has replaced.

use std::path::Path;

use std::fs;
use std::path::PathBuf;

use mcptend_records::Format;

use crate::{HERMES_TABLE, History, OPENCODE_TABLE, hermes_call, opencode_row};

fn hermes(journal: &str) -> (History, rusqlite::Connection) {
    let history = History::new(Format::HermesDatabase);
    let first = hermes_call("a", "mcp_db_look", 1);
    let writer = history.database(&format!(
        "PRAGMA journal_mode = {journal}; {HERMES_TABLE} {first}"
    ));
    (history, writer)
}

/// The shared-memory file holds only the locks and an index of the log.
fn files(history: &History) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(history.folder.path())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let content = |path: &Path| {
        if path.to_str().unwrap().ends_with("-shm") {
            vec![]
        } else {
            fs::read(path).unwrap()
        }
    };
    let mut files: Vec<_> = paths.map(|path| (path.clone(), content(&path))).collect();
    files.sort();
    files
}

#[test]
fn the_log_is_read_and_left_as_it_is() {
    let (mut history, writer) = hermes("WAL");
    assert_eq!(history.count(&[]), ["db 1"]);
    writer
        .execute_batch(&hermes_call("b", "mcp_db_look", 2))
        .unwrap();
    // As after a crash: the reader is the last to close, which is when SQLite would make a checkpoint.
    writer
        .set_db_config(
            rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
            true,
        )
        .unwrap();
    drop(writer);
    let before = files(&history);
    assert_eq!(history.count(&[]), ["db 2"]);
    assert!(before.len() == 3 && files(&history) == before);
}

#[test]
fn no_file_appears_beside_a_closed_database() {
    let (mut history, writer) = hermes("WAL");
    drop(writer);
    assert_eq!(history.count(&[]), ["db 1"]);
    assert_eq!(files(&history).len(), 1);
}

#[test]
fn a_locked_database_is_read_next_time() {
    let (mut history, writer) = hermes("DELETE");
    writer.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert!(history.read().unread[0].reason.contains("locked"));
    assert_eq!(history.usage(&[]), None);
    writer.execute_batch("COMMIT").unwrap();
    assert_eq!(history.count(&[]), ["db 1"]);

    writer
        .execute_batch(&format!(
            "BEGIN EXCLUSIVE; {}",
            hermes_call("b", "mcp_db_look", 2)
        ))
        .unwrap();
    assert!(!history.read().changed);
    writer.execute_batch("COMMIT").unwrap();
    assert_eq!(history.count(&[]), ["db 2"]);
}

#[test]
fn a_damaged_or_foreign_database_is_no_record() {
    let mut history = History::new(Format::CursorDatabase);
    assert!(history.read().unread.is_empty() && !history.source.path.exists());
    history.database(HERMES_TABLE);
    assert!(history.read().unread[0].reason.contains("no table"));
    fs::write(&history.source.path, "garbage".repeat(100)).unwrap();
    assert!(history.read().unread[0].reason.contains("not a database"));
    assert_eq!(history.usage(&[]), None);
}

#[test]
fn rows_that_take_old_numbers_are_counted() {
    let mut history = History::new(Format::OpencodeDatabase);
    history.database(OPENCODE_TABLE);
    for (ids, total) in [("ab", 2), ("cad", 4), ("e", 5), ("", 5), ("fa", 6)] {
        let rows: String = ids
            .chars()
            .map(|id| opencode_row(&id.to_string(), "db_look", "completed"))
            .collect();
        history.database(&format!("DELETE FROM part; {rows}"));
        assert_eq!(history.count(&["db"]), [format!("db {total}")]);
    }
}

#[test]
fn only_new_and_unfinished_rows_are_read() {
    let mut history = History::new(Format::OpencodeDatabase);
    let filler: String = (0..1200)
        .map(|id| opencode_row(&format!("n{id}"), "db_look", "completed"))
        .collect();
    let first = [
        opencode_row("a", "db_look", "pending"),
        opencode_row("b", "bash", "completed"),
    ]
    .concat();
    history.database(&format!("BEGIN; {OPENCODE_TABLE} {first} {filler} COMMIT"));
    assert_eq!(history.count(&["db"]), ["db 1200"]);
    history.database(
        &[
            opencode_row("a", "db_look", "running"),
            opencode_row("b", "db_look", "completed"),
        ]
        .concat(),
    );
    assert_eq!(history.count(&["db"]), ["db 1201"]);
    assert!(!history.read().changed);
}
