//! Grok: an event when a call starts. Its `call_id` is only the tool's name, so the line itself stands for the call.

use serde::Deserialize;

use super::{Call, Found, Layout, Text, Time, Transcripts};
use crate::name::{Joint, Name};

const STARTED: &str = "mcp_tool_call_started";

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_one: |path| path.ends_with("events.jsonl"),
    clues: &[STARTED],
    parse,
});

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Event<'a> {
    ts: Time,
    r#type: Text<'a>,
    server_name: Text<'a>,
}

fn parse(line: &[u8]) -> Option<Found> {
    let event = serde_json::from_slice::<Event>(line)
        .ok()
        .filter(|event| event.r#type.get() == STARTED)?;
    Some(Found::of([Call {
        id: None,
        name: Name::new(event.server_name.get(), Joint::None)?,
        time: event.ts.get(),
    }]))
}
