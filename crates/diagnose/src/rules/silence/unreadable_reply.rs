//! A server that replies, in something that is not JSON.

use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use super::process_silence;
use crate::pattern::pattern;
use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "unreadable-reply",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server replies, and its reply is not valid JSON in UTF-8.",
    why: "The agent skips it as stray text, and waits until it times out.",
    example: r#"{"jsonrpc": "2.0", "id": 2, "result": {"maximum": Infinity}}"#,
    cure: "Update the server, or tell its author.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    if process_silence(attempt, failure).is_none() {
        return Vec::new();
    }
    let Some(fault) = attempt.seen.junk().filter_map(fault_of).last() else {
        return Vec::new();
    };
    let message = format!("its reply to {} is not valid JSON: {fault}", attempt.seen.step);
    vec![RULE.note(message, "update the server, or tell its author")]
}

/// `None` for a line that is not meant as a reply.
fn fault_of(line: &str) -> Option<String> {
    if line.contains("j\0s\0o\0n\0") {
        return Some("it is encoded in UTF-16, and not in UTF-8".into());
    }
    if line.starts_with("{'") && line.contains("'jsonrpc'") {
        return Some("it has single quotes, as when Python prints a dict".into());
    }
    if !line.starts_with('{') || !line.contains("\"jsonrpc\"") {
        return None;
    }
    if let Some(number) = pattern!(r#"": ?(-?Infinity|NaN)\b"#).captures(line) {
        return Some(format!("it has the number {}, which JSON lacks", &number[1]));
    }
    let error = serde_json::from_str::<serde::de::IgnoredAny>(line).err()?;
    // We keep only the start of a long line.
    (!error.is_eof()).then(|| error.to_string())
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_number_that_json_lacks_is_named() {
        scene("cursor", r#"{"command": "<server>"}"#)
            .server("serve(tools=[tool('a', size={'maximum': float('inf')})])")
            .impatient()
            .doctor()
            .finds(RULE.code, "tools/list is not valid JSON: it has the number Infinity");
    }

    #[test]
    fn a_log_of_the_request_is_no_reply() {
        assert_eq!(fault_of(r#"got {"jsonrpc": "2.0", "id": 1"#), None);
        assert!(fault_of("{'jsonrpc': '2.0'}").is_some());
    }
}
