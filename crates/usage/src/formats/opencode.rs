//! OpenCode: a part of type `tool`, changed in place as the call proceeds. Nothing marks a tool as an MCP server's.

use serde::Deserialize;

use super::{Call, Found, Layout, Table, Text, Time};
use crate::name::{Joint, Name};

pub const PARTS: Layout = Layout::Fragments(parse_part);

pub const DATABASE: Layout = Layout::Database(&[
    Table {
        name: "part",
        key: "id",
        filter: "true",
        records: &["data"],
        parse: parse_part,
    },
    Table {
        name: "session_message",
        key: "id",
        filter: "type = 'assistant'",
        records: &["data"],
        parse: parse_message,
    },
]);

/// These would pass for tools of a server named `apply` or `plan`.
const BUILT_IN: [&str; 3] = ["apply_patch", "plan_enter", "plan_exit"];

/// The aliases are the names in `session_message`.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Part<'a> {
    r#type: Text<'a>,
    id: Text<'a>,
    #[serde(rename = "callID")]
    call_id: Text<'a>,
    #[serde(alias = "name")]
    tool: Text<'a>,
    state: State<'a>,
    time: Times,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct State<'a> {
    status: Text<'a>,
    time: Times,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Times {
    #[serde(alias = "created")]
    start: Time,
    completed: Time,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Message<'a> {
    content: Vec<Part<'a>>,
    time: Times,
}

fn parse_part(part: &[u8]) -> Option<Found> {
    let part: Part = serde_json::from_slice(part).ok()?;
    let name = part.name()?;
    // A pending call has no time yet.
    Some(match part.state.status.get() {
        "pending" => Found::unfinished(),
        _ => Found::of([Call::from_any_provider(
            part.call_id.get(),
            name,
            part.state.time.start.get(),
        )]),
    })
}

fn parse_message(message: &[u8]) -> Option<Found> {
    let Message { content, time } = serde_json::from_slice(message).ok()?;
    let call = |part: &Part| {
        Some(Call::from_any_provider(
            part.id.get(),
            part.name()?,
            part.time.start.get(),
        ))
    };
    Some(Found {
        calls: content.iter().filter_map(call).collect(),
        is_unfinished: time.completed.get().is_none(),
    })
}

impl Part<'_> {
    fn name(&self) -> Option<Name> {
        let is_candidate = self.r#type.get() == "tool" && !BUILT_IN.contains(&self.tool.get());
        Name::new(self.tool.get(), Joint::Unmarked).filter(|_| is_candidate)
    }
}
