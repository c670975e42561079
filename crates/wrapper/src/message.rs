//! A JSON-RPC message, of which only the envelope is read. Its bytes pass on as they came.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value as Json, json};

pub(crate) const CALL: &str = "tools/call";
pub(crate) const CANCELLED: &str = "notifications/cancelled";
pub(crate) const DISCOVER: &str = "server/discover";
pub(crate) const INITIALIZE: &str = "initialize";
pub(crate) const LISTEN: &str = "subscriptions/listen";

/// Clients take -32000 for a closed connection, upon which some send a call again.
const INTERNAL_ERROR: i32 = -32603;

#[derive(Clone, Debug)]
pub(crate) struct Message {
    /// With no line end.
    pub bytes: Vec<u8>,
    /// Null for a notification.
    pub id: Json,
    /// `None` for a reply.
    pub method: Option<String>,
    pub has_result: bool,
}

#[derive(Deserialize)]
struct Envelope {
    jsonrpc: Option<IgnoredAny>,
    #[serde(default)]
    id: Json,
    method: Option<String>,
    #[serde(default, deserialize_with = "is_present")]
    result: bool,
    #[serde(default, deserialize_with = "is_present")]
    error: bool,
}

fn is_present<'de, D: Deserializer<'de>>(value: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(value).map(|_| true)
}

impl Message {
    /// Hands the bytes back if they are anything else, such as a log line that happens to be JSON.
    pub fn parse(bytes: Vec<u8>) -> Result<Self, Vec<u8>> {
        // serde would read a list into the envelope too.
        if !bytes.trim_ascii_start().starts_with(b"{") {
            return Err(bytes);
        }
        let Ok(envelope) = serde_json::from_slice::<Envelope>(&bytes) else {
            return Err(bytes);
        };
        let is_message = match envelope.method {
            Some(_) => envelope.jsonrpc.is_some(),
            None => {
                (envelope.result || envelope.error)
                    && (envelope.jsonrpc.is_some() || !envelope.id.is_null())
            }
        };
        if !is_message {
            return Err(bytes);
        }
        Ok(Self {
            bytes,
            id: envelope.id,
            method: envelope.method,
            has_result: envelope.result,
        })
    }

    pub fn is(&self, method: &str) -> bool {
        self.method.as_deref() == Some(method)
    }

    pub fn is_request(&self) -> bool {
        self.method.is_some() && !self.id.is_null()
    }

    pub fn is_reply(&self) -> bool {
        self.method.is_none()
    }

    /// The value at a JSON pointer, or null. It parses the whole message, so no call's path uses it.
    pub fn get(&self, pointer: &str) -> Json {
        let text = String::from_utf8_lossy(&self.bytes);
        let mut whole: Json = serde_json::from_str(&text).unwrap_or_default();
        whole.pointer_mut(pointer).map_or(Json::Null, Json::take)
    }

    /// Its bytes with one member replaced. The others keep their spelling.
    pub fn with(&self, key: &str, value: &Json) -> Option<Vec<u8>> {
        let text = String::from_utf8_lossy(&self.bytes);
        let mut members: BTreeMap<String, Box<RawValue>> = serde_json::from_str(&text).ok()?;
        members.insert(key.into(), to_raw_value(value).ok()?);
        serde_json::to_vec(&members).ok()
    }

    /// The error reply to this request.
    pub fn refusal(&self, text: &str) -> Vec<u8> {
        let error = json!({"code": INTERNAL_ERROR, "message": text});
        let reply = json!({"jsonrpc": "2.0", "id": self.id, "error": error});
        reply.to_string().into_bytes()
    }
}

pub(crate) fn notification(method: &str, params: Json) -> Vec<u8> {
    let message = json!({"jsonrpc": "2.0", "method": method, "params": params});
    message.to_string().into_bytes()
}

/// Clients take the reply `"1"` for one to the request `1`.
pub(crate) fn are_alike(one: &Json, other: &Json) -> bool {
    let number = |id: &Json| id.as_f64().or_else(|| id.as_str()?.parse().ok());
    one == other || number(one).is_some_and(|one| Some(one) == number(other))
}

/// What one line of the protocol holds.
pub(crate) enum Line {
    One(Message),
    /// A list of messages, which the revision of 2025-03-26 allows, with the bytes of the whole.
    Batch(Vec<Message>, Vec<u8>),
}

impl Line {
    pub fn parse(bytes: Vec<u8>) -> Result<Self, Vec<u8>> {
        let bytes = match Message::parse(bytes) {
            Ok(message) => return Ok(Self::One(message)),
            Err(bytes) => bytes,
        };
        let items: Vec<&RawValue> = serde_json::from_slice(&bytes).unwrap_or_default();
        let messages: Result<Vec<Message>, _> = items
            .iter()
            .map(|item| Message::parse(item.get().into()))
            .collect();
        match messages {
            Ok(messages) if !messages.is_empty() => Ok(Self::Batch(messages, bytes)),
            _ => Err(bytes),
        }
    }

    /// What is left of the line once `admit` has passed, replaced or dropped each of its messages.
    pub fn filtered(self, mut admit: impl FnMut(Message) -> Option<Vec<u8>>) -> Option<Vec<u8>> {
        let (messages, whole) = match self {
            Self::One(message) => return admit(message),
            Self::Batch(messages, whole) => (messages, whole),
        };
        let before: Vec<Vec<u8>> = messages.iter().map(|each| each.bytes.clone()).collect();
        let after: Vec<Vec<u8>> = messages.into_iter().filter_map(admit).collect();
        if after == before {
            return Some(whole);
        }
        (!after.is_empty()).then(|| [b"[", &after.join(&b',')[..], b"]"].concat())
    }
}
