//! VS Code's logs: `mcpServer.ID.log` in the folder of each window. It does not log calls.

use std::path::Path;

use jiff::tz::TimeZone;

use super::call::Parsed;
use super::layout::{Layout, Reader, Transcripts, name_between};
use super::server_log::{Phase, ServerLog, stamped};
use crate::event::{Outcome, What};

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

/// An id is as `mcp.config.usrlocal.NAME`, in which the name may hold dots too.
fn server_of(path: &Path) -> Option<&str> {
    let id = name_between(path, "mcpServer.", ".log")?;
    match id.strip_prefix("mcp.config.") {
        Some(rest) => Some(rest.split_once('.')?.1),
        None => id.rsplit('.').next(),
    }
}

struct Log {
    log: ServerLog,
    zone: TimeZone,
}

impl Reader for Log {
    fn read(&mut self, line: &[u8]) -> Option<Parsed> {
        let log = &mut self.log;
        let (at, text) = stamped(line, &self.zone)?;
        if let Some(printed) = text.strip_prefix("[server stderr] ") {
            log.note_stderr(printed);
        } else if text == "Connection state: Starting" {
            log.begin_start();
        } else if text.starts_with("Discovered ") && text.ends_with(" tools") {
            return log.started(at);
        } else if text.starts_with("Stopping server") {
            log.phase = Phase::Stopped;
        } else if text.starts_with("Failed to parse message") {
            return log.junk(at, text);
        } else if text.starts_with("Server exited before responding") {
            return log.ended(at, text);
        } else if let Some(error) = text.strip_prefix("Connection state: Error ") {
            if log.phase == Phase::Starting || error.starts_with("Process exited") {
                return log.ended(at, error);
            }
            if let Outcome::Fault(kind, text) = Outcome::of_error(error, "")? {
                return log.event(at, What::Incident(kind, text));
            }
        }
        None
    }
}
