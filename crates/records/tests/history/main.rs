//! Histories in scratch folders, read through the public API.

mod databases;
mod formats;
mod increments;
mod logs;
mod stored;
mod transcripts;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use mcptend_records::{Format, Ledger, Reading, Source, Usage};
use serde_json::json;
use tempfile::TempDir;

const TODAY: Date = Date::constant(2026, 12, 25);
const NOON: &str = "2026-12-25T12:00:00.000Z";

/// One source in a scratch folder, and the ledger that reads it.
struct History {
    folder: TempDir,
    source: Source,
    ledger: Ledger,
}

impl History {
    fn new(format: Format) -> Self {
        let folder = tempfile::tempdir().unwrap();
        // The name needs escaping in a URI.
        let source = Source {
            agent: "agent".into(),
            format,
            path: folder.path().join("history #1 100%"),
        };
        Self {
            folder,
            source,
            ledger: Ledger::default(),
        }
    }

    fn file(&self, name: &str) -> PathBuf {
        let path = self.source.path.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn append(&self, name: &str, text: impl AsRef<[u8]>) {
        let mut file = fs::File::options()
            .create(true)
            .append(true)
            .open(self.file(name))
            .unwrap();
        file.write_all(text.as_ref()).unwrap();
    }

    fn database(&self, statements: &str) -> rusqlite::Connection {
        let database = rusqlite::Connection::open(&self.source.path).unwrap();
        database
            .execute_batch(&format!("PRAGMA synchronous = OFF; {statements}"))
            .unwrap();
        database
    }

    fn read(&mut self) -> Reading {
        self.ledger.read(
            std::slice::from_ref(&self.source),
            &TimeZone::UTC,
            NOON.parse().unwrap(),
        )
    }

    fn usage(&self, known: &[&str]) -> Option<Vec<Usage>> {
        self.ledger.usage("agent", known, TODAY)
    }

    /// Reads, and gives each server's calls as `name calls`.
    #[track_caller]
    fn count(&mut self, known: &[&str]) -> Vec<String> {
        let reading = self.read();
        assert!(reading.unread.is_empty(), "{reading:?}");
        self.usage(known)
            .unwrap()
            .iter()
            .map(|row| format!("{} {}", row.server, row.calls))
            .collect()
    }
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn claude_call(id: &str, server: &str, time: &str) -> String {
    let block = json!({"type": "tool_use", "id": id, "name": format!("mcp__{server}__look"), "input": {"for": "é"}});
    format!(
        "{}\n",
        json!({"type": "assistant", "timestamp": time, "message": {"role": "assistant", "content": [block]}})
    )
}

fn grok_event(kind: &str, server: &str, time: &str) -> String {
    let kind = format!("mcp_tool_call_{kind}");
    let id = format!("{server}__look");
    format!(
        "{}\n",
        json!({"ts": time, "type": kind, "server_name": server, "tool_name": "look", "call_id": id})
    )
}

const HERMES_TABLE: &str =
    "CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT,
    content TEXT, tool_call_id TEXT, tool_calls TEXT, tool_name TEXT, timestamp REAL);";

fn hermes_call(id: &str, tool: &str, seconds: u64) -> String {
    format!(
        "INSERT INTO messages (session_id, role, tool_call_id, tool_name, timestamp)
         VALUES ('s', 'tool', '{id}', '{tool}', {seconds}.5);"
    )
}

const OPENCODE_TABLE: &str = "CREATE TABLE part (id TEXT PRIMARY KEY, data TEXT);";

fn opencode_part(id: &str, tool: &str, status: &str) -> String {
    let mut state = json!({"status": status});
    if status != "pending" {
        state["time"] = json!({"start": 1_798_200_000_000_u64});
    }
    json!({"type": "tool", "tool": tool, "callID": id, "state": state}).to_string()
}

/// Writes a part in place, as OpenCode does.
fn opencode_row(id: &str, tool: &str, status: &str) -> String {
    let data = opencode_part(id, tool, status);
    format!(
        "INSERT INTO part VALUES ('{id}', '{data}') ON CONFLICT DO UPDATE SET data = excluded.data;"
    )
}
