//! The HTTP+SSE transport of 2024-11-05: the server's messages come on one stream, and ours are
//! posted to the address that it announces there.

use futures_util::StreamExt;
use reqwest::{Method, StatusCode};
use serde_json::Value;

use super::client::Http;
use super::events::{Events, announces_endpoint, listen, message_in};
use super::response::{JSON, content_type, require_success};
use crate::observation::{Failure, Observation};
use crate::session::Channel;

pub(super) struct Sse {
    http: Http,
    /// `None` until the first message is sent.
    events: Option<Events>,
    /// Whether the server has named an address for posts, which shows that it speaks this transport.
    pub has_announced: bool,
    /// Whether a post was answered with 200 and JSON.
    pub got_json_back: bool,
}

impl Sse {
    pub fn new(http: Http) -> Self {
        Self {
            http,
            events: None,
            has_announced: false,
            got_json_back: false,
        }
    }

    pub fn is_open(&self) -> bool {
        self.events.is_some()
    }

    pub fn message_path(&self) -> Option<String> {
        self.has_announced.then(|| self.http.url.path().into())
    }

    /// Opens the stream, and points the client at the address for posts.
    async fn connect(&mut self) -> Result<(), Failure> {
        let events = self.events.insert(listen(&self.http, None).await?);
        let announced = loop {
            let event = events.next().await.ok_or(Failure::HungUp)?;
            if announces_endpoint(&event) {
                break event.data.unwrap_or_default();
            }
        };
        self.has_announced = true;
        match self.http.url.join(announced.trim()) {
            // The posts carry the entry's headers, which must reach no other origin.
            Ok(url) if url.origin() == self.http.url.origin() => {
                self.http.url = url;
                Ok(())
            }
            Ok(url) => Err(Failure::Malformed(format!(
                "its endpoint event asks for messages at another origin, {}, which agents refuse; behind a proxy, \
                it must be told its public address",
                url.origin().ascii_serialization()
            ))),
            Err(_) => Err(Failure::Malformed(
                "its endpoint event holds no address".into(),
            )),
        }
    }
}

impl Channel for Sse {
    async fn send(&mut self, message: &Value) -> Result<(), Failure> {
        if self.events.is_none() {
            self.connect().await?;
        }
        let response = self.http.request(Method::POST, &[], Some(message)).await?;
        let response = require_success(response).await?;
        self.got_json_back |=
            response.status() == StatusCode::OK && content_type(&response) == JSON;
        Ok(())
    }

    async fn receive(&mut self, seen: &mut Observation) -> Result<Value, Failure> {
        let events = self.events.as_mut().ok_or(Failure::HungUp)?;
        while let Some(event) = events.next().await {
            if let Some(message) = message_in(&event) {
                return Ok(message.noted_in(seen));
            }
        }
        Err(Failure::HungUp)
    }
}
