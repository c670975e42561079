//! Reads HTTP responses, of bounded size, and turns what went wrong into a [`Failure`].

use std::error::Error;
use std::time::Duration;

use mcptend_process::excerpt;
use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, HeaderName, WWW_AUTHENTICATE};
use tokio::time::timeout;

use crate::limits::MESSAGE_LIMIT;
use crate::observation::{Failure, NetworkFault, SignIn, Status};

pub(super) const JSON: &str = "application/json";

/// A body that only explains a failure is not worth waiting for.
const ERROR_BODY_TIMEOUT: Duration = Duration::from_millis(500);

/// The headers that tell who has turned a request down, and why. No other is kept, since it may hold a cookie.
const TELLING_HEADERS: [&str; 8] = [
    "allow",
    "cf-mitigated",
    "retry-after",
    "server",
    "x-amzn-errortype",
    "x-amzn-waf-action",
    "x-deny-reason",
    "x-vercel-mitigated",
];

/// Words in the text of an error, and the fault that each shows. The first match wins.
const FAULT_WORDS: [(&str, NetworkFault); 7] = [
    ("tunnel", NetworkFault::Proxy),
    ("dns error", NetworkFault::UnknownHost),
    ("refused", NetworkFault::Refused),
    ("fatal alert", NetworkFault::Handshake),
    ("peer is incompatible", NetworkFault::Handshake),
    ("certificate", NetworkFault::Certificate),
    ("corrupt message", NetworkFault::NotTls),
];

pub(super) fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// The media type in lower case, without parameters. It is empty if there is none.
pub(super) fn content_type(response: &Response) -> String {
    let value = header(response, CONTENT_TYPE).unwrap_or_default();
    let media_type = value.split(';').next().unwrap_or_default();
    media_type.trim().to_lowercase()
}

pub(super) async fn require_success(response: Response) -> Result<Response, Failure> {
    if response.status().is_success() {
        return Ok(response);
    }
    Err(Failure::Status(Status {
        code: response.status().as_u16(),
        headers: telling_headers(&response),
        challenge: header(&response, WWW_AUTHENTICATE).map(str::to_owned),
        body: error_body(response).await,
        sign_in: SignIn::Unknown,
    }))
}

fn telling_headers(response: &Response) -> Vec<(&'static str, String)> {
    let mut found = Vec::new();
    for name in TELLING_HEADERS {
        if let Some(value) = response.headers().get(name) {
            found.push((name, excerpt(value.as_bytes())));
        }
    }
    found
}

/// The failure for a response of a type that the transport does not use.
pub(super) async fn not_mcp(response: Response) -> Failure {
    Failure::NotMcp {
        content_type: content_type(&response),
        body: error_body(response).await,
    }
}

async fn error_body(response: Response) -> String {
    match timeout(ERROR_BODY_TIMEOUT, read_body(response)).await {
        Ok(Ok(body)) => excerpt(&body),
        _ => String::new(),
    }
}

pub(super) async fn read_body(mut response: Response) -> Result<Vec<u8>, Failure> {
    let mut body = Vec::new();
    loop {
        match response.chunk().await {
            Ok(Some(chunk)) if body.len() + chunk.len() > MESSAGE_LIMIT => {
                return Err(Failure::Flooded);
            }
            Ok(Some(chunk)) => body.extend(chunk),
            Err(error) if body.is_empty() => return Err(network_failure(error)),
            // Agents put up with a server that ends a body by dropping the TLS connection.
            Ok(None) | Err(_) => return Ok(body),
        }
    }
}

/// Classes an error by the text of all its causes, and quotes the innermost.
pub(super) fn network_failure(error: reqwest::Error) -> Failure {
    // The URL may hold a secret, or one of the words that are looked for.
    let error = error.without_url();
    let outermost: &dyn Error = &error;
    let mut causes: Vec<String> = std::iter::successors(Some(outermost), |&error| error.source())
        .map(ToString::to_string)
        .collect();
    let text = causes.join(": ").to_lowercase();
    let fault = FAULT_WORDS
        .into_iter()
        .find(|(words, _)| text.contains(words))
        .map_or(NetworkFault::Other, |(_, fault)| fault);
    Failure::Network(fault, causes.pop().unwrap_or_default())
}
