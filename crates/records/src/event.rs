//! One thing that a record says of a server. Events are what the journal stores.

use jiff::Timestamp;
use mcptend_model::IncidentKind;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::name::Name;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The same each time that its record is read.
    pub id: Digest,
    pub time: Timestamp,
    pub server: Name,
    /// Stands for the folder in which the agent ran, if the record tells it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<Digest>,
    pub what: What,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum What {
    Call(Answer),
    Started,
    Incident(IncidentKind, String),
    /// The error that a server printed before its output ended, which also happens when the agent quits.
    LastWords(String),
    /// The agent quit during a call, which its history shows as if the server had died.
    Interrupted,
}

/// How a call ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// What follows the event's name in the tool's full name.
    pub tool: String,
    pub millis: Option<u64>,
    pub bytes: Option<u64>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Succeeded,
    /// An error that is part of normal work. Its text is not kept.
    Mistake,
    /// An error that may be either, unless every call gets it.
    Unclear(String),
    Fault(IncidentKind, String),
    /// The server had died before the call.
    FoundDead,
}

impl Event {
    /// For a line of a log, which has no id of its own.
    pub fn of_line(line: &[u8], time: Timestamp, server: Name, what: What) -> Self {
        Self {
            id: Digest::of(&[line, String::from(server.clone()).as_bytes()]),
            time,
            server,
            folder: None,
            what,
        }
    }

    /// Its outside text, which is masked before it is stored.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match &mut self.what {
            What::Incident(_, text) | What::LastWords(text) => Some(text),
            What::Call(answer) => match &mut answer.outcome {
                Outcome::Unclear(text) | Outcome::Fault(_, text) => Some(text),
                _ => None,
            },
            What::Started | What::Interrupted => None,
        }
    }
}
