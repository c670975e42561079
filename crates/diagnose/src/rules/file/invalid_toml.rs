//! A TOML file that does not parse.

use mcptend_config::Format;
use mcptend_model::{Kind, Severity};

use super::syntax::{syntax_error, unparsable};
use crate::rule::Check;
use crate::{FileEvidence, Note, Rule};

pub static RULE: Rule = Rule {
    code: "invalid-toml",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The file is not valid TOML. A table or key that is defined twice is the commonest cause.",
    why: "Codex refuses to start with such a file, so every server is lost.",
    example: "[mcp_servers.notes]\ncommand = npx",
    cure: "Correct the text at the place shown.",
};

fn check(evidence: &FileEvidence<'_>) -> Vec<Note> {
    let reading = evidence.reading;
    let Some(error) = syntax_error(&reading.file, &[Format::Toml]) else {
        return Vec::new();
    };
    let says = |word: &str| error.message.contains(word);
    let hint = if says("duplicate") {
        "this name is defined twice: remove or rename one"
    } else if says("escape") || says("unicode") {
        "put a Windows path in 'single quotes'"
    } else {
        "correct the text at that place"
    };
    vec![unparsable(&RULE, reading, error, "TOML", hint)]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn a_repeated_table_is_named() {
        Scene::new()
            .file("~/.codex/config.toml", "[mcp_servers.a]\n[mcp_servers.a]\n")
            .check()
            .finds(RULE.code, "line 2: duplicate key");
    }
}
