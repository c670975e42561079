//! The HTTP+SSE transport of 2024-11-05: one stream down, and posts to the address that it announces.

use futures_util::StreamExt;
use reqwest::Method;
use serde_json::Value;

use super::client::{Http, require_success};
use super::events::{Events, listen, message};
use crate::session::Channel;
use crate::{Failure, Observation};

pub(super) struct Sse {
    http: Http,
    events: Option<Events>,
}

impl Sse {
    pub fn new(http: Http) -> Self {
        Self { http, events: None }
    }

    async fn connect(&mut self) -> Result<(), Failure> {
        let events = self.events.insert(listen(&self.http, None).await?);
        let announcement = loop {
            let event = events.next().await.ok_or(Failure::HungUp)?;
            if event.event.as_deref() == Some("endpoint") {
                break event.data.unwrap_or_default();
            }
        };
        let address = self
            .http
            .url
            .join(announcement.trim())
            .ok()
            .filter(|url| url.origin() == self.http.url.origin());
        self.http.url = address.ok_or(Failure::Malformed(
            "it asks for messages to be sent to another host".into(),
        ))?;
        Ok(())
    }
}

impl Channel for Sse {
    async fn send(&mut self, message: &Value) -> Result<(), Failure> {
        if self.events.is_none() {
            self.connect().await?;
        }
        require_success(self.http.request(Method::POST, &[], Some(message)).await?)
            .await
            .map(drop)
    }

    async fn receive(&mut self, seen: &mut Observation) -> Result<Value, Failure> {
        let events = self.events.as_mut().ok_or(Failure::HungUp)?;
        loop {
            if let Some(message) = message(&events.next().await.ok_or(Failure::HungUp)?) {
                return Ok(message.noted_in(seen));
            }
        }
    }
}
