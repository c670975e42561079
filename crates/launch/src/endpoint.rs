//! A server that is contacted over HTTP.

use std::path::PathBuf;

use mcptend_redact::Secret;
use serde::{Deserialize, Serialize};

use crate::process::Process;
use crate::variables::Variables;

/// A server's URL, and how the agent makes its requests to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub url: Secret,
    /// Tried in this order.
    pub transports: Vec<Transport>,
    pub headers: Variables,
    /// Whether the headers are sent as Latin-1 rather than UTF-8.
    pub has_latin1_headers: bool,
    /// Prints a JSON object of headers, which win over `headers`.
    pub header_command: Option<Process>,
    /// Certificate authorities that the agent trusts besides the system's.
    pub extra_roots: Option<PathBuf>,
    pub verifies_certificates: bool,
}

/// How MCP messages travel between client and server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Transport {
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The HTTP+SSE transport of 2024-11-05.
    Sse,
}

impl Transport {
    /// The name that messages use for it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Http => "Streamable HTTP",
            Self::Sse => "legacy SSE",
        }
    }
}
