//! OpenCode: a part of type `tool`, changed in place as the call proceeds. Nothing marks a tool as an MCP server's.

use serde::Deserialize;

use super::call::{Call, Parsed};
use super::fields::{Text, Time};
use super::layout::{Layout, Table};
use crate::name::{Name, Separator};

pub const PARTS: Layout = Layout::Fragments(parse_part);

pub const DATABASE: Layout = Layout::Database(&[
    Table {
        name: "part",
        key: "id",
        filter: "true",
        records: &["data"],
        parse: parse_part,
    },
    Table {
        name: "session_message",
        key: "id",
        filter: "type = 'assistant'",
        records: &["data"],
        parse: parse_message,
    },
]);

/// These would pass for tools of a server named `apply` or `plan`.
const BUILT_IN: [&str; 3] = ["apply_patch", "plan_enter", "plan_exit"];

/// The aliases are the names in `session_message`.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Part<'a> {
    r#type: Text<'a>,
    id: Text<'a>,
    #[serde(rename = "callID")]
    call_id: Text<'a>,
    #[serde(alias = "name")]
    tool: Text<'a>,
    state: State<'a>,
    time: Times,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct State<'a> {
    status: Text<'a>,
    time: Times,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Times {
    #[serde(alias = "created")]
    start: Time,
    completed: Time,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Message<'a> {
    content: Vec<Part<'a>>,
    time: Times,
}

fn parse_part(part: &[u8]) -> Option<Parsed> {
    let part: Part = serde_json::from_slice(part).ok()?;
    let name = part.name()?;
    // A pending call has no time yet.
    if part.state.status.get() == "pending" {
        return Some(Parsed::unfinished());
    }
    let time = part.state.time.start.get();
    let call = Call::from_any_provider(part.call_id.get(), name, time);
    Some(Parsed::of([call]))
}

/// A row of `session_message`, which holds all the parts of a message.
fn parse_message(message: &[u8]) -> Option<Parsed> {
    let message: Message = serde_json::from_slice(message).ok()?;
    let mut calls = Vec::new();
    for part in &message.content {
        if let Some(name) = part.name() {
            let time = part.time.start.get();
            calls.push(Call::from_any_provider(part.id.get(), name, time));
        }
    }
    Some(Parsed {
        calls,
        is_unfinished: message.time.completed.get().is_none(),
    })
}

impl Part<'_> {
    /// `None` unless the part is the call of a tool that could be an MCP server's.
    fn name(&self) -> Option<Name> {
        let tool = self.tool.get();
        if self.r#type.get() != "tool" || BUILT_IN.contains(&tool) {
            return None;
        }
        Name::new(tool, Separator::Unmarked)
    }
}
