use mcptend_config::Written;
use mcptend_config::profile::Role;

use crate::changes::rewrite;
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "tilde-not-expanded",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "A path starts with `~`, which this agent passes on as it is.",
    why: "Only a shell turns `~` into the home folder, and agents run none. Some servers expand it in their own \
        arguments.",
    example: r#""args": ["~/notes/server.py"]"#,
    cure: "Write the path in full.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let Some(invocation) = Invocation::of(entry) else {
        return Vec::new();
    };
    let (spec, tilde) = (&entry.spec, &entry.variable_facts().tilde);
    let script = invocation
        .script()
        .and_then(|(index, _)| invocation.written(index));
    let fields = [
        (Role::Command, spec.command.as_slice()),
        (Role::Cwd, spec.cwd.as_slice()),
        (Role::Args, &spec.args),
        (Role::Env, &spec.env),
    ];
    let texts = fields
        .into_iter()
        .filter(|(role, _)| !tilde.contains(role))
        .flat_map(|(role, texts)| texts.iter().map(move |written| (role, written)));
    let note = |(role, written): (Role, &Written)| {
        let (flag, path) = written
            .text
            .split_at(written.text.find("=~").map_or(0, |at| at + 1));
        let full = Some(entry.host().expand_home(path)).filter(|full| full != path)?;
        let message = format!(
            "{} does not expand the ~ in \"{}\", so {path} is taken as it stands",
            entry.agent.name,
            written.name()
        );
        let note = RULE
            .note(message, format!("write {full}"))
            .at(written.place.span)
            .trying(vec![rewrite(written, format!("{flag}{full}"))])
            .safe();
        Some(match role {
            // The server may expand it by itself.
            Role::Args | Role::Env if script != Some(written) => note.weighing(Weight::Guess),
            _ => Note {
                is_edit_sure: true,
                ..note
                    .graded(Severity::Error)
                    .weighing(Weight::Prediction)
                    .resting_on(tilde.basis, entry.agent)
            },
        })
    };
    texts.filter_map(note).collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_tilde_is_a_fault_only_where_nothing_expands_it() {
        scene(
            "claude-code",
            r#"{"command": "<python>", "args": ["~/notes/server.py"]}"#,
        )
        .check()
        .finds(RULE.code, "does not expand")
        .is_cured_by_fix();
        scene("codex", r#"{"command": "<server>", "args": ["~/notes"]}"#)
            .doctor()
            .is_quiet();
        scene("codex", r#"{"command": "<server>", "args": ["~/notes"]}"#)
            .server("os.listdir(sys.argv[1]); serve()")
            .doctor()
            .finds(RULE.code, "~/notes")
            .is_proven();
        scene("vscode", r#"{"command": "~/notes/server.py"}"#)
            .doctor()
            .is_quiet();
    }

    #[test]
    fn an_unverified_fact_gives_only_a_warning() {
        let report = scene("claude-desktop", r#"{"command": "~/notes/server.py"}"#)
            .doctor()
            .finds(RULE.code, "unverified")
            .has_state("fine");
        assert_eq!(report["ok"], true);
    }
}
