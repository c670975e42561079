//! Reads a reply as JavaScript does, which takes more than a strict parser, and notes what a strict
//! one would refuse.

use std::borrow::Cow;

use mcptend_launch::without_lone_surrogates;
use serde_json::Value;

use crate::observation::{Observation, Oddity};
use crate::rpc::is_message;

/// The deepest nesting that serde_json reads, here as in the agents that are written in Rust.
const DEPTH_LIMIT: usize = 127;

/// A JSON-RPC message, with what had to be mended before it could be parsed.
pub(crate) struct Message {
    pub value: Value,
    pub oddities: Vec<Oddity>,
}

impl Message {
    /// `None` if the bytes are not JSON, or are JSON that is no message.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut oddities = Vec::new();
        let value = match serde_json::from_slice(bytes) {
            Ok(value) => value,
            Err(_) => serde_json::from_str(&mend(bytes, &mut oddities)).ok()?,
        };
        if !is_message(&value) {
            return None;
        }
        Some(Self { value, oddities })
    }

    /// Hands its oddities to the observation.
    pub fn noted_in(self, seen: &mut Observation) -> Value {
        for oddity in self.oddities {
            seen.note(oddity);
        }
        self.value
    }
}

/// Rewrites what serde_json refuses and JavaScript takes, and adds an oddity for each kind.
fn mend(bytes: &[u8], oddities: &mut Vec<Oddity>) -> String {
    let text = String::from_utf8_lossy(bytes);
    if matches!(text, Cow::Owned(_)) {
        oddities.push(Oddity::NotUtf8);
    }
    let whole = without_lone_surrogates(&text);
    if whole != text {
        oddities.push(Oddity::LoneSurrogate);
    }
    let shallow = without_deep_nesting(&whole);
    if shallow.len() < whole.len() {
        oddities.push(Oddity::DeepNesting);
    }
    shallow
}

/// Empties each object and list that lies at `DEPTH_LIMIT`.
fn without_deep_nesting(json: &str) -> String {
    let mut kept = String::with_capacity(json.len());
    let mut depth: usize = 0;
    let mut is_in_string = false;
    let mut is_escaped = false;
    for character in json.chars() {
        let depth_before = depth;
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' if is_in_string => is_escaped = true,
            '"' => is_in_string = !is_in_string,
            '{' | '[' if !is_in_string => depth += 1,
            '}' | ']' if !is_in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        // A bracket counts at the level outside it, so the emptied value keeps its own.
        if depth.min(depth_before) < DEPTH_LIMIT {
            kept.push(character);
        }
    }
    kept
}

#[test]
fn what_javascript_reads_is_read_and_noted() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (result, oddity) in [
        (&b"\"caf\xe9\""[..], Oddity::NotUtf8),
        (br#""cut \ud83d \" [""#, Oddity::LoneSurrogate),
        (deep.as_bytes(), Oddity::DeepNesting),
    ] {
        let reply = [br#"{"id": 1, "result": "#, result, b"}"].concat();
        assert_eq!(Message::parse(&reply).unwrap().oddities, [oddity]);
    }
    assert!(Message::parse(b"{\"id\": 1, \"result\": \xe9}").is_none());
}
