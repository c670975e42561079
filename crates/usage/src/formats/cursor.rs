//! Cursor: a chat bubble with `toolFormerData`, written again as its status changes.

use memchr::memmem;
use serde::Deserialize;

use super::{Call, Found, Layout, Table, Text, Time};
use crate::name::Name;

pub const LAYOUT: Layout = Layout::Database(&[Table {
    name: "cursorDiskKV",
    key: "key",
    filter: "key GLOB 'bubbleId:*'",
    records: &["value"],
    parse,
}]);

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
struct Bubble<'a> {
    created_at: Time,
    tool_former_data: Tool<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
struct Tool<'a> {
    tool_call_id: Text<'a>,
    name: Text<'a>,
    status: Text<'a>,
}

fn parse(bubble: &[u8]) -> Option<Found> {
    memmem::find(bubble, b"\"mcp")?;
    let Bubble {
        created_at,
        tool_former_data: tool,
    } = serde_json::from_slice(bubble).ok()?;
    let name = Name::prefixed(tool.name.get())?;
    Some(match tool.status.get() {
        "completed" | "error" | "cancelled" => Found::of([Call::from_any_provider(
            tool.tool_call_id.get(),
            name,
            created_at.get(),
        )]),
        _ => Found::unfinished(),
    })
}
