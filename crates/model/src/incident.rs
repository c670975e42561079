//! Something that went wrong with a server while an agent was really using it.

use jiff::Timestamp;
use mcptend_redact::Clean;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Incident {
    pub time: Timestamp,
    pub kind: IncidentKind,
    /// The tool that was being called.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<Clean>,
    /// What the agent or the server said of it. It is never an argument or a result.
    pub text: Clean,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum IncidentKind {
    FailedStart,
    /// Its process ended, in a call or while idle.
    Death,
    /// The wrapper started it again.
    Restart,
    /// It printed something other than a message on stdout.
    Junk,
    /// It wrote more to stderr than an agent can be relied on to read.
    StderrFlood,
    LostSession,
    RefusedCredential,
    Timeout,
    /// A call failed through a fault in the server, or in a service behind it.
    ServerError,
    /// A result broke the tool's output schema.
    BadOutput,
    /// A result was too large for the agent.
    HugeResult,
}

impl Incident {
    /// As in "timed out in a call of report".
    pub fn title(&self) -> String {
        match &self.tool {
            Some(tool) => format!("{} in a call of {tool}", self.kind.label()),
            None => self.kind.label().into(),
        }
    }
}

impl IncidentKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::FailedStart => "did not start",
            Self::Death => "died",
            Self::Restart => "restarted",
            Self::Junk => "junk on stdout",
            Self::StderrFlood => "flooded stderr",
            Self::LostSession => "session lost",
            Self::RefusedCredential => "credential refused",
            Self::Timeout => "timed out",
            Self::ServerError => "server error",
            Self::BadOutput => "result breaks its schema",
            Self::HugeResult => "result too large",
        }
    }
}
