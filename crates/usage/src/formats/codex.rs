//! Codex: the model's `function_call`, and an event when the call ends. They share an id, and either may be alone:
//! early releases kept no event, and a call made from a script has no `function_call`.

use serde::Deserialize;

use super::{Call, Found, Layout, Text, Time, Transcripts, ends_with, identity};
use crate::name::{Joint, Name};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_one: |path| ends_with(path, ".jsonl") || ends_with(path, ".jsonl.zst"),
    clues: &[
        "\"function_call\"",
        "\"McpToolCall\"",
        "\"mcp_tool_call_end\"",
    ],
    parse,
});

/// A line, its payload and the payload's item have one shape here, since the first releases wrote bare payloads.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Record<'a> {
    timestamp: Time,
    r#type: Text<'a>,
    id: Text<'a>,
    call_id: Text<'a>,
    namespace: Text<'a>,
    name: Text<'a>,
    server: Text<'a>,
    payload: Option<Box<Record<'a>>>,
    item: Option<Box<Record<'a>>>,
    invocation: Option<Box<Record<'a>>>,
}

fn parse(line: &[u8]) -> Option<Found> {
    let line: Record = serde_json::from_slice(line).ok()?;
    let payload = line.payload.as_deref().unwrap_or(&line);
    let record = payload.item.as_deref().unwrap_or(payload);
    let (id, name) = match record.r#type.get() {
        "McpToolCall" => (&record.id, Name::new(record.server.get(), Joint::None)?),
        "mcp_tool_call_end" => (
            &record.call_id,
            Name::new(record.invocation.as_ref()?.server.get(), Joint::None)?,
        ),
        "function_call" => (
            &record.call_id,
            function(record.namespace.get(), record.name.get())?,
        ),
        _ => return None,
    };
    Some(Found::of([Call {
        id: identity(id.get(), &[]),
        name,
        time: line.timestamp.get(),
    }]))
}

fn function(namespace: &str, name: &str) -> Option<Name> {
    match (namespace, name.strip_prefix("mcp__")) {
        ("", Some(joined)) => Name::new(joined, Joint::DoubleUnderscore),
        // Before the prefix, only an MCP tool had two underscores in its name.
        ("", None) => Name::new(name, Joint::DoubleUnderscore),
        _ => {
            let server = namespace.strip_prefix("mcp__")?.trim_end_matches('_');
            Name::new(&format!("{server}__"), Joint::DoubleUnderscore)
        }
    }
}
