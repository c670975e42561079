//! Zed's log, for all servers. Only a failed start names its server, so each new run counts as a start that went well
//! until it says otherwise.

use mcptend_model::IncidentKind;

use super::call::Parsed;
use super::layout::{Layout, Transcripts, each_alone};
use crate::event::{Event, What};
use crate::name::{Name, Separator};

const NEW_RUN: &str = "========== starting zed";
const FAILED: &str = " context server failed to start: ";

pub const LAYOUT: Layout = Layout::Logs(Transcripts {
    is_transcript: |path| path.ends_with("Zed.log"),
    markers: &[NEW_RUN, FAILED],
    open: |_, _| each_alone(parse),
});

/// A line is as `TIME ERROR [module] text`.
fn parse(line: &[u8]) -> Option<Parsed> {
    let (time, rest) = str::from_utf8(line).ok()?.split_once(' ')?;
    let (_, text) = rest.split_once("] ")?;
    let (server, what) = match text.split_once(FAILED) {
        Some((server, reason)) => (
            Name::new(server, Separator::None)?,
            What::Incident(IncidentKind::FailedStart, reason.into()),
        ),
        None => (Name::every_server(), What::Started),
    };
    Some(Parsed::of_event(Event::of_line(
        line,
        time.parse().ok()?,
        server,
        what,
    )))
}
