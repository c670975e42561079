//! The agents' logs, read into incidents. The lines of Claude Code, Codex and OpenCode follow what those agents wrote,
//! and the others what their users report.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use mcptend_config::Host;
use mcptend_records::Records;
use mcptend_store::Store;
use serde_json::json;
use tempfile::TempDir;

struct Home {
    folder: TempDir,
    start: Timestamp,
}

impl Home {
    fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            start: Timestamp::now() - SignedDuration::from_hours(1),
        }
    }

    fn path(&self, path: &str) -> PathBuf {
        let path = self.folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// Each `@` becomes a time, 10 s after the one before. `@local` names no zone.
    fn write(&self, path: &str, lines: &[&str]) {
        let mut text = String::new();
        for (index, line) in lines.iter().enumerate() {
            let time = self.start + SignedDuration::from_secs(10 * index as i64);
            let local = mcptend_records::local_zone()
                .to_datetime(time)
                .strftime("%F %T%.3f")
                .to_string();
            text += &line
                .replace("@local", &local)
                .replace('@', &time.to_string());
            text += "\n";
        }
        fs::write(self.path(path), text).unwrap();
    }

    fn read(&self) -> Records {
        let host = Host {
            home: self.folder.path().into(),
            env: Default::default(),
            ..Host::current().unwrap()
        };
        Records::read(&host, &Store::at(self.path("store")), &[])
            .unwrap()
            .0
    }

    /// The oldest first.
    fn incidents(&self) -> Vec<String> {
        let log = self.read().log(&[]).into_iter().rev();
        log.map(|logged| {
            format!(
                "{} {}: {}",
                logged.server,
                logged.incident.title(),
                logged.incident.text
            )
        })
        .collect()
    }
}

fn claude_lines(texts: &[&str]) -> Vec<String> {
    let line = |text: &&str| json!({"debug": text, "timestamp": "@"}).to_string();
    texts.iter().map(line).collect()
}

#[test]
fn claude_code_tells_a_death_from_a_shutdown() {
    let home = Home::new();
    let lines = claude_lines(&[
        "Starting connection with timeout of 30000ms",
        "Server stderr: loading\nError: no such table: notes\n",
        "Connection failed after 316ms (CONNECTION_CLOSED): Connection closed",
        "Connection failed (CONNECTION_CLOSED): Connection closed",
        "Starting connection with timeout of 30000ms",
        "Successfully connected (transport: stdio) in 138ms",
        "UNKNOWN connection closed after 1s (cleanly)",
        "Starting connection with timeout of 30000ms",
        "Successfully connected (transport: stdio) in 138ms",
        "Sending SIGINT to MCP server process",
        "UNKNOWN connection closed after 9s (cleanly)",
    ]);
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    // The agent is still writing, so each reading takes up in the middle.
    for length in 1..=lines.len() {
        home.write(
            ".cache/claude-cli-nodejs/-p/mcp-logs-notes/1.jsonl",
            &lines[..length],
        );
        home.read();
    }
    assert_eq!(
        home.incidents(),
        [
            "notes did not start: Connection closed; the server said: Error: no such table: notes",
            "notes died: Connection closed"
        ]
    );
}

#[test]
fn a_call_that_fails_because_claude_code_quits_is_no_death() {
    let home = Home::new();
    let call = json!({"type": "tool_use", "id": "t1", "name": "mcp__notes__read"});
    let result = json!({"type": "tool_result", "tool_use_id": "t1", "is_error": true, "content": "Connection closed"});
    let line = |role, block| {
        json!({"timestamp": "@", "message": {"role": role, "content": [block]}}).to_string()
    };
    home.write(
        ".claude/projects/-p/1.jsonl",
        &[&line("assistant", call), &line("user", result)],
    );
    assert_eq!(
        home.incidents(),
        ["notes died in a call of read: Connection closed"]
    );

    let lines = claude_lines(&[
        "Sending SIGINT to MCP server process",
        "Tool 'read' failed after 3s: Connection closed",
    ]);
    home.write(
        ".cache/claude-cli-nodejs/-p/mcp-logs-notes/1.jsonl",
        &[&lines[0], &lines[1]],
    );
    assert_eq!(home.incidents(), [""; 0]);
}

#[test]
fn codex_gives_the_stderr_of_a_failed_start() {
    let home = Home::new();
    let database = rusqlite::Connection::open(home.path(".codex/logs_2.sqlite")).unwrap();
    let now = home.start.as_second();
    let table = "CREATE TABLE logs (id INTEGER PRIMARY KEY, ts, ts_nanos, target, feedback_log_body, process_uuid)";
    database.execute(table, []).unwrap();
    for (target, body) in [
        (
            "codex_rmcp_client::stdio_server_launcher",
            "MCP server stderr (npx): Error: no such table: notes",
        ),
        (
            "codex_mcp::rmcp_client",
            "a{b=1}:c: MCP server startup failed server_name=\"notes\" error=connection closed",
        ),
        (
            "rmcp::service",
            "start_server_task{server_name=other}:serve_inner: input stream terminated",
        ),
    ] {
        database
            .execute(
                "INSERT INTO logs VALUES (NULL, ?, 0, ?, ?, 'p')",
                (now, target, body),
            )
            .unwrap();
    }
    assert_eq!(
        home.incidents(),
        [
            "notes did not start: connection closed; just before, a server said: Error: no such table: notes"
        ]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_editors_name_failed_starts_and_deaths() {
    let home = Home::new();
    home.write(
        ".config/Code/logs/1/window1/mcpServer.mcp.config.usrlocal.my.notes.log",
        &[
            "@local [info] Connection state: Starting",
            "@local [info] Connection state: Running",
            "@local [info] Discovered 2 tools",
            "@local [warning] [server stderr] TypeError: index is undefined",
            "@local [info] Connection state: Error Process exited with code 1",
            "@local [info] Connection state: Starting",
            "@local [info] Discovered 2 tools",
            "@local [info] Stopping server my.notes",
            "@local [info] Connection state: Error Process exited with code 143",
        ],
    );
    home.write(
        ".config/Cursor/logs/1/mcp-server-user-git.log",
        &["", "@local [error] Connection failed: spawn uvx ENOENT"],
    );
    home.write(
        ".local/share/zed/logs/Zed.log",
        &["@ ERROR [project::context_server_store] time context server failed to start: timeout"],
    );
    assert_eq!(
        home.incidents(),
        [
            "time did not start: timeout",
            "git did not start: spawn uvx ENOENT",
            "my.notes died: Process exited with code 1; the server said: TypeError: index is undefined",
        ]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn claude_desktop_pairs_its_messages_in_both_forms() {
    let home = Home::new();
    home.write(
        ".config/Claude/logs/mcp-server-notes.log",
        &[
            "@ [notes] [info] Initializing server...",
            r#"@ [notes] [info] Message from server: {"id":0,"result":{}} { metadata: undefined }"#,
            r#"@ [notes] [info] Message from client: {"method":"tools/call","params":{"name":"read"},"id":1}"#,
            r#"@ [notes] [info] Message from server: {"id":1,"error":{"code":-32603,"message":"Invalid API key"}}"#,
            r#"@ [info] [notes] Message from client: method="tools/call" id=2"#,
            "@ [info] [notes] Message from server: id=2 result(1 blocks)",
            "Error: the index is corrupt",
            "@ [notes] [info] Server transport closed unexpectedly, this is likely due to the process exiting early",
        ],
    );
    assert_eq!(
        home.incidents(),
        [
            "notes credential refused in a call of read: Invalid API key",
            "notes died: Server transport closed unexpectedly; the server said: Error: the index is corrupt",
        ]
    );
}

#[test]
fn a_huge_log_a_half_line_and_an_unknown_database_cost_a_note_at_most() {
    use std::io::{Seek, SeekFrom, Write};

    let home = Home::new();
    let mut log = fs::File::create(home.path(".local/share/opencode/log/opencode.log")).unwrap();
    log.seek(SeekFrom::Start(2 << 30)).unwrap();
    let line = format!(
        "timestamp={} message=\"MCP connection closed\" server=notes",
        home.start
    );
    write!(
        log,
        "\n{line}\ntimestamp=20 message=\"MCP connection closed"
    )
    .unwrap();
    let database = rusqlite::Connection::open(home.path(".codex/logs_9.sqlite")).unwrap();
    database.execute("CREATE TABLE entries (body)", []).unwrap();

    assert_eq!(home.incidents(), ["notes died: MCP connection closed"]);
    assert_eq!(home.read().unread.len(), 1);
}

#[test]
fn a_damaged_journal_is_made_anew() {
    let home = Home::new();
    home.write(
        ".local/share/opencode/log/1.log",
        &["timestamp=@ message=\"MCP connection closed\" server=notes"],
    );
    home.read();
    fs::write(home.path("store/events.json"), "{").unwrap();
    home.read();
    assert_eq!(home.incidents().len(), 1);
}
