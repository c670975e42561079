//! OpenCode's log: lines of `key=value`, for all servers and runs. It gives no reasons, and no word of a start that
//! went well, so each new run counts as one until it says otherwise.

use mcptend_model::IncidentKind;

use super::call::Parsed;
use super::layout::{Layout, Transcripts, each_alone, has_suffix};
use crate::event::{Event, What};
use crate::name::{Name, Separator};

const NEW_RUN: &str = "creating instance";
const UNAVAILABLE: &str = "server unavailable";
const CLOSED: &str = "MCP connection closed";

pub const LAYOUT: Layout = Layout::Logs(Transcripts {
    is_transcript: |path| has_suffix(path, ".log"),
    markers: &[NEW_RUN, UNAVAILABLE, CLOSED],
    open: |_, _| each_alone(parse),
});

fn parse(line: &[u8]) -> Option<Parsed> {
    let words = shlex::split(str::from_utf8(line).ok()?)?;
    let field = |key: &str| {
        words
            .iter()
            .find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    };
    let named = |key: &str| Name::new(field(key)?, Separator::None);
    let (server, what) = match field("message")? {
        NEW_RUN => (Name::every_server(), What::Started),
        // Another status is a wait for the user to sign in.
        UNAVAILABLE if field("status") == Some("failed") => (
            named("key")?,
            What::Incident(IncidentKind::FailedStart, UNAVAILABLE.into()),
        ),
        CLOSED => (
            named("server")?,
            What::Incident(IncidentKind::Death, CLOSED.into()),
        ),
        _ => return None,
    };
    let time = field("timestamp")?.parse().ok()?;
    Some(Parsed::of_event(Event::of_line(line, time, server, what)))
}
