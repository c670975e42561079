//! Server-sent events, of bounded size.

use std::io;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use reqwest::{Method, Response};

use sse_stream::{Sse as Event, SseByteStream};

use super::client::{Http, content_type, not_mcp, require_success};
use crate::json::Message;
use crate::{Failure, MESSAGE_LIMIT};

pub(super) const EVENT_STREAM: &str = "text/event-stream";

/// Ends where the connection does, however that happens.
pub(super) type Events = BoxStream<'static, Event>;

pub(super) fn events(response: Response) -> Events {
    let mut bytes = 0;
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(io::Error::other)?;
        bytes += chunk.len();
        if bytes > 2 * MESSAGE_LIMIT {
            Err(io::Error::from(io::ErrorKind::FileTooLarge))
        } else {
            Ok(chunk)
        }
    });
    SseByteStream::new(chunks)
        .scan((), |(), event| std::future::ready(event.ok()))
        .boxed()
}

pub(super) async fn listen(http: &Http, last_event: Option<&str>) -> Result<Events, Failure> {
    let headers = Vec::from_iter(
        [("accept", EVENT_STREAM)]
            .into_iter()
            .chain(last_event.map(|id| ("last-event-id", id))),
    );
    let response = require_success(http.request(Method::GET, &headers, None).await?).await?;
    if content_type(&response) == EVENT_STREAM {
        Ok(events(response))
    } else {
        Err(not_mcp(response).await)
    }
}

pub(super) fn message(event: &Event) -> Option<Message> {
    let is_for_us = matches!(event.event.as_deref(), None | Some("" | "message"));
    Message::parse(event.data.as_deref().filter(|_| is_for_us)?.as_bytes())
}
