//! A slow start through a runner that asks its registry each time.

use std::time::Duration;

use mcptend_model::{Kind, Severity};

use crate::rule::Check;
use crate::runner_cache::Cached;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "slow-launcher",
    title: "its runner slows its start",
    severity: Severity::Warning,
    kind: Kind::Advice,
    check: Check::Session(check),
    meaning: "The server starts slowly, and npx or uvx asks its registry first although it has the package.",
    why: "A runner does that even for a pinned version, so a slow network delays each start.",
    example: r#""command": "npx", "args": ["-y", "notes-mcp@1.4.2"]"#,
    cure: "`mcptend fix --rule slow-launcher` has the runner start what it has fetched: npx with \
        `--prefer-offline`, and uvx with `--offline`.",
};

/// As for the state `slow`.
const SLOW: Duration = Duration::from_secs(10);

fn check(attempt: &Attempt<'_>) -> Vec<Note> {
    inspect(attempt).into_iter().collect()
}

fn inspect(attempt: &Attempt<'_>) -> Option<Note> {
    if attempt.seen.elapsed <= SLOW {
        return None;
    }
    let cached = Cached::of(attempt.machine, attempt.entry)?;
    let (flag, edit) = cached.flag()?;
    let message = format!(
        "it takes {:.0} s to start, and {} asks its registry each time",
        attempt.seen.elapsed.as_secs_f32(),
        cached.runner()
    );
    let hint = format!("add {flag}, so that it starts what it has fetched");
    Some(RULE.note(message, hint).curing(edit))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_slow_start_is_cured_from_the_cache() {
        scene(
            "cursor",
            r#"{"command": "<home>/npx", "args": ["notes@1.4.2"]}"#,
        )
        .file(
            "~/npx",
            "#!/bin/sh\n[ $1 = --prefer-offline ] || sleep 10.1; exec <server>\n",
        )
        .file(
            "~/.npm/_npx/a/node_modules/notes/package.json",
            r#"{"version": "1.4.2"}"#,
        )
        .doctor()
        .has_state("slow")
        .finds(RULE.code, "add --prefer-offline");
    }
}
