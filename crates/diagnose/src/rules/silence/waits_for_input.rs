use mcptend_probe::Failure;

use super::silence;
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "waits-for-input",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server asks a question, or waits for a sign-in in the browser.",
    why: "Nobody sees the question when an agent starts it.",
    example: "Ok to proceed? (y)",
    cure: "Run the command once in a terminal and answer there, or add its option for not asking.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let Some(silence) = silence(attempt, failure) else {
        return Vec::new();
    };
    let signs = r"(?i)\(y(?:/n)?\)|\[y/n\]|press enter|(?:password|passphrase|enter [\w ]+):$|(?:visit|open).* to (?:authori[sz]e|authenticate|sign in|log in)|please authori[sz]e|waiting for auth";
    let prompt =
        Some(silence.unfinished.as_str()).filter(|text| text.ends_with([':', '?', ')', ']', '>']));
    let hint = format!(
        "answer it once in a terminal: {}",
        crate::repeat_command(attempt.entry).unwrap_or_default()
    );
    Vec::from_iter(attempt.said(signs).or(prompt).map(|question| {
        RULE.note(
            format!("it waits for an answer that an agent cannot give: {question}"),
            hint,
        )
    }))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_question_is_quoted() {
        scene("cursor", r#"{"command": "<server>"}"#)
            .server("print('Proceed? (y) ', end='', flush=True); time.sleep(60)")
            .impatient()
            .doctor()
            .finds(RULE.code, "Proceed?");
    }
}
