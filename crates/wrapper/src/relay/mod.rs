//! Decides what becomes of each message. It does no I/O: what is to be sent gathers in two queues.
//!
//! Each request of the agent is in one place until it is answered or cancelled: `waiting` for a process, or `open` in
//! one. Nothing moves back from `open` but a subscription or a first handshake, so no tool call is ever repeated.

mod replay;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use serde_json::Value as Json;

use crate::message::{CALL, CANCELLED, DISCOVER, INITIALIZE, LISTEN, Line, Message, are_alike};
use crate::questions::Questions;
use crate::session::Session;

/// The requests that a server may make. Any other in a line of junk is a log's copy of the agent's.
const SERVERS_REQUESTS: [&str; 4] = [
    "elicitation/create",
    "ping",
    "roots/list",
    "sampling/createMessage",
];
/// The notifications that only an agent sends, or that a server sends too seldom to tell from a copy.
const AGENTS_NOTIFICATIONS: [&str; 3] = [
    CANCELLED,
    "notifications/initialized",
    "notifications/roots/list_changed",
];
const SUBSCRIPTION_ID: &str = "/params/_meta/io.modelcontextprotocol~1subscriptionId";

#[derive(Default)]
enum Phase {
    /// No process runs.
    #[default]
    Down,
    /// A new process is being told these messages, one at a time. The first awaits its reply.
    Replaying(VecDeque<Message>),
    /// It has refused the handshake that an earlier one took, in these words.
    Refused(String),
    Up,
}

#[derive(Default)]
pub(crate) struct Relay {
    /// Lines, with no line end.
    pub to_agent: Vec<Vec<u8>>,
    pub to_server: VecDeque<u8>,
    phase: Phase,
    waiting: VecDeque<Message>,
    open: VecDeque<Message>,
    session: Session,
    questions: Questions,
    /// The ids of the open subscriptions that the agent has had confirmed.
    confirmed: Vec<Json>,
    /// The last message that was taken out of junk, of which the real one may still follow.
    rescued: Option<Message>,
    /// The tool call that was answered or cancelled last, which the server's log may still quote.
    last_call: Option<Message>,
    /// The agent's last reply to the server. A logged copy of it may have the id of an open request.
    last_answer: Option<Message>,
    /// Some process has answered a request with a result.
    pub has_served: bool,
    /// The living process has done so for a tool call.
    pub has_completed_a_call: bool,
    /// The living process has been sent `server/discover`.
    pub was_asked_to_discover: bool,
}

impl Relay {
    pub fn needs_server(&self) -> bool {
        matches!(self.phase, Phase::Down) && self.waiting.iter().any(Message::is_request)
    }

    /// The requests that the agent waits for. A subscription has no end to wait for.
    pub fn unanswered(&self) -> impl Iterator<Item = &Message> {
        let all = self.open.iter().chain(&self.waiting);
        all.filter(|message| message.is_request() && !message.is(LISTEN))
    }

    /// The requests whose arguments the server may have printed.
    pub fn recent_requests(&self) -> impl Iterator<Item = &Message> {
        self.open.iter().chain(&self.last_call)
    }

    pub fn agent_sent(&mut self, bytes: Vec<u8>) {
        let passed = match Line::parse(bytes) {
            Ok(line) => line.filtered(|message| self.admit_from_agent(message)),
            // It is for the server to say what is wrong with it.
            Err(bytes) => matches!(self.phase, Phase::Up).then_some(bytes),
        };
        if let Some(bytes) = passed {
            self.send_to_server(&bytes);
        }
    }

    pub fn server_sent(&mut self, line: Line) {
        let passed = line.filtered(|message| {
            let rescued = self.rescued.take();
            let is_repeat = rescued.is_some_and(|rescued| self.repeats(&message, &rescued));
            if is_repeat {
                return None;
            }
            self.admit_from_server(message)
        });
        self.to_agent.extend(passed);
    }

    /// Takes a message that stood amid junk, unless it is only a log's copy of one.
    pub fn server_glued(&mut self, message: Message) {
        let is_awaited = match message.method.as_deref() {
            None if self.is_copy_of_last_answer(&message) => false,
            None => self.index_of_open(&message.id).is_some() || self.is_replayed(&message),
            Some(method) if message.is_request() => {
                let is_echo = self
                    .open
                    .iter()
                    .any(|own| own.id == message.id && own.is(method));
                SERVERS_REQUESTS.contains(&method)
                    && !is_echo
                    && !self.questions.is_open(&message.id)
            }
            Some(method) => !AGENTS_NOTIFICATIONS.contains(&method),
        };
        if is_awaited {
            self.rescued = Some(message.clone());
            let passed = self.admit_from_server(message);
            self.to_agent.extend(passed);
        }
    }

    fn is_copy_of_last_answer(&self, message: &Message) -> bool {
        let last = self.last_answer.as_ref();
        last.is_some_and(|answer| answer.get("") == message.get(""))
    }

    /// The process has gone. Each request that it had gets this error, but for subscriptions, which the next resumes.
    pub fn server_died(&mut self, error: &str) {
        self.phase = Phase::Down;
        self.to_server = VecDeque::new();
        self.to_agent.extend(self.questions.withdraw_all());
        for request in std::mem::take(&mut self.open) {
            if request.is(LISTEN) {
                self.open.push_back(request);
            } else {
                self.to_agent.push(request.refusal(error));
            }
        }
    }

    /// Keeps a handshake that the process did not live to answer, for the next one.
    pub fn keep_handshake(&mut self) {
        if let Some(index) = self.open.iter().position(|request| request.is(INITIALIZE)) {
            self.waiting.extend(self.open.remove(index));
        }
    }

    /// Answers the requests that wait for a process.
    pub fn refuse_waiting(&mut self, error: &str) {
        let requests = self.waiting.drain(..).filter(Message::is_request);
        self.to_agent
            .extend(requests.map(|request| request.refusal(error)));
    }

    /// Answers every request that is left.
    pub fn refuse_all(&mut self, error: &str) {
        self.waiting.append(&mut self.open);
        self.refuse_waiting(error);
    }

    fn admit_from_agent(&mut self, message: Message) -> Option<Vec<u8>> {
        if message.is_reply() {
            let answer = self.questions.answer(message);
            self.last_answer = answer.clone().and_then(|bytes| Message::parse(bytes).ok());
            return answer.filter(|_| !matches!(self.phase, Phase::Down));
        }
        let is_up = matches!(self.phase, Phase::Up);
        if message.is(CANCELLED) {
            let id = message.get("/params/requestId");
            self.waiting
                .retain(|held| !held.is_request() || held.id != id);
            let cancelled = self
                .index_of_open(&id)
                .and_then(|index| self.open.remove(index));
            if let Some(call) = cancelled.filter(|request| request.is(CALL)) {
                self.last_call = Some(call);
            }
            return is_up.then_some(message.bytes);
        }
        if !message.is_request() {
            self.session.note_notification(&message);
        }
        if !is_up {
            // A process that is yet to start has no use for news.
            if message.is_request() || !matches!(self.phase, Phase::Down) {
                self.waiting.push_back(message);
            }
            return None;
        }
        if message.is(LISTEN) {
            let is_open = |id: &Json| self.open.iter().any(|request| request.id == *id);
            self.confirmed.retain(is_open);
        }
        self.was_asked_to_discover |= message.is(DISCOVER);
        if message.is_request() {
            self.open.push_back(message.clone());
        }
        Some(message.bytes)
    }

    fn admit_from_server(&mut self, message: Message) -> Option<Vec<u8>> {
        if message.is_request() {
            return self.questions.ask(message);
        }
        if message.is(CANCELLED) {
            return self.questions.cancel(message);
        }
        if message.is("notifications/subscriptions/acknowledged") {
            let id = message.get(SUBSCRIPTION_ID);
            if self.confirmed.contains(&id) {
                return None;
            }
            self.confirmed.push(id);
        }
        if message.is_reply() {
            if self.is_replayed(&message) {
                self.take_replayed(&message);
                return None;
            }
            self.close_request(&message);
        }
        Some(message.bytes)
    }

    fn close_request(&mut self, reply: &Message) {
        let index = self.index_of_open(&reply.id);
        let Some(request) = index.and_then(|index| self.open.remove(index)) else {
            return;
        };
        self.has_served |= reply.has_result;
        if request.is(CALL) {
            self.has_completed_a_call |= reply.has_result;
            self.last_call = Some(request);
        } else if reply.has_result {
            self.session.note_success(request, reply);
        }
    }

    fn index_of_open(&self, id: &Json) -> Option<usize> {
        let exact = self.open.iter().position(|request| request.id == *id);
        exact.or_else(|| {
            self.open
                .iter()
                .position(|request| are_alike(&request.id, id))
        })
    }

    /// Whether `message` is the real one of which a log had printed `rescued` first.
    fn repeats(&self, message: &Message, rescued: &Message) -> bool {
        let answers_anew = message.is_reply()
            && (self.index_of_open(&message.id).is_some() || self.is_replayed(message));
        !answers_anew && message.id == rescued.id && message.get("") == rescued.get("")
    }

    fn send_to_server(&mut self, bytes: &[u8]) {
        self.to_server.extend(bytes);
        self.to_server.push_back(b'\n');
    }
}
