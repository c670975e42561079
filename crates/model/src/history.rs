//! What one agent's records show of one server in real use.

use std::collections::BTreeMap;

use jiff::Timestamp;
use mcptend_redact::Clean;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::incident::Incident;

/// Both lists have the oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    pub calls: Vec<ToolCall>,
    pub incidents: Vec<Incident>,
    /// When the agent last started the server with success, if it records that.
    pub last_start: Option<Timestamp>,
}

/// A call that reached the server, or was meant to. One that the user refused or cancelled is none.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    /// When it ended.
    pub time: Timestamp,
    pub tool: Clean,
    pub millis: Option<u64>,
    /// The size of its result.
    pub bytes: Option<u64>,
    pub has_failed: bool,
}

/// How often and when the records show a fault.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Seen {
    pub count: usize,
    #[schemars(with = "String")]
    pub first: Timestamp,
    #[schemars(with = "String")]
    pub last: Timestamp,
}

/// How many calls of one tool there were, and how many failed for any reason.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    pub calls: usize,
    pub failed: usize,
}

impl History {
    pub fn calls_by_tool(&self) -> BTreeMap<&Clean, Vec<&ToolCall>> {
        let mut by_tool: BTreeMap<&Clean, Vec<&ToolCall>> = BTreeMap::new();
        for call in &self.calls {
            by_tool.entry(&call.tool).or_default().push(call);
        }
        by_tool
    }

    /// For each tool that has failed at all.
    pub fn failures_by_tool(&self) -> BTreeMap<Clean, Failures> {
        let mut by_tool = BTreeMap::new();
        for (tool, calls) in self.calls_by_tool() {
            let failed = calls.iter().filter(|call| call.has_failed).count();
            if failed > 0 {
                let calls = calls.len();
                by_tool.insert(tool.clone(), Failures { calls, failed });
            }
        }
        by_tool
    }

    pub fn successes_after(&self, time: Timestamp) -> impl Iterator<Item = &ToolCall> {
        let first_later = self.calls.partition_point(|call| call.time <= time);
        self.calls[first_later..]
            .iter()
            .filter(|call| !call.has_failed)
    }
}
