//! Claude Code: a `tool_use` block in a message, and a `tool_result` block in a later one. Other lines repeat the name,
//! but are not copied into a fork.

use std::path::Path;
use std::sync::LazyLock;

use jiff::Timestamp;
use memchr::memmem::{self, Finder};
use serde::Deserialize;

use super::call::{Call, Parsed, millis_between, scoped_id};
use super::fields::{Raw, Text, Time, number_before, text_of_content};
use super::layout::{Layout, Reader, Transcripts, has_suffix};
use crate::digest::Digest;
use crate::event::{Answer, Event, Outcome};
use crate::name::{Name, Separator};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_transcript: |path| has_suffix(path, ".jsonl"),
    markers: &["\"mcp__"],
    open: |path, _| Box::new(Transcript::at(path)),
});

/// A call whose result never comes is given up once so many others wait.
const MOST_WAITING: usize = 32;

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
    waiting: Vec<Waiting>,
}

/// A call that has no result yet.
struct Waiting {
    id: String,
    call: Call,
    tool: String,
    arguments: String,
    start: Option<Timestamp>,
}

impl Reader for Transcript {
    fn read(&mut self, record: &[u8]) -> Option<Parsed> {
        let is_named = |call: &Waiting| memmem::find(record, call.id.as_bytes()).is_some();
        if !self.waiting.iter().any(is_named) {
            TOOL_USE.find(record)?;
        }
        let line: Line = serde_json::from_slice(record).ok()?;
        let time = line.timestamp.get();
        if let Some(index) = self.position(&line.tool_use_id) {
            self.waiting[index].start = time;
        }
        let mut parsed = Parsed::default();
        for block in &line.message.content {
            if line.message.role.get() == "user" {
                parsed.events.extend(self.end_call(block, time));
            } else {
                parsed
                    .calls
                    .extend(self.start_call(block, &line.message, time));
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
            waiting: Vec::new(),
        }
    }

    fn position(&self, id: &Text) -> Option<usize> {
        self.waiting.iter().position(|call| call.id == id.get())
    }

    /// `None` unless the block is the use of an MCP tool.
    fn start_call(
        &mut self,
        block: &Block,
        message: &Message,
        time: Option<Timestamp>,
    ) -> Option<Call> {
        if block.r#type.get() != "tool_use" {
            return None;
        }
        let joined = block.name.get().strip_prefix("mcp__")?;
        let call = Call {
            // Behind a gateway to another provider, ids may begin anew in each message.
            id: scoped_id(block.id.get(), message.id.get().as_bytes()),
            name: Name::new(joined, Separator::DoubleUnderscore)?,
            time,
        };
        if call.id.is_some() {
            self.waiting.retain(|earlier| earlier.id != block.id.get());
            if self.waiting.len() == MOST_WAITING {
                self.waiting.remove(0);
            }
            self.waiting.push(Waiting {
                id: block.id.get().into(),
                tool: call.name.rest_of(joined).into(),
                arguments: block.input.get().into(),
                start: time,
                call: call.clone(),
            });
        }
        Some(call)
    }

    /// `None` unless the block is the result of a call that waits.
    fn end_call(&mut self, block: &Block, time: Option<Timestamp>) -> Option<Event> {
        let index = self.position(&block.tool_use_id)?;
        let waiting = self.waiting.remove(index);
        let (outcome, bytes) = block.outcome(&waiting.arguments)?;
        let answer = Answer {
            tool: waiting.tool,
            millis: millis_between(waiting.start, time),
            bytes,
            outcome,
        };
        Some(Event {
            folder: self.folder,
            ..waiting.call.ended(time, answer)?
        })
    }
}

impl Block<'_> {
    /// With the size of the result. `None` for a call that was stopped, or that goes on in the background.
    fn outcome(&self, arguments: &str) -> Option<(Outcome, Option<u64>)> {
        if self.is_error.get() == "true" {
            let error = text_of_content(&self.content.json());
            return Some((Outcome::of_error(&error, arguments)?, None));
        }
        // These two notices take the place of a result, and are not marked as errors.
        let content = self.content.get();
        if content.starts_with("\"MCP tool ") && content.contains("is still running after") {
            return None;
        }
        if content.starts_with("\"Error: result (")
            && let Some(size) = number_before(content, " characters")
        {
            return Some((Outcome::of_cut_result(size), Some(size)));
        }
        Some((Outcome::Succeeded, Some(self.content.size())))
    }
}
