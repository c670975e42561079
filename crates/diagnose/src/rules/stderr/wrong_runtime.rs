use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight, changes};

pub static RULE: Rule = Rule {
    code: "wrong-runtime",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The agent's `PATH` leads to another Node or Python than your terminal's, or to one that is too old.",
    why: "Claude Desktop puts every nvm version on its `PATH`, oldest first. A full path to `npx` does not help, \
        since that looks `node` up again.",
    example: "ReferenceError: TransformStream is not defined",
    cure: "Put the folder of the right runtime first on the entry's `PATH`.",
};

const SIGNS: &str = r"(?:TransformStream|ReadableStream|fetch|crypto|File|structuredClone|AbortController) is not defined|Unexpected token '?(?:\?|&&=|\|\|=|\.|with)|EBADENGINE|NODE_MODULE_VERSION|ERR_REQUIRE_ESM|(?i:requires (?:node|python))|UnsupportedClassVersion";

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let machine = attempt.machine;
    let entry = attempt.entry;
    let Some((process, program)) = entry
        .process()
        .filter(|_| matches!(failure, Failure::Exited(_)))
        .and_then(|process| Some((process, machine.lookup(process).found()?)))
    else {
        return Vec::new();
    };
    if let Some(version) = attempt.said(r"No interpreter found for (?:Python )?(\S+)") {
        return vec![RULE.note(
            format!("it asks for Python {version}, which uv cannot find"),
            "ask for a version that `uv python list` shows, or install this one with `uv python install`",
        )];
    }
    let (sign, header) = (attempt.said(SIGNS), machine.header(&program));
    let candidates = [
        header.interpreter(),
        Some(process.command.as_str()),
        sign.map(|_| "node"),
    ];
    let differing = candidates
        .into_iter()
        .flatten()
        .filter(|name| !name.contains('/'))
        .find_map(|name| {
            let [used, usual] = [&process.env, &entry.host().env]
                .map(|env| machine.find_program(name, env, &process.cwd).found());
            used.zip(usual)
                .filter(|(used, usual)| machine.real_path(used) != machine.real_path(usual))
        });
    let note = match (differing, sign) {
        (Some((used, usual)), _) => {
            let message = format!(
                "{} runs it with {}, while your terminal has {}{}",
                attempt.agent(),
                used.display(),
                usual.display(),
                attempt.quote()
            );
            let folder = usual.parent().unwrap_or(&usual);
            let note = RULE
                .note(
                    message,
                    format!("put {} first on the entry's PATH", folder.display()),
                )
                .trying(changes::put_first_on_path(entry, folder).map(|edit| vec![edit]))
                .safe();
            if sign.is_some() {
                note
            } else {
                note.weighing(Weight::Guess)
            }
        }
        (None, Some(line)) => RULE.note(
            format!("its runtime is too old, or not the one that it was installed for: {line}"),
            "install the version of Node or Python that the server asks for",
        ),
        (None, None) => return Vec::new(),
    };
    vec![note]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{failing_with, scene};

    use super::*;

    #[test]
    fn the_oldest_node_wins_in_claude_desktop() {
        let scene = scene("claude-desktop", r#"{"command": "<home>/cli.js"}"#)
            .file("~/cli.js", "#!/usr/bin/env node\n")
            .file("~/.profile", "PATH=/nowhere\n");
        let scene = scene
            .file(
                "~/.nvm/versions/node/v14.0.0/bin/node",
                "#!/bin/sh\nexit 1\n",
            )
            .file(
                "~/.nvm/versions/node/v24.0.0/bin/node",
                "#!/bin/sh\nexec <server>\n",
            );
        scene
            .env(
                "PATH",
                "<home>/.nvm/versions/node/v24.0.0/bin:/usr/bin:/bin",
            )
            .doctor()
            .finds(RULE.code, "v14.0.0")
            .is_proven()
            .is_cured_by_fix();
    }

    #[test]
    fn the_python_that_uv_lacks_is_named() {
        failing_with("error: No interpreter found for Python 3.99 in managed installations")
            .finds(RULE.code, "Python 3.99");
    }
}
