//! Gemini CLI: `toolCalls` in a message, which is written again as they proceed.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use super::call::{Call, Parsed, millis_between, scoped_id};
use super::fields::{Raw, Text, Time, text_of_content};
use super::layout::{Layout, Transcripts, each_alone, has_suffix};
use super::pairing::{cut, failed, succeeded};
use crate::event::Answer;
use crate::name::{Name, Separator};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_transcript,
    markers: &["\"toolCalls\""],
    open: |_, _| each_alone(parse),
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
    args: Raw<'a>,
    status: Text<'a>,
    result: Raw<'a>,
    /// The whole result, also where the model got only a part.
    result_display: Raw<'a>,
    timestamp: Time,
}

fn parse(record: &[u8]) -> Option<Parsed> {
    let record: Record = serde_json::from_slice(record).ok()?;
    let record = record.update.as_deref().unwrap_or(&record);
    // The record either holds messages or is one.
    let mut parsed = Parsed::default();
    for message in record.messages.iter().chain([record]) {
        for tool_call in &message.tool_calls {
            if let Some(call) = tool_call.in_message(message) {
                let answer = tool_call.answer(&call.name, message);
                parsed.add(call, tool_call.timestamp.get(), answer);
            }
        }
    }
    Some(parsed)
}

impl ToolCall<'_> {
    /// `None` unless the tool is an MCP server's.
    fn in_message(&self, message: &Record) -> Option<Call> {
        // The tool's name may be cut short, and in early releases it has no server in it.
        let name = match self.displayed() {
            Some((_, server)) => Name::new(server, Separator::None)?,
            None => Name::prefixed(self.name.get())?,
        };
        Some(Call {
            id: scoped_id(self.id.get(), self.name.get().as_bytes()),
            name,
            time: self.timestamp.get().or_else(|| message.timestamp.get()),
        })
    }

    /// The tool and the server, from a display name such as `look (notes MCP Server)`.
    fn displayed(&self) -> Option<(&str, &str)> {
        let text = self.display_name.get().strip_suffix(" MCP Server)")?;
        text.split_once(" (")
    }

    /// `None` while the call runs, and for one that was cancelled.
    fn answer(&self, name: &Name, message: &Record) -> Option<Answer> {
        let size = self.result_display.size();
        let was_cut = self.result.get().contains("\"Output too large.");
        let (outcome, bytes) = match self.status.get() {
            "success" if was_cut => cut(size)?,
            "success" => succeeded(size)?,
            "error" => failed(&self.error(), self.args.get())?,
            _ => return None,
        };
        let tool = match self.displayed() {
            Some((tool, _)) => tool,
            None => name.rest_of(self.name.get()),
        };
        Some(Answer {
            tool: tool.into(),
            // It includes any wait for the user's approval.
            millis: millis_between(message.timestamp.get(), self.timestamp.get()),
            bytes,
            outcome,
        })
    }

    fn error(&self) -> String {
        let result = self.result.json();
        reason_in(response(&result)["error"].as_str().unwrap_or_default())
    }
}

/// The reason for a failure is JSON inside a sentence, which also holds the arguments.
pub(super) fn reason_in(sentence: &str) -> String {
    let Some(start) = sentence.find("with response: [") else {
        return sentence.into();
    };
    let inner = &sentence[start + "with response: ".len()..];
    let inner: Json = serde_json::from_str(inner).unwrap_or_default();
    let response = response(&inner);
    match response["error"]["message"].as_str() {
        Some(message) => message.into(),
        None => text_of_content(&response.get("error").unwrap_or(response)["content"]),
    }
}

fn response(parts: &Json) -> &Json {
    &parts[0]["functionResponse"]["response"]
}
