use std::path::Path;

use mcptend_config::Written;

use crate::changes::{self, rewrite};
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity, Weight};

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
    let Evidence { entry, machine } = *evidence;
    let is_shell = Invocation::of(entry).is_none_or(|invocation| invocation.is_shell());
    let note = |written: &Written| {
        let words = entry
            .host()
            .platform
            .split_words(&written.text)
            .filter(|words| words.len() > 1 && !machine.exists(Path::new(&written.text)))?;
        let edits = vec![
            changes::insert_after(entry, written, &words[1..])?,
            rewrite(written, &words[0]),
        ];
        let note = RULE.note(
            format!(
                "{} and what follows it share one item of \"{}\", and no shell splits them",
                words[0],
                written.name()
            ),
            "give each an item of its own",
        );
        let is_flag = words[0].starts_with('-') && !words[0].contains('=');
        let note = note.at(written.place.span).trying(edits).safe();
        // A word that is no flag may be the start of a secret, which a message must not hold.
        Some(if is_flag {
            note.weighing(Weight::Prediction)
        } else {
            Note {
                message: "several arguments share one item, and no shell splits them".into(),
                ..note.weighing(Weight::Guess)
            }
        })
    };
    entry
        .spec
        .args
        .iter()
        .filter(|_| !is_shell)
        .filter_map(note)
        .collect()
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
