use mcptend_config::Edit;
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "shadowed-entry",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "A broken entry hides another of the same name that works.",
    why: "In Claude Code, a project's local entry beats `.mcp.json`, which beats the user's. Mending the hidden \
        one changes nothing.",
    example: r#"a stale "notes" under "projects" in ~/.claude.json"#,
    cure: "Remove the stale entry.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let entry = attempt.entry;
    let note = |hidden: &mcptend_config::Rival| {
        let place = format!(
            "{} line {}",
            entry.host().shorten(&hidden.path),
            hidden.line
        );
        let note = RULE.note(
            format!(
                "this entry fails, and takes precedence over one that works{}",
                attempt.quote()
            ),
            format!(
                "remove this stale entry: it shadows a working one of the same name, in {place}"
            ),
        );
        note.trying(vec![Edit::Remove(entry.place.keys.clone())])
            .weighing(Weight::Guess)
    };
    entry.hides.iter().map(note).collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn removing_the_stale_entry_is_tried() {
        let config = r#"{"mcpServers": {"notes": {"command": "<server>"}}, "projects": {"<project>": {"mcpServers": {"notes": {"command": "false"}}}}}"#;
        let report = Scene::new()
            .file("~/.claude.json", config)
            .doctor()
            .finds(RULE.code, "shadows")
            .is_proven();
        assert_eq!(report.states(), ["not-checked", "broken"]);
        report.is_cured_on_review(RULE.code);
    }
}
