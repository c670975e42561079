//! Grok: an event when a call starts. Its `call_id` is only the tool's name, so the line itself stands for the call.

use serde::Deserialize;

use super::call::{Call, Parsed};
use super::fields::{Text, Time};
use super::layout::{Layout, Transcripts, each_alone};
use crate::name::{Name, Separator};

const STARTED: &str = "mcp_tool_call_started";

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_transcript: |path| path.ends_with("events.jsonl"),
    markers: &[STARTED],
    open: |_, _| each_alone(parse),
});

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Event<'a> {
    ts: Time,
    r#type: Text<'a>,
    server_name: Text<'a>,
}

fn parse(line: &[u8]) -> Option<Parsed> {
    let event: Event = serde_json::from_slice(line).ok()?;
    if event.r#type.get() != STARTED {
        return None;
    }
    Some(Parsed::of([Call {
        id: None,
        name: Name::new(event.server_name.get(), Separator::None)?,
        time: event.ts.get(),
    }]))
}
