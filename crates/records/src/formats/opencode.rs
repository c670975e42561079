//! OpenCode: a part of type `tool`, changed in place as the call proceeds. Nothing marks a tool as an MCP server's.

use serde::Deserialize;

use super::call::{Call, Parsed, millis_between};
use super::fields::{Raw, Text, Time, number_before};
use super::layout::{Layout, Table};
use super::pairing::{cut, failed, succeeded};
use crate::event::Answer;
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
    input: Raw<'a>,
    #[serde(alias = "content")]
    output: Raw<'a>,
    error: Raw<'a>,
    metadata: Raw<'a>,
    time: Times,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Times {
    #[serde(alias = "created")]
    start: Time,
    #[serde(alias = "completed")]
    end: Time,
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
    let times = &part.state.time;
    let mut parsed = Parsed {
        is_unfinished: part.state.status.get() == "running",
        ..Parsed::default()
    };
    let answer = part.answer(&name, times);
    let call = Call::from_any_provider(part.call_id.get(), name, times.start.get());
    parsed.add(call, times.end.get(), answer);
    Some(parsed)
}

/// A row of `session_message`, which holds all the parts of a message.
fn parse_message(message: &[u8]) -> Option<Parsed> {
    let message: Message = serde_json::from_slice(message).ok()?;
    let mut parsed = Parsed {
        is_unfinished: message.time.end.get().is_none(),
        ..Parsed::default()
    };
    for part in &message.content {
        if let Some(name) = part.name() {
            let answer = part.answer(&name, &part.time);
            let call = Call::from_any_provider(part.id.get(), name, part.time.start.get());
            parsed.add(call, part.time.end.get(), answer);
        }
    }
    Some(parsed)
}

impl Part<'_> {
    /// `None` while the call runs, and for one that was refused or cancelled.
    fn answer(&self, name: &Name, times: &Times) -> Option<Answer> {
        let state = &self.state;
        let (outcome, bytes) = match state.status.get() {
            "completed" => match state.size_before_cut() {
                Some(size) => cut(size)?,
                None => succeeded(state.output.size())?,
            },
            "error" => {
                let error = state.error.json();
                let text = error.as_str().or(error["message"].as_str())?;
                failed(text, state.input.get())?
            }
            _ => return None,
        };
        Some(Answer {
            tool: name.rest_of(self.tool.get()).into(),
            millis: millis_between(times.start.get(), times.end.get()),
            bytes,
            outcome,
        })
    }

    /// `None` unless the part is the call of a tool that could be an MCP server's.
    fn name(&self) -> Option<Name> {
        let tool = self.tool.get();
        if self.r#type.get() != "tool" || BUILT_IN.contains(&tool) {
            return None;
        }
        Name::new(tool, Separator::Unmarked)
    }
}

impl State<'_> {
    /// `None` if the output is whole. Lines that were cut are taken to be as long as those that were kept.
    fn size_before_cut(&self) -> Option<u64> {
        if self.metadata.json()["truncated"] != true {
            return None;
        }
        let kept = self.output.get();
        let cut = number_before(kept, " bytes truncated...").or_else(|| {
            let line_length = kept.len() / kept.split("\\n").count();
            Some(number_before(kept, " lines truncated...")?.saturating_mul(line_length as u64))
        })?;
        Some(self.output.size().saturating_add(cut))
    }
}
