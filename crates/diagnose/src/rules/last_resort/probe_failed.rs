//! Describes a failure that nothing else explains.

use mcptend_model::{Kind, Severity};
use mcptend_probe::{Failure, LINE_LIMIT, MESSAGE_LIMIT, Stage};
use mcptend_process::Exit;

use super::unexplained;
use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "probe-failed",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server fails, and neither a rule nor an experiment explains why.",
    why: "The finding quotes the most telling line of its output, and gives a command that repeats the launch.",
    example: "it quits with exit code 1; it says: ValueError: unknown zone",
    cure: "Run that command in a terminal, and act on what the server says.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    // The rules on sign-ins and redirects describe these, and the server need not be broken.
    if failure.is_unauthorized() || matches!(failure, Failure::Redirected { .. }) {
        return Vec::new();
    }
    let when = if attempt.seen.stage < Stage::Listing {
        "before it answers"
    } else {
        "when asked for its tools"
    };
    let mut quote = attempt.quote();
    if quote.is_empty() {
        quote = ", and says nothing".into();
    }
    let message = match failure {
        Failure::Exited(Exit::Code(0)) => {
            format!("it ends normally {when}, as a command that is no server would{quote}")
        }
        Failure::Exited(Exit::Signal(9)) => {
            format!("it is killed (signal 9) {when}, perhaps for lack of memory{quote}")
        }
        Failure::Exited(exit @ Exit::Signal(_)) => format!("it crashes with {exit} {when}{quote}"),
        Failure::Exited(exit) => format!("it quits with {exit} {when}{quote}"),
        Failure::Flooded => format!(
            "it floods its output (stdout), with over {} MiB in one message or over {LINE_LIMIT} lines",
            MESSAGE_LIMIT >> 20
        ),
        Failure::BadRequest { .. } => "its URL is not a valid address".into(),
        _ => format!("it closes the connection {when}{quote}"),
    };
    unexplained(attempt, &RULE, message)
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_launch_can_be_repeated_without_its_secrets() {
        let scene = scene(
            "codex",
            r#"{"command": "<server>", "args": ["--token", "it's-made-up"], "env": {"ZONE": "far-north", "API_KEY": "made-up-1234"}}"#,
        );
        let report = scene
            .server("raise ValueError('unknown zone')")
            .doctor()
            .finds(RULE.code, "ValueError: unknown zone")
            .hides("made-up");
        let hint = report["probes"][0]["hint"].as_str().unwrap();
        assert!(
            hint.contains("ZONE=far-north") && hint.contains("server.py --token '••••'"),
            "{hint}"
        );
    }
}
