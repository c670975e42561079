//! A server that quits when its first request is `server/discover`, which an experiment has to show.

use mcptend_launch::Discovery;
use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Note, Rule, Weight};

pub static RULE: Rule = Rule {
    code: "quits-on-discovery",
    title: "it quits on server/discover",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The agent opens with `server/discover`, and the server quits on any first request but `initialize`.",
    why: "Older SDKs do that. Most agents then start the server again and leave that request out, but this one gives up.",
    example: "Error: expect initialized request, but received: server/discover",
    cure: "Update the server, or tell its author to answer an unknown request with an error.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let Some(launch) = attempt
        .entry
        .launch()
        .filter(|launch| launch.process().is_some())
    else {
        return Vec::new();
    };
    let client = &launch.client;
    let has_one_try =
        matches!(client.discovery, Discovery::First(_)) && !client.restarts_after_discovery;
    let has_quit = matches!(failure, Failure::Exited(_) | Failure::HungUp);
    if !has_one_try || !has_quit || attempt.has_answered_initialize() {
        return Vec::new();
    }
    let message = format!(
        "it quits when {} opens with server/discover, and works when initialize comes first{}",
        attempt.agent(),
        attempt.quote()
    );
    let hint = "update the server, or tell its author to answer an unknown request with an error";
    let trial = launch.with_client(|client| client.discovery = Discovery::Never);
    vec![
        RULE.note(message, hint)
            .proving(trial)
            .weighing(Weight::Guess),
    ]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn only_an_agent_that_gives_up_loses_the_server() {
        let in_agent = |agent: &str| {
            scene(agent, r#"{"command": "<server>"}"#)
                .server("serve(on=lambda method: method == 'server/discover' and sys.exit(0))")
                .doctor()
        };
        in_agent("copilot-cli")
            .finds(RULE.code, "server/discover")
            .is_proven();
        in_agent("claude-code").has_state("fine");
    }
}
