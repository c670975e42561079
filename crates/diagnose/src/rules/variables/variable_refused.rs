use mcptend_config::Written;

use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "variable-refused",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The agent drops this name from an entry's own variables, because it can change what a program runs.",
    why: "The value is in the file, and the server never gets it.",
    example: "// in Gemini CLI\n\"env\": {\"PYTHONPATH\": \"/opt/notes\"}",
    cure: "Set the variable in the command itself, through `env`, or install what it points at.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let Some((launch, command)) = entry
        .launch()
        .filter(|launch| launch.process().is_some())
        .zip(entry.spec.command.as_ref())
    else {
        return Vec::new();
    };
    let refused = entry
        .spec
        .env
        .iter()
        .filter(|variable| entry.agent.process.refuses(variable.name()));
    let note = |variable: &Written| {
        let name = variable.name();
        let hint = format!(
            "start it as `env {name}=… {}`, or export {name} before you start the agent",
            command.text
        );
        // The agent refuses these on purpose, so going round it is left to the user.
        let proof = launch.with_process(|process| {
            process
                .env
                .set(name, entry.resolved.own_env.get(name).unwrap_or_default())
        });
        RULE.note(
            format!(
                "{} refuses {name} in an entry, so the server does not get it",
                entry.agent.name
            ),
            hint,
        )
        .at(variable.place.span)
        .proving(proof)
    };
    refused.map(note).collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn it_is_proven_to_be_why_an_import_fails() {
        scene(
            "gemini",
            r#"{"command": "<server>", "env": {"PYTHONPATH": "<home>/lib"}}"#,
        )
        .file("~/lib/helper.py", "")
        .server("import helper; serve()")
        .doctor()
        .finds(RULE.code, "PYTHONPATH")
        .is_proven();
    }
}
