//! Codex: the model's `function_call`, and an event when the call ends. They share an id, and either may be alone:
//! early releases kept no event, and a call made from a script has no `function_call`.

use serde::Deserialize;

use super::call::{Call, Parsed, scoped_id};
use super::fields::{Text, Time};
use super::layout::{Layout, Transcripts, has_suffix};
use crate::name::{Name, Separator};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_transcript: |path| has_suffix(path, ".jsonl") || has_suffix(path, ".jsonl.zst"),
    markers: &[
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

fn parse(line: &[u8]) -> Option<Parsed> {
    let line: Record = serde_json::from_slice(line).ok()?;
    let payload = line.payload.as_deref().unwrap_or(&line);
    let record = payload.item.as_deref().unwrap_or(payload);
    let name = record.name()?;
    let id = if record.r#type.get() == "McpToolCall" {
        &record.id
    } else {
        &record.call_id
    };
    Some(Parsed::of([Call {
        id: scoped_id(id.get(), &[]),
        name,
        time: line.timestamp.get(),
    }]))
}

impl Record<'_> {
    /// `None` unless the record is of a call to an MCP server.
    fn name(&self) -> Option<Name> {
        match self.r#type.get() {
            "McpToolCall" => Name::new(self.server.get(), Separator::None),
            "mcp_tool_call_end" => {
                Name::new(self.invocation.as_ref()?.server.get(), Separator::None)
            }
            "function_call" => function_name(self.namespace.get(), self.name.get()),
            _ => None,
        }
    }
}

fn function_name(namespace: &str, name: &str) -> Option<Name> {
    if namespace.is_empty() {
        // Before the prefix, only an MCP tool had two underscores in its name.
        let joined = name.strip_prefix("mcp__").unwrap_or(name);
        return Name::new(joined, Separator::DoubleUnderscore);
    }
    // The namespace may or may not end in the separator, which `Name::new` expects.
    let server = namespace.strip_prefix("mcp__")?.trim_end_matches('_');
    Name::new(&format!("{server}__"), Separator::DoubleUnderscore)
}
