//! Cursor: a chat bubble with `toolFormerData`, written again as its status changes.

use memchr::memmem;
use serde::Deserialize;

use super::call::{Call, Parsed};
use super::fields::{Text, Time};
use super::layout::{Layout, Table};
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

fn parse(row: &[u8]) -> Option<Parsed> {
    // A bubble without this text is not worth parsing.
    memmem::find(row, b"\"mcp")?;
    let bubble: Bubble = serde_json::from_slice(row).ok()?;
    let tool = &bubble.tool_former_data;
    let name = Name::prefixed(tool.name.get())?;
    if !matches!(tool.status.get(), "completed" | "error" | "cancelled") {
        return Some(Parsed::unfinished());
    }
    let call = Call::from_any_provider(tool.tool_call_id.get(), name, bubble.created_at.get());
    Some(Parsed::of([call]))
}
