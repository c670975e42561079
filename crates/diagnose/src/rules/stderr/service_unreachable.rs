//! A database or service that the server needs, and cannot reach.

use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "service-unreachable",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server starts, and cannot reach the database or service behind it.",
    why: "It gives up before it answers the agent.",
    example: "Error: connect ECONNREFUSED 127.0.0.1:5432",
    cure: "Start that service, or correct its address in the entry.",
};

const UNREACHABLE: &str = concat!(
    "(?i)ECONNREFUSED|connection refused",
    "|ENOTFOUND|getaddrinfo|name or service not known",
    "|ETIMEDOUT|could not connect|fetch failed",
    "|certificate.verify.failed|SELF_SIGNED",
);

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    if attempt.entry.process().is_none() {
        return Vec::new();
    }
    let Some(line) = attempt.said(UNREACHABLE) else {
        return Vec::new();
    };
    vec![RULE.note(
        format!("it cannot reach a service that it needs: {line}"),
        "start that service, or correct its address or certificate",
    )]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::failing_with;

    use super::*;

    #[test]
    fn the_address_is_quoted() {
        failing_with("Error: connect ECONNREFUSED 127.0.0.1:5432").finds(RULE.code, "5432");
    }
}
