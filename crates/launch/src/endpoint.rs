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
    /// It has white space that the agent does not escape or leave out.
    pub is_url_refused: bool,
    /// Tried in this order.
    pub transports: Vec<Transport>,
    pub headers: Variables,
    pub header_encoding: HeaderEncoding,
    /// Whether white space around a header's value is left out.
    pub trims_headers: bool,
    /// Prints a JSON object of headers, which win over `headers`.
    pub header_command: Option<Process>,
    /// Files of certificate authorities that the agent trusts besides the system's.
    pub extra_roots: Vec<PathBuf>,
    /// Whether a server may use one of those as its own certificate.
    pub takes_self_signed: bool,
    /// Whether that variable leaves the system's authorities as they are. Our TLS library lets it replace them.
    pub ignores_ssl_cert_file: bool,
    pub verifies_certificates: bool,
    /// The agent's `http_proxy`, `https_proxy` and `no_proxy`. With neither of the first two, the system's proxy
    /// counts. `None` for an agent that uses no proxy.
    pub proxies: Option<Variables>,
}

/// How a header's characters become bytes. One that the encoding lacks cannot be sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HeaderEncoding {
    #[default]
    Utf8,
    /// As in JavaScript's `fetch`.
    Latin1,
    /// It has only the characters of Latin-1, and sends them as UTF-8.
    #[serde(rename = "latin1-as-utf8")]
    Latin1AsUtf8,
    /// As in Python's httpx.
    Ascii,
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
