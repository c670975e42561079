//! Hermes: the message with a tool's result. It names the real tool even where the model went through `tool_call`.

use serde::Deserialize;

use super::call::{Call, Parsed};
use super::fields::{Text, Time};
use super::layout::{Layout, Table};
use crate::name::Name;

pub const LAYOUT: Layout = Layout::Database(&[Table {
    name: "messages",
    key: "id || ' ' || timestamp",
    filter: "role = 'tool' AND (ifnull(tool_name, '') = '' OR tool_name GLOB 'mcp*')",
    records: &[
        // Up to 0.14 the result has no name, which is then in the message that asked.
        "json_object('id', CAST(tool_call_id AS TEXT), 'name', CAST(tool_name AS TEXT), 'time', timestamp * 1000,
            'asked', CASE WHEN ifnull(tool_name, '') = '' THEN (
                SELECT CAST(tool_calls AS TEXT) FROM messages AS earlier
                WHERE session_id = messages.session_id AND id < messages.id AND role = 'assistant'
                ORDER BY id DESC LIMIT 1) END)",
        "json_object('name', CAST(tool_name AS TEXT), 'time', timestamp * 1000)",
    ],
    parse,
}]);

/// A tool's result, as the SQL above puts it together.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Answer<'a> {
    id: Text<'a>,
    name: Text<'a>,
    time: Time,
    /// The calls of the message that asked, as JSON. Only for a result that has no name.
    asked: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Request<'a> {
    id: Text<'a>,
    function: Function<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Function<'a> {
    name: Text<'a>,
}

fn parse(row: &[u8]) -> Option<Parsed> {
    let answer: Answer = serde_json::from_slice(row).ok()?;
    let name = Name::prefixed(answer.name.get()).or_else(|| answer.name_in_request())?;
    let call = Call::from_any_provider(answer.id.get(), name, answer.time.get());
    Some(Parsed::of([call]))
}

impl Answer<'_> {
    fn name_in_request(&self) -> Option<Name> {
        let requests: Vec<Request> = serde_json::from_str(self.asked.get()).ok()?;
        let request = requests
            .iter()
            .find(|request| request.id.get() == self.id.get())?;
        Name::prefixed(request.function.name.get())
    }
}
