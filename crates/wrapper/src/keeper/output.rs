//! Sends the server's messages on to the agent, and its junk elsewhere.

use std::ops::ControlFlow::{Break, Continue};

use mcptend_model::IncidentKind;
use mcptend_redact::Secrets;

use super::{Flow, Keeper};
use crate::account::{known_secrets, masked, tool_in};
use crate::decoder::Piece;
use crate::message::{Line, Message};

impl Keeper {
    pub(super) fn take_output(&mut self, pieces: Vec<Piece>) {
        let mut pieces = pieces.into_iter().peekable();
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Junk(text) => {
                    self.junk
                        .note(&text, matches!(pieces.peek(), Some(Piece::Glued(_))));
                    if !self.show_to_probe(&[&text[..], b"\n"].concat()) {
                        self.log(text);
                    }
                }
                Piece::Unreadable(bytes) => self.relay.to_agent.push(bytes),
                Piece::Glued(message) => {
                    self.note_message(&message);
                    self.relay.server_glued(message);
                }
                Piece::Line(line) => {
                    if let Line::One(message) = &line {
                        self.note_message(message);
                    }
                    self.relay.server_sent(line);
                }
            }
        }
        self.show_unfinished_to_probe();
    }

    /// Hands the agent all that is queued for it. The session ends if the agent has gone.
    pub(super) async fn flush(&mut self) -> Flow {
        if self.relay.to_agent.is_empty() {
            return Continue(());
        }
        let Ok(room) = self.stdout.queue.reserve().await else {
            return Break(0);
        };
        let mut lines = self.relay.to_agent.drain(..);
        let mut text = lines.next().unwrap_or_default();
        text.push(b'\n');
        for line in lines {
            text.extend(line);
            text.push(b'\n');
        }
        if self.job.is_trial {
            text = self.secrets.masked_in_message(text);
        }
        room.send(text);
        Continue(())
    }

    /// Adds a line to stderr, if the agent has room for it.
    pub(super) fn log(&self, mut line: Vec<u8>) {
        if let Ok(room) = self.stderr.queue.try_reserve() {
            line.push(b'\n');
            room.send(self.secrets.masked_in_log(line));
        }
    }

    /// A probe needs all the output of a server that has not answered, to tell why. Returns whether it is shown.
    pub(super) fn show_to_probe(&self, text: &[u8]) -> bool {
        let is_wanted = self.job.is_trial && !self.relay.has_served;
        if is_wanted {
            let masked = self.secrets.masked_in_log(text.into());
            let _ = self.stdout.queue.try_send(masked);
        }
        is_wanted
    }

    /// Shows a probe a line that has no end yet, such as a question. What may be a message has to be whole.
    fn show_unfinished_to_probe(&mut self) {
        let Some(server) = &mut self.server else {
            return;
        };
        if self.job.is_trial && !self.relay.has_served && self.secrets.is_empty() {
            let text = server.take_unfinished_text();
            self.show_to_probe(&text);
        }
    }

    pub(super) fn record_junk(&mut self, reply: Option<&Message>) {
        let Some(account) = self.junk.take_account() else {
            return;
        };
        let messages = self.relay.recent_requests().chain(reply);
        let text = masked(&account, self.known_secrets(), messages);
        let tool = tool_in(self.relay.unanswered());
        self.incidents.note(IncidentKind::Junk, tool, text);
    }

    pub(super) fn known_secrets(&self) -> Secrets {
        known_secrets(&self.job.process, self.secrets.secrets())
    }

    fn note_message(&mut self, message: &Message) {
        self.junk.note_message();
        if message.is_reply() {
            // A greeting is no result, and a banner often shares its words.
            self.record_junk(Some(message).filter(|_| self.relay.has_served));
        }
    }
}
