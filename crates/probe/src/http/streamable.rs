//! The Streamable HTTP transport: each message is a POST, answered with JSON or a stream of events.
//!
//! Each request runs as a task, since a server may hold its reply back until we have answered a
//! request that it sends on another stream. The tasks put what they receive into one inbox.

use std::time::Duration;

use futures_util::StreamExt;
use mcptend_process::excerpt;
use reqwest::header::HeaderValue;
use reqwest::{Method, Response, StatusCode};
use serde_json::Value;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::Instrument;

use super::client::Http;
use super::events::{EVENT_STREAM, Events, announces_endpoint, events_of, listen, message_in};
use super::response::{JSON, content_type, not_mcp, read_body, require_success};
use crate::json::Message;
use crate::observation::{Failure, Observation, Oddity, RpcError};
use crate::rpc::{VERSION_KEY, log_received, rpc_error};
use crate::session::Channel;

const SESSION_HEADER: &str = "mcp-session-id";
const VERSION_HEADER: &str = "mcp-protocol-version";
const INBOX_CAPACITY: usize = 16;
/// How often a stream is resumed for one reply.
const RESUMPTION_LIMIT: usize = 16;
const STREAM_TIMEOUT: Duration = Duration::from_millis(500);
const END_SESSION_TIMEOUT: Duration = Duration::from_secs(1);
/// The errors with which a server turns down the protocol version.
const VERSION_ERRORS: [i64; 2] = [-32022, -32602];

/// What a task puts into the inbox.
enum Incoming {
    SessionId(HeaderValue),
    Oddity(Oddity),
    Message(Message),
    Failed { request_id: Value, failure: Failure },
}

pub(super) struct Streamable {
    http: Http,
    /// Whether the agent names the agreed revision in a header of each later request.
    sends_protocol_header: bool,
    tasks: JoinSet<()>,
    to_inbox: Sender<Incoming>,
    inbox: Receiver<Incoming>,
    /// The id of the latest request. The failure of an earlier one is of no interest.
    awaited_id: Value,
    /// What the server sent for our notification, which takes no reply.
    notification_oddity: Option<Oddity>,
    /// Gets the status with which the optional stream is refused.
    stream_refusal: Option<oneshot::Receiver<u16>>,
}

impl Streamable {
    pub fn new(http: Http, sends_protocol_header: bool) -> Self {
        let (to_inbox, inbox) = mpsc::channel(INBOX_CAPACITY);
        Self {
            http,
            sends_protocol_header,
            tasks: JoinSet::new(),
            to_inbox,
            inbox,
            awaited_id: Value::Null,
            notification_oddity: None,
            stream_refusal: None,
        }
    }

    /// Waits a moment to learn whether the optional stream fails.
    pub async fn stream_failure(&mut self) -> Option<Oddity> {
        let refusal = timeout(STREAM_TIMEOUT, self.stream_refusal.take()?).await;
        let status = refusal.ok()?.ok()?;
        (status >= 500).then_some(Oddity::StreamFailed(status))
    }

    /// Tells a server that keeps sessions that ours is over.
    pub async fn end_session(self) {
        if self.http.headers.contains_key(SESSION_HEADER) {
            let request = self.http.request(Method::DELETE, &[], None);
            let _ = timeout(END_SESSION_TIMEOUT, request).await;
        }
    }

    fn start_request(&mut self, request: Value) {
        self.awaited_id = request["id"].clone();
        let http = self.http.clone();
        let inbox = self.to_inbox.clone();
        let task = async move {
            if let Err(failure) = exchange(http, &request, &inbox).await {
                let request_id = request["id"].clone();
                let failed = Incoming::Failed {
                    request_id,
                    failure,
                };
                let _ = inbox.send(failed).await;
            }
        };
        self.tasks.spawn(task.in_current_span());
    }

    async fn notify(&mut self, notification: &Value) -> Result<(), Failure> {
        let response = post(&self.http, notification).await?;
        if response.status() == StatusCode::OK {
            self.notification_oddity = oddity_of_answer(response).await?;
        }
        // Our only notification ends the handshake, after which the server may send requests.
        self.listen_for_requests();
        Ok(())
    }

    /// Opens the stream for the server's own requests. It is optional, so its failure ends nothing.
    fn listen_for_requests(&mut self) {
        let http = self.http.clone();
        let inbox = self.to_inbox.clone();
        let (refused, refusal) = oneshot::channel();
        self.stream_refusal = Some(refusal);
        let task = async move {
            let mut events = match listen(&http, None).await {
                Ok(events) => events,
                Err(Failure::Status(status)) => {
                    let _ = refused.send(status.code);
                    return;
                }
                Err(_) => return,
            };
            drop(refused);
            while let Some(event) = events.next().await {
                if let Some(message) = message_in(&event) {
                    let _ = inbox.send(Incoming::Message(message)).await;
                }
            }
        };
        self.tasks.spawn(task.in_current_span());
    }
}

impl Channel for Streamable {
    async fn send(&mut self, message: &Value) -> Result<(), Failure> {
        let is_notification = message.get("id").is_none();
        let is_reply = message.get("method").is_none();
        if is_notification {
            self.notify(message).await?;
        } else if is_reply {
            post(&self.http, message).await?;
        } else {
            self.start_request(message.clone());
        }
        Ok(())
    }

    async fn receive(&mut self, seen: &mut Observation) -> Result<Value, Failure> {
        if let Some(oddity) = self.notification_oddity.take() {
            seen.note(oddity);
        }
        loop {
            match self.inbox.recv().await.ok_or(Failure::HungUp)? {
                Incoming::SessionId(id) => {
                    self.http.headers.insert(SESSION_HEADER, id);
                }
                Incoming::Oddity(oddity) => seen.note(oddity),
                Incoming::Message(message) => return Ok(message.noted_in(seen)),
                Incoming::Failed {
                    request_id,
                    failure,
                } => {
                    if request_id == self.awaited_id {
                        return Err(failure);
                    }
                }
            }
        }
    }

    fn set_protocol(&mut self, protocol: &str) {
        if self.sends_protocol_header
            && let Ok(protocol) = HeaderValue::try_from(protocol)
        {
            self.http.headers.insert(VERSION_HEADER, protocol);
        }
    }
}

/// Posts a message, and returns the response if it is a success.
async fn post(http: &Http, message: &Value) -> Result<Response, Failure> {
    let mut headers = vec![("accept", "application/json, text/event-stream")];
    // A request of the newest revision repeats its version and its method in headers.
    if let Some(version) = message["params"]["_meta"][VERSION_KEY].as_str()
        && let Some(method) = message["method"].as_str()
    {
        headers.push((VERSION_HEADER, version));
        headers.push(("mcp-method", method));
        headers.extend(
            message["params"]["name"]
                .as_str()
                .map(|tool| ("mcp-name", tool)),
        );
    }
    let response = http.request(Method::POST, &headers, Some(message)).await?;
    require_success(response)
        .await
        .map_err(|failure| match version_error(&failure) {
            Some(error) => Failure::Refused(error),
            None => failure,
        })
}

/// The JSON-RPC error in the body of an HTTP 400 that turns down the protocol version.
fn version_error(failure: &Failure) -> Option<RpcError> {
    let Failure::Status(status) = failure else {
        return None;
    };
    if status.code != 400 {
        return None;
    }
    let body: Value = serde_json::from_str(&status.body).ok()?;
    let error = rpc_error(&body["error"]);
    if !VERSION_ERRORS.contains(&error.code) {
        return None;
    }
    log_received(&body);
    Some(error)
}

/// Posts a request, and delivers all that comes back up to its reply.
async fn exchange(
    mut http: Http,
    request: &Value,
    inbox: &Sender<Incoming>,
) -> Result<(), Failure> {
    let response = post(&http, request).await?;
    if request["method"] == "initialize"
        && let Some(id) = response.headers().get(SESSION_HEADER)
    {
        // This copy of the client needs it too, in case the stream must be resumed.
        http.headers.insert(SESSION_HEADER, id.clone());
        deliver(inbox, Incoming::SessionId(id.clone())).await?;
        if response.headers().get_all(SESSION_HEADER).iter().count() > 1 {
            deliver(inbox, Incoming::Oddity(Oddity::RepeatedSessionHeader)).await?;
        }
    }
    match content_type(&response).as_str() {
        JSON => deliver_json(response, inbox).await,
        EVENT_STREAM => deliver_stream(&http, events_of(response), inbox).await,
        _ => Err(not_mcp(response).await),
    }
}

async fn deliver_json(response: Response, inbox: &Sender<Incoming>) -> Result<(), Failure> {
    let body = read_body(response).await?;
    let Some(reply) = Message::parse(&body) else {
        return Err(Failure::NotMcp {
            content_type: JSON.into(),
            body: excerpt(&body),
        });
    };
    deliver(inbox, Incoming::Message(reply)).await
}

/// Delivers the messages of a stream, up to the first reply.
async fn deliver_stream(
    http: &Http,
    mut events: Events,
    inbox: &Sender<Incoming>,
) -> Result<(), Failure> {
    let mut last_event_id = None;
    let mut retry_millis = 0;
    for _ in 0..RESUMPTION_LIMIT {
        while let Some(event) = events.next().await {
            // The server speaks HTTP+SSE instead.
            if announces_endpoint(&event) {
                return Err(Failure::NotMcp {
                    content_type: EVENT_STREAM.into(),
                    body: "event: endpoint".into(),
                });
            }
            if let Some(message) = message_in(&event) {
                let is_reply = message.value.get("method").is_none();
                deliver(inbox, Incoming::Message(message)).await?;
                if is_reply {
                    return Ok(());
                }
            }
            last_event_id = event.id.or(last_event_id);
            retry_millis = event.retry.unwrap_or(retry_millis);
        }
        // A server may end the stream early and have us come back for the reply.
        let resume_after = last_event_id.as_deref().ok_or(Failure::HungUp)?;
        sleep(Duration::from_millis(retry_millis)).await;
        events = listen(http, Some(resume_after))
            .await
            .map_err(|_| Failure::HungUp)?;
    }
    Err(Failure::HungUp)
}

async fn deliver(inbox: &Sender<Incoming>, incoming: Incoming) -> Result<(), Failure> {
    inbox.send(incoming).await.map_err(|_| Failure::HungUp)
}

/// A notification is due 202 with no body. This is what came with 200 instead.
async fn oddity_of_answer(response: Response) -> Result<Option<Oddity>, Failure> {
    // A stream need not end.
    if content_type(&response) == EVENT_STREAM {
        return Ok(None);
    }
    let body = read_body(response).await?;
    let oddity = match serde_json::from_slice(&body).inspect(log_received) {
        Ok(_) => Oddity::JsonForNotification,
        Err(_) if body.is_empty() => Oddity::EmptyOkForNotification,
        Err(_) => Oddity::TextForNotification,
    };
    Ok(Some(oddity))
}
