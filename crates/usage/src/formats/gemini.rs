//! Gemini CLI: `toolCalls` in a message, which is written again as they proceed.

use std::path::Path;

use serde::Deserialize;

use super::call::{Call, Parsed, scoped_id};
use super::fields::{Text, Time};
use super::layout::{Layout, Transcripts, has_suffix};
use crate::name::{Name, Separator};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_transcript,
    markers: &["\"toolCalls\""],
    parse,
});

/// A chat lies in a folder named `chats`, and a subagent's one folder deeper.
fn is_transcript(path: &Path) -> bool {
    let is_json = has_suffix(path, ".jsonl") || has_suffix(path, ".json");
    let mut nearest_folders = path.ancestors().skip(1).take(2);
    is_json && nearest_folders.any(|folder| folder.ends_with("chats"))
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

fn parse(record: &[u8]) -> Option<Parsed> {
    let record: Record = serde_json::from_slice(record).ok()?;
    let record = record.update.as_deref().unwrap_or(&record);
    // The record either holds messages or is one.
    let messages = record.messages.iter().chain([record]);
    Some(Parsed::of(messages.flat_map(Record::calls)))
}

impl Record<'_> {
    fn calls(&self) -> impl Iterator<Item = Call> {
        self.tool_calls
            .iter()
            .filter_map(|call| call.in_message(self))
    }
}

impl ToolCall<'_> {
    /// `None` unless the tool is an MCP server's.
    fn in_message(&self, message: &Record) -> Option<Call> {
        // The tool's name may be cut short, and in early releases it has no server in it.
        let name = match self.displayed_server() {
            Some(server) => Name::new(server, Separator::None)?,
            None => Name::prefixed(self.name.get())?,
        };
        Some(Call {
            id: scoped_id(self.id.get(), self.name.get().as_bytes()),
            name,
            time: self.timestamp.get().or_else(|| message.timestamp.get()),
        })
    }

    /// From a display name such as `look (notes MCP Server)`.
    fn displayed_server(&self) -> Option<&str> {
        let text = self.display_name.get().strip_suffix(" MCP Server)")?;
        let (_tool, server) = text.split_once(" (")?;
        Some(server)
    }
}
