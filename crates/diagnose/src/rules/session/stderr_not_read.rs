use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "stderr-not-read",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Session(check),
    meaning: "The server writes more to stderr at start than fits in a pipe, and this agent never reads it.",
    why: "The server blocks on its own log, and the agent times out.",
    example: "Gemini CLI, with a server that logs at debug level",
    cure: "Lower the server's log level, or send its stderr to a file.",
};

fn check(attempt: &Attempt<'_>) -> Vec<Note> {
    let (bytes, capacity) = (
        attempt.seen.stderr.bytes,
        attempt.entry.agent.process.stderr_capacity.as_ref(),
    );
    let message = format!(
        "it writes {} KB to stderr as it starts, and blocks, because {} never reads stderr",
        bytes / 1000,
        attempt.agent()
    );
    let exceeded = capacity.filter(|capacity| bytes > ***capacity);
    Vec::from_iter(exceeded.map(|capacity| {
        RULE.note(
            message,
            "lower its log level, or start it through a script that sends stderr to a file",
        )
        .resting_on(capacity.basis, attempt.entry.agent)
    }))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_chatty_server_works_where_stderr_is_read() {
        let chatty = "sys.stderr.write('indexing\\n' * 30000); serve()";
        scene("gemini", r#"{"command": "<server>"}"#)
            .server(chatty)
            .doctor()
            .finds(RULE.code, "never reads")
            .has_state("broken");
        scene("codex", r#"{"command": "<server>"}"#)
            .server(chatty)
            .doctor()
            .is_quiet();
    }
}
