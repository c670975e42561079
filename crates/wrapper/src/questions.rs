//! The requests that a server makes of the agent.
//!
//! A new process numbers them from the start again. A late answer to the old one, such as a user's consent, must not
//! pass for the answer to another question.

use std::collections::VecDeque;

use serde_json::{Value as Json, json};

use crate::message::{CANCELLED, Message, notification};

/// How many unanswered questions are remembered, of the living process and of those before it.
const REMEMBERED: usize = 1024;

#[derive(Default)]
pub(crate) struct Questions {
    open: VecDeque<Question>,
    /// The ids under which the agent knows the questions of processes that have died.
    withdrawn: VecDeque<Json>,
    renamed: u64,
}

struct Question {
    own_id: Json,
    /// It differs only where the server's own is that of a withdrawn question.
    shown_id: Json,
}

impl Questions {
    pub fn is_open(&self, own_id: &Json) -> bool {
        self.open.iter().any(|question| question.own_id == *own_id)
    }

    /// A server's request, as the agent is to get it.
    pub fn ask(&mut self, request: Message) -> Option<Vec<u8>> {
        let own_id = request.id.clone();
        let (shown_id, bytes) = if self.withdrawn.contains(&own_id) {
            self.renamed += 1;
            let id = json!(format!("mcptend-{}", self.renamed));
            let bytes = request.with("id", &id)?;
            (id, bytes)
        } else {
            (request.id, request.bytes)
        };
        push_bounded(&mut self.open, Question { own_id, shown_id });
        Some(bytes)
    }

    /// The agent's reply, as the server is to get it. `None` if it is for a process that has died.
    pub fn answer(&mut self, reply: Message) -> Option<Vec<u8>> {
        if let Some(index) = self.withdrawn.iter().position(|id| *id == reply.id) {
            self.withdrawn.remove(index);
            return None;
        }
        match self.take(|question| question.shown_id == reply.id) {
            Some(question) if question.own_id != reply.id => reply.with("id", &question.own_id),
            _ => Some(reply.bytes),
        }
    }

    /// A server's cancellation of its own request, as the agent is to get it.
    pub fn cancel(&mut self, cancellation: Message) -> Option<Vec<u8>> {
        let mut params = cancellation.get("/params");
        match self.take(|question| question.own_id == params["requestId"]) {
            Some(question) if question.own_id != question.shown_id => {
                params["requestId"] = question.shown_id;
                cancellation.with("params", &params)
            }
            _ => Some(cancellation.bytes),
        }
    }

    /// The cancellations that tell the agent that nobody waits for its answers any more.
    pub fn withdraw_all(&mut self) -> Vec<Vec<u8>> {
        let mut cancellations = Vec::new();
        for Question { shown_id, .. } in self.open.drain(..) {
            let params = json!({"requestId": shown_id, "reason": "The server has died."});
            cancellations.push(notification(CANCELLED, params));
            push_bounded(&mut self.withdrawn, shown_id);
        }
        cancellations
    }

    fn take(&mut self, is_it: impl Fn(&Question) -> bool) -> Option<Question> {
        let index = self.open.iter().position(is_it)?;
        self.open.remove(index)
    }
}

fn push_bounded<T>(list: &mut VecDeque<T>, item: T) {
    if list.len() == REMEMBERED {
        list.pop_front();
    }
    list.push_back(item);
}
