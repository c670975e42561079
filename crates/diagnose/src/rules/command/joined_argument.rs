//! Several arguments written as one.

use std::path::Path;

use mcptend_config::Written;
use mcptend_model::{Kind, Severity};

use crate::changes::{self, rewrite};
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Note, Rule, Weight};

pub static RULE: Rule = Rule {
    code: "joined-argument",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "Several arguments share one item of `args`.",
    why: "No shell splits them, so the program sees one option that it does not know.",
    example: r#""args": ["--port 8080"]"#,
    cure: "Give each argument an item of its own.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Some(invocation) = Invocation::of(evidence.entry) else {
        return Vec::new();
    };
    if invocation.is_shell() {
        return Vec::new();
    }
    let args = evidence.entry.spec.args.iter();
    args.filter_map(|arg| inspect(evidence, arg)).collect()
}

fn inspect(evidence: &Evidence<'_>, arg: &Written) -> Option<Note> {
    let Evidence { entry, machine } = *evidence;
    let words = entry.host().platform.split_words(&arg.text)?;
    let (first, rest) = words.split_first()?;
    if rest.is_empty() || machine.exists(Path::new(&arg.text)) {
        return None;
    }
    let edits = vec![
        changes::insert_after(entry, arg, rest)?,
        rewrite(arg, first),
    ];
    let hint = "give each an item of its own";
    let is_flag = first.starts_with('-') && !first.contains('=');
    let note = if is_flag {
        let key = arg.name();
        let message = format!(
            "{first} and what follows it share one item of \"{key}\", and no shell splits them"
        );
        RULE.note(message, hint).weighing(Weight::Prediction)
    } else {
        // A word that is no flag may be the start of a secret, which a message must not hold.
        let message = "several arguments share one item, and no shell splits them";
        RULE.note(message, hint).weighing(Weight::Guess)
    };
    Some(note.at(arg.place.span).trying(edits).safe())
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn it_is_reported_only_if_the_server_minds() {
        let joined = || {
            scene(
                "codex",
                r#"{"command": "<server>", "args": ["--zone north"]}"#,
            )
        };
        joined()
            .server("assert sys.argv[2] == 'north'; serve()")
            .doctor()
            .finds(RULE.code, "--zone")
            .is_proven()
            .is_cured_by_fix();
        joined().doctor().is_quiet();
    }
}
