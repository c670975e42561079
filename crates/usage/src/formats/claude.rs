//! Claude Code: a `tool_use` block in a message. Other lines repeat the name, but are not copied into a fork.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::{Call, Found, Layout, Text, Time, Transcripts, ends_with, identity};
use crate::name::{Joint, Name};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_one: |path| ends_with(path, ".jsonl"),
    clues: &["\"mcp__"],
    parse,
});

/// The lists of offered tools hold the clue too, and are the longest lines that do.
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

fn parse(line: &[u8]) -> Option<Found> {
    TOOL_USE.find(line)?;
    let Line { timestamp, message } = serde_json::from_slice(line).ok()?;
    let uses = message
        .content
        .iter()
        .filter(|block| block.r#type.get() == "tool_use" && message.role.get() != "user");
    Some(Found::of(uses.filter_map(|block| {
        let name = Name::new(
            block.name.get().strip_prefix("mcp__")?,
            Joint::DoubleUnderscore,
        )?;
        // Behind a gateway to another provider, ids may begin anew in each message.
        Some(Call {
            id: identity(block.id.get(), message.id.get().as_bytes()),
            name,
            time: timestamp.get(),
        })
    })))
}
