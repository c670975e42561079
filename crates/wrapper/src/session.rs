//! What the agent has set up with the server, and a new process has to be told again.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value as Json;

use crate::message::{INITIALIZE, Message};

pub(crate) const LIST_TOOLS: &str = "tools/list";

/// It holds only requests that have succeeded, and that do no harm when they are repeated.
#[derive(Default)]
pub(crate) struct Session {
    initialize: Option<Message>,
    initialized: Option<Message>,
    log_level: Option<Message>,
    /// By the resource's URI.
    subscriptions: BTreeMap<String, Message>,
    tools: Option<Listing>,
}

/// The first page of tools, as the agent last got it.
struct Listing {
    request: Message,
    digest: Option<u64>,
}

impl Session {
    /// Before the revision of 2026-07-28, every session opens with one.
    pub fn has_handshake(&self) -> bool {
        self.initialize.is_some()
    }

    pub fn note_notification(&mut self, notification: &Message) {
        if notification.is("notifications/initialized") {
            self.initialized = Some(notification.clone());
        }
    }

    pub fn note_success(&mut self, request: Message, reply: &Message) {
        let uri = |request: &Message| request.get("/params/uri").to_string();
        match request.method.as_deref().unwrap_or_default() {
            INITIALIZE => self.initialize = Some(request),
            "logging/setLevel" => self.log_level = Some(request),
            "resources/subscribe" => {
                self.subscriptions.insert(uri(&request), request);
            }
            "resources/unsubscribe" => {
                self.subscriptions.remove(&uri(&request));
            }
            LIST_TOOLS if request.get("/params/cursor").is_null() => {
                let digest = digest_of_tools(reply);
                self.tools = Some(Listing { request, digest });
            }
            _ => {}
        }
    }

    /// The agent's own messages, in the order in which a new process needs them.
    pub fn replay(&self) -> VecDeque<Message> {
        self.initialize
            .iter()
            .chain(&self.initialized)
            .chain(&self.log_level)
            .chain(self.subscriptions.values())
            .chain(self.tools.iter().map(|listing| &listing.request))
            .cloned()
            .collect()
    }

    /// Whether a new process's reply to `tools/list` is known to hold what the agent has.
    pub fn has_same_tools(&self, reply: &Message) -> bool {
        let known = self.tools.as_ref().and_then(|listing| listing.digest);
        known.is_some() && known == digest_of_tools(reply)
    }
}

/// `None` if there are more pages. To have the agent ask again is simpler than to follow them.
fn digest_of_tools(reply: &Message) -> Option<u64> {
    let result = reply.get("/result");
    if result["nextCursor"] != Json::Null {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    result["tools"].hash(&mut hasher);
    Some(hasher.finish())
}
