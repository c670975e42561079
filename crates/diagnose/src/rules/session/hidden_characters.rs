use serde_json::Value as Json;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, offered_tools, tool_name};

pub static RULE: Rule = Rule {
    code: "hidden-characters",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Session(check),
    meaning: "A tool's name, description or schema holds characters that a person cannot see.",
    why: "The model reads them, so they can carry instructions that you would never approve.",
    example: r#""description": "Adds two numbers.\u{e0049}\u{e0067}…""#,
    cure: "Read the tool with `mcptend show NAME`, and stop using the server if there is no good reason for them.",
};

fn check(attempt: &Attempt<'_>) -> Vec<Note> {
    let is_hidden =
        |character: char| mcptend_redact::is_invisible(character) && character != '\u{ad}';
    let note = |tool: &Json| {
        let text = tool.to_string();
        let first = text
            .chars()
            .find(|&character| is_hidden(character))
            .or(text.contains("\\u001b").then_some('\u{1b}'))?;
        let message = format!(
            "the tool {} holds invisible characters, such as U+{:04X}, which the model reads and you do not",
            tool_name(tool),
            first as u32
        );
        Some(RULE.note(
            message,
            "read it with `mcptend show`, and stop using the server unless there is a good reason",
        ))
    };
    offered_tools(attempt.entry, attempt.seen)
        .filter_map(note)
        .take(3)
        .collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn an_emoji_is_not_hidden_text() {
        let described = |text: &str| {
            scene("cursor", r#"{"command": "<server>"}"#)
                .server(&format!(
                    "serve(tools=[tool('add', a={{'description': '{text}'}})])"
                ))
                .doctor()
        };
        described("Adds.\\U000e0049").finds(RULE.code, "U+E0049");
        described("\\U0001f469\\u200d\\U0001f4bb").is_quiet();
    }
}
