//! A launch that works only if the agent does something that nobody has verified.

use mcptend_config::profile::{Basis, Role};
use mcptend_config::{Edit, Entry, Written};
use mcptend_model::{Kind, Severity};

use crate::changes::{insert_after, rewrite};
use crate::rule::Check;
use crate::{Evidence, Note, Rule, Weight};

pub static RULE: Rule = Rule {
    code: "relies-on-unverified",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The command starts only if the agent does something that nobody has verified.",
    why: "mcptend assumes that it does, so the server may look fine here and fail in the agent.",
    example: r#""command": "~/bin/notes-mcp""#,
    cure: "Write the command in the form that every agent takes: one full path.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    if evidence.entry.agent.is_generic() {
        return Vec::new();
    }
    Vec::from_iter(inspect(evidence))
}

fn inspect(evidence: &Evidence<'_>) -> Option<Note> {
    let Evidence { entry, machine } = *evidence;
    let command = entry.spec.command.as_ref()?;
    let program = machine.lookup_entry(entry)?.found()?;
    let full_path = program.to_string_lossy();
    let is_unverified = |basis: Basis| !basis.supports_an_error();

    if entry.resolved.is_command_split && is_unverified(entry.agent.process.splits_command.basis) {
        let words = entry.host().platform.split_words(&command.text)?;
        let (first, rest) = words.split_first()?;
        let edits = vec![insert_after(entry, command, rest)?, rewrite(command, first)];
        let hint = format!("make {first} the command, and put the rest in \"args\"");
        return Some(note(
            entry,
            command,
            "splits a command line into its words",
            hint,
            edits,
        ));
    }

    let hint = format!("make the command {full_path}");
    let edits = vec![rewrite(command, &*full_path)];
    let tilde = &entry.variable_facts().tilde;
    if command.text.starts_with('~') && tilde.contains(&Role::Command) && is_unverified(tilde.basis)
    {
        return Some(note(entry, command, "expands the ~", hint, edits));
    }

    let folder = program.parent()?;
    let mut unsure = entry
        .agent
        .process
        .unsure_path
        .iter()
        .filter_map(|template| entry.places.path(template));
    let login_path = entry.host().login_path.as_ref()?;
    let is_on_login_path = std::env::split_paths(login_path).any(|own| own == folder);
    let depends_on_agent =
        !command.text.contains('/') && !entry.resolved.own_env.has("PATH") && !is_on_login_path;
    if depends_on_agent && unsure.any(|unsure| unsure == folder) {
        let condition = format!("has {} on its PATH", folder.display());
        return Some(note(entry, command, &condition, hint, edits));
    }
    None
}

fn note(entry: &Entry, command: &Written, condition: &str, hint: String, edits: Vec<Edit>) -> Note {
    let message = format!(
        "it starts only if {} {condition}, which is not verified",
        entry.agent.name
    );
    let mut note = RULE
        .note(message, hint)
        .at(command.place.span)
        .curing(edits)
        .safe();
    note.is_hedged = true;
    note.weighing(Weight::Remark).local()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_folder_that_only_some_builds_search_is_written_out() {
        let launcher = || {
            scene("claude-desktop", r#"{"command": "launch"}"#)
                .file("~/.local/bin/launch", "#!/bin/sh\nexec <server>\n")
        };
        launcher()
            .doctor()
            .finds(RULE.code, ".local/bin on its PATH")
            .has_state("fine")
            .is_cured_by_fix();
        launcher()
            .file("~/.profile", "PATH=$HOME/.local/bin:$PATH\n")
            .doctor()
            .is_quiet();
    }

    #[test]
    fn a_command_line_is_split_beforehand() {
        scene("cursor", r#"{"command": "<server> -v"}"#)
            .doctor()
            .finds(RULE.code, "splits")
            .is_cured_by_fix();
    }
}
