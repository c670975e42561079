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
    /// Whether white space around a header's value is left out.
    pub trims_headers: bool,
    /// Prints a JSON object of headers, which win over `headers`.
    pub header_command: Option<Process>,
    /// Files of certificate authorities that the agent trusts besides the system's.
    pub extra_roots: Vec<PathBuf>,
    /// Whether a server may use one of those as its own certificate.
    pub takes_self_signed: bool,
    pub verifies_certificates: bool,
    /// The agent's `http_proxy`, `https_proxy` and `no_proxy`. With neither of the first two, the system's proxy
    /// counts. `None` for an agent that uses no proxy.
    pub proxies: Option<Variables>,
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
