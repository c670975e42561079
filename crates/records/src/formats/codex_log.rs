//! Codex's log, a database that its interactive screen writes and `codex exec` does not.
//!
//! A row of stderr names the command and not the server, so it can be matched to a server only by its time.

use mcptend_diagnose::ServerError;
use mcptend_model::IncidentKind;
use serde::Deserialize;

use super::call::Parsed;
use super::fields::{Text, Time};
use super::layout::{Layout, Table};
use crate::event::{Event, What};
use crate::name::{Name, Separator};

pub const LAYOUT: Layout = Layout::LogDatabase(&[Table {
    name: "logs",
    key: "ts || ' ' || ts_nanos",
    filter: "target IN ('codex_mcp::rmcp_client', 'rmcp::service')",
    records: &[
        "json_object('time', ts * 1000 + ts_nanos / 1000000, 'body', feedback_log_body, 'stderr', (
            SELECT group_concat(feedback_log_body, char(10)) FROM logs AS earlier
            WHERE id BETWEEN logs.id - 100 AND logs.id AND ts >= logs.ts - 1 AND process_uuid = logs.process_uuid
            AND target = 'codex_rmcp_client::stdio_server_launcher'))",
    ],
    parse,
}]);

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Row<'a> {
    time: Time,
    body: Text<'a>,
    /// The rows of stderr from the second before, a line each.
    stderr: Text<'a>,
}

fn parse(record: &[u8]) -> Option<Parsed> {
    let row: Row = serde_json::from_slice(record).ok()?;
    let time = row.time.get()?;
    let (server, what) = row.failed_start().or_else(|| row.news_of_task())?;
    let server = Name::new(server, Separator::None)?;
    let identity = format!("{time} {}", row.body.get());
    Some(Parsed::of_event(Event::of_line(
        identity.as_bytes(),
        time,
        server,
        what,
    )))
}

impl Row<'_> {
    fn failed_start(&self) -> Option<(&str, What)> {
        let (_, rest) = self
            .body
            .get()
            .split_once("MCP server startup failed server_name=\"")?;
        let (server, reason) = rest.split_once("\" error=")?;
        let text = match self.printed_error() {
            Some(error) => format!("{reason}; just before, a server said: {error}"),
            None => reason.into(),
        };
        Some((server, What::Incident(IncidentKind::FailedStart, text)))
    }

    fn news_of_task(&self) -> Option<(&str, What)> {
        let (_, rest) = self
            .body
            .get()
            .rsplit_once("start_server_task{server_name=")?;
        let (server, news) = rest.split_once('}')?;
        if news.contains(": Service initialized as client") {
            Some((server, What::Started))
        } else if news.ends_with(": input stream terminated") {
            Some((server, What::LastWords(self.printed_error()?.to_string())))
        } else {
            None
        }
    }

    /// `None` also if several commands have printed, since then it may be another server's.
    fn printed_error(&self) -> Option<ServerError> {
        let rows = self.stderr.get().lines();
        let (commands, lines): (Vec<&str>, Vec<&str>) =
            rows.filter_map(|row| row.split_once("): ")).unzip();
        if commands.iter().any(|command| *command != commands[0]) {
            return None;
        }
        ServerError::stated_in(&lines.join("\n"))
    }
}
