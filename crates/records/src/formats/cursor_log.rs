//! Cursor's logs, a file for each server. The lines are known from public reports only, and tell little but its starts.

use std::path::Path;

use jiff::tz::TimeZone;

use super::call::Parsed;
use super::layout::{Layout, Reader, Transcripts, name_between};
use super::server_log::{Phase, ServerLog, stamped};

pub const LAYOUT: Layout = Layout::Logs(Transcripts {
    is_transcript: |path| server_of(path).is_some(),
    markers: &[],
    open: |path, zone| {
        Box::new(Log {
            log: ServerLog::of(server_of(path)),
            zone: zone.clone(),
        })
    },
});

const SIGNS_OF_A_START: [&str; 3] = [
    "Successfully connected",
    "Successfully called tool",
    "connection:connect_success",
];

fn server_of(path: &Path) -> Option<&str> {
    let name = name_between(path, "mcp-server-user-", ".log")
        .or_else(|| name_between(path, "MCP user-", ".log"))?;
    Some(name.trim_end_matches(".workbench"))
}

struct Log {
    log: ServerLog,
    zone: TimeZone,
}

impl Reader for Log {
    fn read(&mut self, line: &[u8]) -> Option<Parsed> {
        let (at, text) = stamped(line, &self.zone)?;
        if let Some(reason) = text.strip_prefix("Connection failed: ") {
            // It logs no line that surely begins a start.
            self.log.phase = Phase::Starting;
            return self.log.ended(at, reason);
        }
        if SIGNS_OF_A_START.iter().any(|sign| text.contains(sign)) {
            return self.log.started(at);
        }
        None
    }
}
