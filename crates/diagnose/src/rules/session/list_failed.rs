use mcptend_config::profile::Quirk;
use mcptend_probe::Oddity;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "list-failed",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Session(check),
    meaning: "The server says that it has prompts or resources, and fails when asked for them.",
    why: "Gemini CLI then drops its tools as well.",
    example: r#""capabilities": {"prompts": {}}"#,
    cure: "Update the server, or tell its author.",
};

fn check(attempt: &Attempt<'_>) -> Vec<Note> {
    let note = |oddity: &Oddity| {
        let Oddity::ListFailed { list, code, reason } = oddity else {
            return None;
        };
        let note = RULE.note(
            format!("it offers {list}, and fails to list them: {reason}"),
            "update the server, or tell its author",
        );
        // Agents take "no such method" for an empty list.
        let fatal = (*list == "prompts" && *code != Some(-32601))
            .then(|| attempt.judged(Quirk::PromptsFail, note.clone()))
            .flatten();
        Some(fatal.unwrap_or(if *code == Some(-32601) {
            note.graded(Severity::Info)
        } else {
            note
        }))
    };
    attempt.seen.oddities.iter().filter_map(note).collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn failing_prompts_cost_gemini_the_tools() {
        let server = "serve(capabilities={'tools': {}, 'prompts': {}}, errors={'prompts/list': 'no folder'})";
        scene("gemini", r#"{"command": "<server>"}"#)
            .server(server)
            .doctor()
            .finds(RULE.code, "no folder")
            .has_state("broken");
        scene("codex", r#"{"command": "<server>"}"#)
            .server(server)
            .doctor()
            .has_state("fine");
    }
}
