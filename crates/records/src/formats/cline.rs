//! Cline: one document for each chat, with a `tool_use` block in a message and a `tool_result` block in a later one.
//! Only an MCP tool has two underscores in its name.

use serde::Deserialize;
use serde_json::Value as Json;

use super::call::Parsed;
use super::fields::{Raw, Text, Time, text_of_content};
use super::layout::{Layout, Transcripts, each_alone, has_suffix};
use super::pairing::{Ending, Request, Waiting, failed, succeeded};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_transcript: |path| has_suffix(path, ".messages.json"),
    markers: &[],
    open: |_, _| each_alone(parse),
});

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Chat<'a> {
    messages: Vec<Message<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Message<'a> {
    ts: Time,
    content: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Block<'a> {
    r#type: Text<'a>,
    #[serde(alias = "tool_use_id")]
    id: Text<'a>,
    name: Text<'a>,
    input: Raw<'a>,
    is_error: Raw<'a>,
    content: Raw<'a>,
}

fn parse(document: &[u8]) -> Option<Parsed> {
    let chat: Chat = serde_json::from_slice(document).ok()?;
    let mut waiting = Waiting::default();
    let mut parsed = Parsed::default();
    for message in &chat.messages {
        let time = message.ts.get();
        // A message may also be plain text.
        let blocks: Vec<Block> = serde_json::from_str(message.content.get()).unwrap_or_default();
        for block in &blocks {
            let id = block.id.get();
            if block.r#type.get() == "tool_result" {
                parsed
                    .events
                    .extend(waiting.end(id, time, |arguments| block.ending(arguments)));
            } else if let Some(request) =
                Request::joined(id, block.name.get(), block.input.get(), time)
            {
                parsed.calls.push(waiting.start(request));
            }
        }
    }
    Some(parsed)
}

impl Block<'_> {
    /// The content is JSON inside a string: the server's result, or Cline's own error.
    fn ending(&self, arguments: &str) -> Option<Ending> {
        let content = text_of_content(&self.content.json());
        let result: Json = content.parse().unwrap_or_default();
        if self.is_error.get() == "true" {
            failed(result["error"].as_str().unwrap_or(&content), arguments)
        } else if result["isError"] == true {
            failed(&text_of_content(&result["content"]), arguments)
        } else {
            succeeded(content.len() as u64)
        }
    }
}
