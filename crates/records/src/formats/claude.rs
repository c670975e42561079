//! Claude Code: a `tool_use` block in a message, and a `tool_result` block in a later one. Other lines repeat the name,
//! but are not copied into a fork.

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::{self, Finder};
use serde::Deserialize;

use super::call::{Call, Parsed, scoped_id};
use super::fields::{Raw, Text, Time, number_before, text_of_content};
use super::layout::{Layout, Reader, Transcripts, has_suffix};
use super::pairing::{Ending, Request, Waiting, cut, failed, succeeded};
use crate::digest::Digest;
use crate::event::Event;
use crate::name::{Name, Separator};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_transcript: |path| has_suffix(path, ".jsonl"),
    markers: &["\"mcp__"],
    open: |path, _| Box::new(Transcript::at(path)),
});

/// The lists of offered tools hold the marker too, and are the longest lines that do.
static TOOL_USE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"tool_use\""));

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
struct Line<'a> {
    timestamp: Time,
    message: Message<'a>,
    /// In the line that is written once the user has allowed a call.
    tool_use_id: Text<'a>,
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
    input: Raw<'a>,
    tool_use_id: Text<'a>,
    is_error: Raw<'a>,
    content: Raw<'a>,
}

struct Transcript {
    folder: Option<Digest>,
    waiting: Waiting,
}

impl Reader for Transcript {
    fn read(&mut self, record: &[u8]) -> Option<Parsed> {
        let is_named = |id: &str| memmem::find(record, id.as_bytes()).is_some();
        if !self.waiting.ids().any(is_named) {
            TOOL_USE.find(record)?;
        }
        let line: Line = serde_json::from_slice(record).ok()?;
        let time = line.timestamp.get();
        self.waiting.restart(line.tool_use_id.get(), time);
        let mut parsed = Parsed::default();
        for block in &line.message.content {
            if line.message.role.get() == "user" {
                let event = self
                    .waiting
                    .end(block.tool_use_id.get(), time, |arguments| {
                        block.ending(arguments)
                    });
                let folder = self.folder;
                parsed
                    .events
                    .extend(event.map(|event| Event { folder, ..event }));
            } else if let Some(request) = block.request(&line.message, time) {
                parsed.calls.push(self.waiting.start(request));
            }
        }
        Some(parsed)
    }

    fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }
}

impl Transcript {
    /// The folder below `projects` is named after the one in which the agent ran.
    fn at(path: &Path) -> Self {
        let is_project = |folder: &&Path| {
            folder
                .parent()
                .is_some_and(|above| above.ends_with("projects"))
        };
        Self {
            folder: path.ancestors().find(is_project).and_then(Digest::of_name),
            waiting: Waiting::default(),
        }
    }
}

impl Block<'_> {
    /// `None` unless the block is the use of an MCP tool.
    fn request(&self, message: &Message, time: Option<Timestamp>) -> Option<Request> {
        if self.r#type.get() != "tool_use" {
            return None;
        }
        let joined = self.name.get().strip_prefix("mcp__")?;
        let name = Name::new(joined, Separator::DoubleUnderscore)?;
        Some(Request {
            id: self.id.get().into(),
            tool: name.rest_of(joined).into(),
            arguments: self.input.get().into(),
            call: Call {
                // Behind a gateway to another provider, ids may begin anew in each message.
                id: scoped_id(self.id.get(), message.id.get().as_bytes()),
                name,
                time,
            },
        })
    }

    fn ending(&self, arguments: &str) -> Option<Ending> {
        if self.is_error.get() == "true" {
            return failed(&text_of_content(&self.content.json()), arguments);
        }
        // These two notices take the place of a result, and are not marked as errors.
        let content = self.content.get();
        if content.starts_with("\"MCP tool ") && content.contains("is still running after") {
            return None;
        }
        if content.starts_with("\"Error: result (") {
            return cut(number_before(content, " characters")?);
        }
        succeeded(self.content.size())
    }
}
