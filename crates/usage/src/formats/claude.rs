//! Claude Code: a `tool_use` block in a message. Other lines repeat the name, but are not copied into a fork.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::call::{Call, Parsed, scoped_id};
use super::fields::{Text, Time};
use super::layout::{Layout, Transcripts, has_suffix};
use crate::name::{Name, Separator};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_transcript: |path| has_suffix(path, ".jsonl"),
    markers: &["\"mcp__"],
    parse,
});

/// The lists of offered tools hold the marker too, and are the longest lines that do.
static TOOL_USE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"tool_use\""));

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Line<'a> {
    timestamp: Time,
    message: Message<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Message<'a> {
    id: Text<'a>,
    role: Text<'a>,
    content: Vec<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Block<'a> {
    r#type: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
}

fn parse(line: &[u8]) -> Option<Parsed> {
    TOOL_USE.find(line)?;
    let Line { timestamp, message } = serde_json::from_slice(line).ok()?;
    if message.role.get() == "user" {
        return None;
    }
    let blocks = message.content.iter();
    Some(Parsed::of(
        blocks.filter_map(|block| block.call(&message, &timestamp)),
    ))
}

impl Block<'_> {
    /// `None` unless the block is the use of an MCP tool.
    fn call(&self, message: &Message, time: &Time) -> Option<Call> {
        if self.r#type.get() != "tool_use" {
            return None;
        }
        let joined = self.name.get().strip_prefix("mcp__")?;
        let name = Name::new(joined, Separator::DoubleUnderscore)?;
        Some(Call {
            // Behind a gateway to another provider, ids may begin anew in each message.
            id: scoped_id(self.id.get(), message.id.get().as_bytes()),
            name,
            time: time.get(),
        })
    }
}
