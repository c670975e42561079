//! Brings a new process to where the last one was, unseen by the agent.

use std::collections::VecDeque;

use serde_json::json;

use super::{Phase, Relay};
use crate::message::{INITIALIZE, LISTEN, Message, are_alike, notification};
use crate::session::LIST_TOOLS;

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

impl Relay {
    pub fn server_started(&mut self) {
        self.has_completed_a_call = false;
        self.was_asked_to_discover = false;
        self.replay(self.session.replay());
    }

    pub fn is_up(&self) -> bool {
        matches!(self.phase, Phase::Up)
    }

    /// The words in which the new process has refused the handshake.
    pub fn refusal(&self) -> Option<&str> {
        match &self.phase {
            Phase::Refused(words) => Some(words),
            _ => None,
        }
    }

    pub(super) fn is_replayed(&self, reply: &Message) -> bool {
        let Phase::Replaying(rest) = &self.phase else {
            return false;
        };
        rest.front()
            .is_some_and(|sent| are_alike(&sent.id, &reply.id))
    }

    /// Takes the reply to the message that is being replayed, and goes on.
    pub(super) fn take_replayed(&mut self, reply: &Message) {
        let Phase::Replaying(rest) = &mut self.phase else {
            return;
        };
        let mut rest = std::mem::take(rest);
        let Some(request) = rest.pop_front() else {
            return;
        };
        if request.is(INITIALIZE) && !reply.has_result {
            let words = reply.get("/error/message");
            self.phase = Phase::Refused(words.as_str().unwrap_or_default().into());
            return;
        }
        if request.is(LIST_TOOLS) && !self.session.has_same_tools(reply) {
            self.announce_new_tools();
        }
        self.replay(rest);
    }

    /// Sends messages up to the next request. They keep their ids, which no open request has while they go singly.
    fn replay(&mut self, mut rest: VecDeque<Message>) {
        while let Some(message) = rest.front() {
            self.send_to_server(&message.bytes);
            if message.is_request() {
                self.phase = Phase::Replaying(rest);
                return;
            }
            rest.pop_front();
        }
        self.phase = Phase::Up;
        // Only subscriptions have stayed open.
        for subscription in self.open.clone() {
            self.send_to_server(&subscription.bytes);
        }
        for message in std::mem::take(&mut self.waiting) {
            if let Some(bytes) = self.admit_from_agent(message) {
                self.send_to_server(&bytes);
            }
        }
    }

    /// Without a handshake, an agent hears only what it has subscribed to.
    fn announce_new_tools(&mut self) {
        if self.session.has_handshake() {
            self.to_agent.push(notification(TOOLS_CHANGED, json!({})));
            return;
        }
        for request in self.open.iter().filter(|request| request.is(LISTEN)) {
            if request.get("/params/notifications/toolsListChanged") == true {
                let meta = json!({"io.modelcontextprotocol/subscriptionId": request.id});
                let params = json!({"_meta": meta});
                self.to_agent.push(notification(TOOLS_CHANGED, params));
            }
        }
    }
}
