//! Probes a server behind a URL, over Streamable HTTP or the older HTTP+SSE.

mod certificates;
mod client;
mod events;
mod response;
mod sign_in;
mod sse;
mod streamable;

use std::time::{Duration, Instant};

use mcptend_launch::{Client, Discovery, Endpoint, Transport, Variables};
use mcptend_process::capture;
use mcptend_redact::Secret;
use serde_json::{Map, Value};
use tokio::time::timeout;

use self::client::Http;
pub use self::client::fetch_local;
use self::sse::Sse;
use self::streamable::Streamable;
use crate::observation::{Failure, Observation, Stage};
use crate::session::{Channel, Session};

/// The time for each step beside the conversation: the header command, and the sign-in details.
const SIDE_STEP_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) async fn probe(endpoint: &Endpoint, client: &Client) -> Observation {
    let started = Instant::now();
    let side_limit = SIDE_STEP_TIMEOUT.min(client.start_limit);
    let command_headers = match run_header_command(endpoint, side_limit).await {
        Ok(headers) => headers,
        Err(reason) => return Observation::failed(Failure::HeaderCommand(reason)),
    };
    let mut seen = match Http::new(endpoint, &command_headers, &client.user_agent) {
        Ok(http) => {
            let mut seen = try_transports(&endpoint.transports, &http, client, started).await;
            add_sign_in(&mut seen, endpoint, client, &http, side_limit).await;
            seen
        }
        Err(failure) => Observation::failed(failure),
    };
    seen.secrets = command_headers
        .iter()
        .map(|(_, value)| Secret::new(value))
        .collect();
    seen
}

/// The headers that the endpoint's command prints, if it has one.
async fn run_header_command(endpoint: &Endpoint, limit: Duration) -> Result<Variables, String> {
    let Some(command) = &endpoint.header_command else {
        return Ok(Variables::default());
    };
    let output = capture(command, limit).await?;
    parse_headers(&output).ok_or_else(|| "it does not print a JSON object of strings".into())
}

fn parse_headers(json: &str) -> Option<Variables> {
    let headers: Map<String, Value> = serde_json::from_str(json).ok()?;
    headers
        .iter()
        .map(|(name, value)| Some((name, value.as_str()?)))
        .collect()
}

/// If the server asked for a credential, adds what it publishes about signing in.
async fn add_sign_in(
    seen: &mut Observation,
    endpoint: &Endpoint,
    client: &Client,
    http: &Http,
    limit: Duration,
) {
    let Some(Failure::Status(status)) = &mut seen.failure else {
        return;
    };
    if !status.is_unauthorized() {
        return;
    }
    let discovery = sign_in::discover(endpoint, client, &http.url, status.challenge.as_deref());
    if let Ok(sign_in) = timeout(limit, discovery).await {
        status.sign_in = sign_in;
    }
}

/// Tries the first transport, and the next if the server seems to speak another. Of two failures, the one that got
/// further counts, and else the first.
async fn try_transports(
    transports: &[Transport],
    http: &Http,
    client: &Client,
    started: Instant,
) -> Observation {
    let mut earlier: Option<Try> = None;
    for &transport in transports {
        let latest = try_transport(transport, http, client, started).await;
        let Some(failure) = &latest.seen.failure else {
            return latest.seen;
        };
        if latest.seen.stage >= Stage::Listing {
            return latest.seen;
        }
        if let Some(earlier) = earlier {
            let found_nothing = matches!(&earlier.seen.failure, Some(Failure::Status(status)) if matches!(status.code, 404 | 405));
            let only_stream_opened = found_nothing && latest.seen.lacks_endpoint_event;
            let got_further =
                latest.was_understood || only_stream_opened || failure.is_unauthorized();
            return if got_further && !earlier.was_understood {
                latest.seen
            } else {
                earlier.seen
            };
        }
        if failure.is_unauthorized() || !suggests_another_transport(failure) {
            return latest.seen;
        }
        earlier = Some(latest);
    }
    earlier.map(|earlier| earlier.seen).unwrap_or_default()
}

/// What came of one transport.
struct Try {
    seen: Observation,
    /// Whether the server has shown that it speaks this transport.
    was_understood: bool,
}

fn suggests_another_transport(failure: &Failure) -> bool {
    match failure {
        Failure::Status(status) => (400..500).contains(&status.code),
        Failure::NotMcp { .. } => true,
        _ => false,
    }
}

async fn try_transport(
    transport: Transport,
    http: &Http,
    client: &Client,
    started: Instant,
) -> Try {
    let mut tried = if transport == Transport::Sse {
        let mut channel = Sse::new(http.clone());
        let mut seen = run_session(&mut channel, client, Discovery::Never, started).await;
        seen.message_path = channel.message_path();
        seen.replies_in_post = channel.got_json_back;
        seen.lacks_endpoint_event = channel.is_open() && !channel.has_announced;
        Try {
            seen,
            was_understood: channel.has_announced,
        }
    } else {
        let mut channel = Streamable::new(http.clone(), client.sends_protocol_header);
        let mut seen = run_session(&mut channel, client, client.discovery, started).await;
        if client.needs_stream
            && let Some(oddity) = channel.stream_failure().await
        {
            seen.note(oddity);
        }
        channel.end_session().await;
        Try {
            was_understood: seen.step == "notifications/initialized",
            seen,
        }
    };
    tried.seen.transport = Some(transport);
    tried
}

async fn run_session(
    channel: &mut impl Channel,
    client: &Client,
    discovery: Discovery,
    started: Instant,
) -> Observation {
    let mut seen = Observation::default();
    let mut session = Session::new(channel, client, &mut seen);
    let failure = session.open(discovery).await.err();
    let elapsed = started.elapsed();
    if failure.is_none() {
        session.count_prompts_and_resources().await;
    }
    Observation {
        failure,
        elapsed,
        ..seen
    }
}
