//! Gemini CLI: `toolCalls` in a message, which is written again as they proceed.

use std::path::Path;

use serde::Deserialize;

use super::{Call, Found, Layout, Text, Time, Transcripts, ends_with, identity};
use crate::name::{Joint, Name};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_one,
    clues: &["\"toolCalls\""],
    parse,
});

/// A subagent's chat lies one folder deeper.
fn is_one(path: &Path) -> bool {
    (ends_with(path, ".jsonl") || ends_with(path, ".json"))
        && path
            .ancestors()
            .skip(1)
            .take(2)
            .any(|folder| folder.ends_with("chats"))
}

/// A message, a whole conversation, or an update that replaces the messages.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
struct Record<'a> {
    timestamp: Time,
    tool_calls: Vec<ToolCall<'a>>,
    messages: Vec<Record<'a>>,
    #[serde(rename = "$set")]
    update: Option<Box<Record<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
struct ToolCall<'a> {
    id: Text<'a>,
    name: Text<'a>,
    display_name: Text<'a>,
    timestamp: Time,
}

fn parse(record: &[u8]) -> Option<Found> {
    let record: Record = serde_json::from_slice(record).ok()?;
    let record = record.update.as_deref().unwrap_or(&record);
    let messages = record.messages.iter().chain([record]);
    Some(Found::of(messages.flat_map(|message| {
        message
            .tool_calls
            .iter()
            .filter_map(|call| call.counted(message))
    })))
}

impl ToolCall<'_> {
    fn counted(&self, message: &Record) -> Option<Call> {
        // The tool's name may be cut short, and in early releases it has no server in it.
        let name = match self
            .display_name
            .get()
            .strip_suffix(" MCP Server)")
            .and_then(|text| text.split_once(" ("))
        {
            Some((_, server)) => Name::new(server, Joint::None)?,
            None => Name::prefixed(self.name.get())?,
        };
        let time = self.timestamp.get().or_else(|| message.timestamp.get());
        Some(Call {
            id: identity(self.id.get(), self.name.get().as_bytes()),
            name,
            time,
        })
    }
}
