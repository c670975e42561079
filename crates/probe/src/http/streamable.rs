//! Streamable HTTP. Each request runs as a task, since a server may hold its reply back until we have answered a
//! question that it asks on another stream.

use std::time::Duration;

use futures_util::StreamExt;
use reqwest::header::HeaderValue;
use reqwest::{Method, Response};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::client::{Http, content_type, not_mcp, read, require_success};
use super::events::{EVENT_STREAM, events, listen, message};
use crate::json::Message;
use crate::session::{Channel, VERSION_KEY, is_message, rpc_error};
use crate::{Failure, Observation, Oddity, excerpt};

const SESSION_HEADER: &str = "mcp-session-id";
const VERSION_HEADER: &str = "mcp-protocol-version";
const RESUMPTION_LIMIT: usize = 16;
/// The errors with which a server turns down the protocol version.
const VERSION_ERRORS: [i64; 2] = [-32022, -32602];

enum Incoming {
    Session(HeaderValue),
    Message(Message),
    Failed { request: Value, failure: Failure },
}

pub(super) struct Streamable {
    http: Http,
    sends_protocol_header: bool,
    tasks: JoinSet<()>,
    inbox: (mpsc::Sender<Incoming>, mpsc::Receiver<Incoming>),
    awaited: Value,
    answered_notification: bool,
}

impl Streamable {
    pub fn new(http: Http, sends_protocol_header: bool) -> Self {
        Self {
            http,
            sends_protocol_header,
            tasks: JoinSet::new(),
            inbox: mpsc::channel(16),
            awaited: Value::Null,
            answered_notification: false,
        }
    }

    pub async fn end_session(self) {
        if self.http.headers.contains_key(SESSION_HEADER) {
            let _ = tokio::time::timeout(
                Duration::from_secs(1),
                self.http.request(Method::DELETE, &[], None),
            )
            .await;
        }
    }

    /// The stream is optional, so its failures are of no interest.
    fn listen_for_questions(&mut self) {
        let (http, inbox) = (self.http.clone(), self.inbox.0.clone());
        self.tasks.spawn(async move {
            let Ok(mut events) = listen(&http, None).await else {
                return;
            };
            while let Some(event) = events.next().await {
                if let Some(message) = message(&event) {
                    let _ = inbox.send(Incoming::Message(message)).await;
                }
            }
        });
    }
}

impl Channel for Streamable {
    async fn send(&mut self, message: &Value) -> Result<(), Failure> {
        let is_notification = message.get("id").is_none();
        if is_notification || message.get("method").is_none() {
            let response = post(&self.http, message).await?;
            if is_notification {
                if response.status() != 202 && content_type(&response) == "application/json" {
                    self.answered_notification = serde_json::from_slice(&read(response).await?)
                        .is_ok_and(|body| is_message(&body));
                }
                self.listen_for_questions();
            }
            return Ok(());
        }
        self.awaited = message["id"].clone();
        let (http, inbox, message) = (self.http.clone(), self.inbox.0.clone(), message.clone());
        self.tasks.spawn(async move {
            if let Err(failure) = exchange(http, &message, &inbox).await {
                let _ = inbox
                    .send(Incoming::Failed {
                        request: message["id"].clone(),
                        failure,
                    })
                    .await;
            }
        });
        Ok(())
    }

    async fn receive(&mut self, seen: &mut Observation) -> Result<Value, Failure> {
        if self.answered_notification {
            seen.note(Oddity::StrayReply);
        }
        loop {
            match self.inbox.1.recv().await.ok_or(Failure::HungUp)? {
                Incoming::Session(id) => drop(self.http.headers.insert(SESSION_HEADER, id)),
                Incoming::Message(message) => return Ok(message.noted_in(seen)),
                Incoming::Failed { request, failure } if request == self.awaited => {
                    return Err(failure);
                }
                Incoming::Failed { .. } => {}
            }
        }
    }

    fn agree_on(&mut self, protocol: &str) {
        if let Some(protocol) = HeaderValue::try_from(protocol)
            .ok()
            .filter(|_| self.sends_protocol_header)
        {
            self.http.headers.insert(VERSION_HEADER, protocol);
        }
    }
}

async fn post(http: &Http, message: &Value) -> Result<Response, Failure> {
    let mut headers = vec![("accept", "application/json, text/event-stream")];
    if let (Some(version), Some(method)) = (
        message["params"]["_meta"][VERSION_KEY].as_str(),
        message["method"].as_str(),
    ) {
        headers.extend([(VERSION_HEADER, version), ("mcp-method", method)]);
    }
    require_success(http.request(Method::POST, &headers, Some(message)).await?)
        .await
        .map_err(|failure| match &failure {
            Failure::Status(status) if status.code == 400 => {
                let error = serde_json::from_str::<Value>(&status.body)
                    .ok()
                    .map(|body| rpc_error(&body["error"]));
                error
                    .filter(|error| VERSION_ERRORS.contains(&error.code))
                    .map_or(failure, Failure::Refused)
            }
            _ => failure,
        })
}

async fn exchange(
    mut http: Http,
    request: &Value,
    inbox: &mpsc::Sender<Incoming>,
) -> Result<(), Failure> {
    let deliver = async |incoming| inbox.send(incoming).await.map_err(|_| Failure::HungUp);
    let response = post(&http, request).await?;
    if let Some(id) = response
        .headers()
        .get(SESSION_HEADER)
        .filter(|_| request["method"] == "initialize")
    {
        http.headers.insert(SESSION_HEADER, id.clone());
        deliver(Incoming::Session(id.clone())).await?;
    }
    let content_type = content_type(&response);
    if content_type == "application/json" {
        let body = read(response).await?;
        let reply = Message::parse(&body);
        return deliver(Incoming::Message(reply.ok_or(Failure::NotMcp {
            content_type,
            body: excerpt(&body),
        })?))
        .await;
    } else if content_type != EVENT_STREAM {
        return Err(not_mcp(response).await);
    }
    let (mut stream, mut last_event, mut retry) = (events(response), None, 0);
    for _ in 0..RESUMPTION_LIMIT {
        while let Some(event) = stream.next().await {
            if event.event.as_deref() == Some("endpoint") {
                return Err(Failure::NotMcp {
                    content_type,
                    body: "event: endpoint".into(),
                });
            } else if let Some(message) = message(&event) {
                let is_reply = message.value.get("method").is_none();
                deliver(Incoming::Message(message)).await?;
                if is_reply {
                    return Ok(());
                }
            }
            (last_event, retry) = (event.id.or(last_event), event.retry.unwrap_or(retry));
        }
        // A server may end the stream early and have us come back for the reply.
        let resume_at = last_event.as_deref().ok_or(Failure::HungUp)?;
        tokio::time::sleep(Duration::from_millis(retry)).await;
        stream = listen(&http, Some(resume_at))
            .await
            .map_err(|_| Failure::HungUp)?;
    }
    Err(Failure::HungUp)
}
