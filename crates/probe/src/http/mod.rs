//! A server behind a URL.

mod client;
mod events;
mod sign_in;
mod sse;
mod streamable;

use std::time::{Duration, Instant};

use mcptend_launch::{Client, Discovery, Endpoint, Transport, Variables};
use mcptend_redact::Secret;
use serde_json::{Map, Value};
use tokio::time::timeout;

use self::client::Http;
pub use self::client::fetch_local;
use self::sse::Sse;
use self::streamable::Streamable;
use crate::session::{Channel, Session};
use crate::{Failure, Observation, Stage, Status, capture};

const SIDE_REQUEST_LIMIT: Duration = Duration::from_secs(10);

pub(crate) async fn probe(endpoint: &Endpoint, client: &Client, started: Instant) -> Observation {
    let patience = SIDE_REQUEST_LIMIT.min(client.start_limit);
    let made = match made_headers(endpoint, patience).await {
        Ok(made) => made,
        Err(reason) => {
            return Observation {
                failure: Some(Failure::HeaderCommand(reason)),
                ..Observation::default()
            };
        }
    };
    let mut seen = match Http::new(endpoint, &made, &client.user_agent) {
        Ok(http) => {
            let mut seen = first_that_fits(&endpoint.transports, &http, client, started).await;
            if let Some(Failure::Status(
                status @ Status {
                    code: 401 | 403, ..
                },
            )) = &mut seen.failure
                && let Ok(sign_in) = timeout(
                    patience,
                    sign_in::discover(endpoint, &http.url, status.challenge.as_deref()),
                )
                .await
            {
                status.sign_in = sign_in;
            }
            seen
        }
        Err(failure) => Observation {
            failure: Some(failure),
            ..Observation::default()
        },
    };
    seen.secrets = made.iter().map(|(_, value)| Secret::new(value)).collect();
    seen
}

async fn made_headers(endpoint: &Endpoint, limit: Duration) -> Result<Variables, String> {
    let Some(command) = &endpoint.header_command else {
        return Ok(Variables::default());
    };
    let printed = serde_json::from_str::<Map<String, Value>>(&capture(command, limit).await?).ok();
    let headers = printed.and_then(|headers| {
        headers
            .iter()
            .map(|(name, value)| Some((name, value.as_str()?)))
            .collect()
    });
    headers.ok_or_else(|| "it does not print a JSON object of strings".into())
}

async fn first_that_fits(
    transports: &[Transport],
    http: &Http,
    client: &Client,
    started: Instant,
) -> Observation {
    let mut first_misfit = None;
    for &transport in transports {
        let seen = if transport == Transport::Sse {
            converse(
                &mut Sse::new(http.clone()),
                client,
                Discovery::Never,
                started,
            )
            .await
        } else {
            let mut channel = Streamable::new(http.clone(), client.sends_protocol_header);
            let seen = converse(&mut channel, client, client.discovery, started).await;
            channel.end_session().await;
            seen
        };
        let seen = Observation {
            transport: Some(transport),
            ..seen
        };
        let is_misfit = match &seen.failure {
            Some(failure @ Failure::Status(Status { code: 400..500, .. })) => {
                !failure.is_unauthorized()
            }
            Some(Failure::NotMcp { .. }) => true,
            _ => false,
        };
        let got_nowhere = seen.stage < Stage::Listing
            && seen
                .failure
                .as_ref()
                .is_some_and(|failure| !failure.is_unauthorized());
        match (got_nowhere, first_misfit.is_some()) {
            (true, true) => break,
            (true, false) if is_misfit => first_misfit = Some(seen),
            _ => return seen,
        }
    }
    first_misfit.unwrap_or_default()
}

async fn converse(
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
        session.count_the_rest().await;
    }
    Observation {
        failure,
        elapsed,
        ..seen
    }
}
