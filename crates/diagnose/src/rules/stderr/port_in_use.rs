//! A port or a lock that the server needs, and that something else has.

use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "port-in-use",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server opens a fixed port or takes a lock, and something else already has it.",
    why: "Each agent window starts its own copy, so it works in the first one only.",
    example: "Error: listen EADDRINUSE: address already in use :::3000",
    cure: "Give each copy its own port, switch its listener off, or close the other program.",
};

const PORT_TAKEN: &str = concat!(
    r"(?i)EADDRINUSE.*\d",
    "|address already in use",
    "|port is already allocated",
    r"|port \d+ is (?:already )?in use",
);
const LOCKED: &str = concat!(
    "(?i)database is locked",
    "|another instance",
    "|could not (?:acquire|set|obtain) (?:the )?lock",
    "|already running",
);

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    if let Some(line) = attempt.said(PORT_TAKEN) {
        let message = format!(
            "a port that it opens is already in use, perhaps by a copy that an agent is running: {line}"
        );
        let hint = "give it another port, switch its listener off, or close the other program";
        return vec![RULE.note(message, hint)];
    }
    if let Some(line) = attempt.said(LOCKED) {
        let message = format!(
            "something that it needs is locked, perhaps by a copy that an agent is running: {line}"
        );
        let hint = "close the other program, or give each copy its own data";
        return vec![RULE.note(message, hint)];
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{failing_with, scene};

    use super::*;

    #[test]
    fn a_port_is_told_from_a_lock() {
        scene("cursor", r#"{"command": "<server>"}"#)
            .http("serve_http()")
            .server("socket.create_server(('127.0.0.1', <port>))")
            .doctor()
            .finds(RULE.code, "already in use");
        failing_with("sqlite3.OperationalError: database is locked")
            .finds(RULE.code, "its own data");
    }
}
