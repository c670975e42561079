//! A runner that hangs on its registry although it has the package, which an experiment has to show.

use mcptend_model::{Kind, Severity};
use mcptend_probe::{Failure, Stage};

use super::process_silence;
use crate::rule::Check;
use crate::runner_cache::Cached;
use crate::{Attempt, Note, Rule, Weight};

pub static RULE: Rule = Rule {
    code: "waits-for-registry",
    title: "its runner waits for the registry",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "npx or uvx waits for its registry until the agent gives up, although it has the package.",
    why: "A runner asks at each start, even for a pinned version. With no network, npx tries for over a minute.",
    example: r#""command": "npx", "args": ["-y", "notes-mcp@1.4.2"]"#,
    cure: "Have the runner start what it has fetched: npx with `--prefer-offline`, and uvx with `--offline`.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    inspect(attempt, failure).into_iter().collect()
}

fn inspect(attempt: &Attempt<'_>, failure: &Failure) -> Option<Note> {
    process_silence(attempt, failure).filter(|_| attempt.seen.stage < Stage::Listing)?;
    let cached = Cached::of(attempt.machine, attempt.entry)?;
    let (flag, edit) = cached.flag()?;
    let message = format!(
        "{} waits for its registry, although it has the package",
        cached.runner()
    );
    let hint = format!("add {flag}, so that it starts what it has fetched");
    Some(
        RULE.note(message, hint)
            .trying(edit)
            .weighing(Weight::Guess),
    )
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_flag_is_proven_before_a_longer_limit_is_tried() {
        let entry = r#"{"command": "<home>/npx", "args": ["-y", "notes@1.4.2"], "startup_timeout_sec": 1.5}"#;
        scene("codex", entry)
            .file(
                "~/npx",
                "#!/bin/sh\n[ $1 = --prefer-offline ] || sleep 5; exec <server>\n",
            )
            .file(
                "~/.npm/_npx/a/node_modules/notes/package.json",
                r#"{"version": "1.4.2"}"#,
            )
            .doctor()
            .finds(RULE.code, "add --prefer-offline")
            .is_proven();
    }
}
