//! Kimi Code: an event when a call starts, and one with its result.

use serde::Deserialize;

use super::call::Parsed;
use super::fields::{Raw, Text, Time, number_before, text_of_content};
use super::layout::{Layout, Reader, Transcripts};
use super::pairing::{Ending, Request, Waiting, cut, failed, succeeded};

pub const LAYOUT: Layout = Layout::Transcripts(Transcripts {
    is_transcript: |path| path.ends_with("wire.jsonl"),
    markers: &["\"mcp__"],
    open: |_, _| Box::new(Wire::default()),
});

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Line<'a> {
    time: Time,
    event: Step<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", rename_all = "camelCase")]
struct Step<'a> {
    r#type: Text<'a>,
    tool_call_id: Text<'a>,
    name: Text<'a>,
    args: Raw<'a>,
    result: Raw<'a>,
}

#[derive(Default)]
struct Wire(Waiting);

impl Reader for Wire {
    fn read(&mut self, record: &[u8]) -> Option<Parsed> {
        let Line { time, event } = serde_json::from_slice(record).ok()?;
        let id = event.tool_call_id.get();
        match event.r#type.get() {
            "tool.call" => {
                let joined = event.name.get().strip_prefix("mcp__")?;
                let request = Request::joined(id, joined, event.args.get(), time.get())?;
                Some(Parsed::of([self.0.start(request)]))
            }
            "tool.result" => self
                .0
                .end(id, time.get(), |arguments| event.ending(arguments))
                .map(Parsed::of_event),
            _ => None,
        }
    }

    fn is_waiting(&self) -> bool {
        !self.0.is_empty()
    }
}

impl Step<'_> {
    fn ending(&self, arguments: &str) -> Option<Ending> {
        let result = self.result.json();
        let output = text_of_content(&result["output"]);
        if result["isError"] == true {
            let own = output
                .strip_prefix("Tool \"")
                .and_then(|rest| rest.split_once("\" failed: "));
            return failed(own.map_or(&output, |(_tool, error)| error), arguments);
        }
        if output.starts_with("Tool output exceeded") {
            // The size in bytes ends the line before this one.
            return cut(number_before(&output, "\noutput_path:")?);
        }
        succeeded(output.len() as u64)
    }
}
