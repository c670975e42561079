//! Reads streams of server-sent events, of bounded size. Both HTTP transports use them.

use std::io;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use reqwest::{Method, Response};
use sse_stream::{Sse as Event, SseByteStream};

use super::client::Http;
use super::response::{content_type, not_mcp, require_success};
use crate::json::Message;
use crate::limits::MESSAGE_LIMIT;
use crate::observation::Failure;

pub(super) const EVENT_STREAM: &str = "text/event-stream";

/// The most bytes that are read of one stream.
const STREAM_LIMIT: usize = 2 * MESSAGE_LIMIT;

/// Ends where the connection does, however that happens.
pub(super) type Events = BoxStream<'static, Event>;

/// The events in the body of a response.
pub(super) fn events_of(response: Response) -> Events {
    let mut bytes = 0;
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(io::Error::other)?;
        bytes += chunk.len();
        if bytes > STREAM_LIMIT {
            return Err(io::Error::from(io::ErrorKind::FileTooLarge));
        }
        Ok(chunk)
    });
    // `scan` ends the stream at the first `None`, which is the first error.
    SseByteStream::new(chunks)
        .scan((), |(), event| std::future::ready(event.ok()))
        .boxed()
}

/// Opens a stream with a GET request. With `last_event_id`, it resumes after that event.
pub(super) async fn listen(http: &Http, last_event_id: Option<&str>) -> Result<Events, Failure> {
    let mut headers = vec![("accept", EVENT_STREAM)];
    if let Some(id) = last_event_id {
        headers.push(("last-event-id", id));
    }
    let response = http.request(Method::GET, &headers, None).await?;
    let response = require_success(response).await?;
    if content_type(&response) != EVENT_STREAM {
        return Err(not_mcp(response).await);
    }
    Ok(events_of(response))
}

/// The JSON-RPC message that an event carries, if it does.
pub(super) fn message_in(event: &Event) -> Option<Message> {
    // An event with no type is a `message`.
    if !matches!(event.event.as_deref(), None | Some("" | "message")) {
        return None;
    }
    Message::parse(event.data.as_deref()?.as_bytes())
}

/// Whether this is the event with which an HTTP+SSE server says where to post messages.
pub(super) fn announces_endpoint(event: &Event) -> bool {
    event.event.as_deref() == Some("endpoint")
}
