use mcptend_config::profile::Role;
use mcptend_config::{Edit, Entry};
use mcptend_probe::Failure;
use mcptend_redact::{Secrets, could_be_secret, holds_secret, looks_secret};

use crate::changes::{self, rewrite};
use crate::rule::Check;
use crate::{Attempt, Kind, Machine, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "differs-from-working-agent",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server works in another agent, and fails here because of one thing that this entry has \
        differently.",
    why: "Each agent has its own copy of the entry, and a change is often made in only one.",
    example: r#"Codex lacks the "NOTES_REGION" that Cursor's entry sets"#,
    cure: "Take that part over, or the whole entry with `mcptend copy`.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let machine = attempt.machine;
    let (entry, Some(model)) = (attempt.entry, attempt.working.first()) else {
        return Vec::new();
    };
    let mut parts = differences(machine, entry, model).unwrap_or_default();
    if parts.len() > 1 {
        let (what, edits): (Vec<String>, Vec<Vec<Edit>>) = parts.iter().cloned().unzip();
        parts.truncate(4);
        parts.push((what.join(" and "), edits.concat()));
    }
    let other = &model.label;
    let note = |(what, edits): (String, Vec<Edit>)| {
        RULE.note(
            format!(
                "it differs from {other}, where it works, in {what}{}",
                attempt.quote()
            ),
            format!("it differs from {other}, where it works: take over {what}"),
        )
        .trying(edits)
        .weighing(Weight::Guess)
    };
    let mut notes: Vec<Note> = parts.into_iter().map(note).collect();
    // A secret is never moved by an experiment, so it can only be suspected.
    let secrets = model.resolved.own_env.names().filter(|name| {
        entry
            .process()
            .is_some_and(|process| !process.env.has(name))
    });
    let headers = model
        .endpoint()
        .into_iter()
        .flat_map(|endpoint| endpoint.headers.names())
        .filter(|name| {
            entry
                .endpoint()
                .is_some_and(|endpoint| !endpoint.headers.has(name))
        });
    if let Some(name) = secrets
        .chain(headers)
        .find(|name| looks_secret(name, ""))
        .filter(|_| entry.process().is_some())
    {
        let hint = changes::copy_command(model, entry)
            .unwrap_or_else(|| format!("give it {name} here too"));
        notes.push(
            RULE.note(
                format!(
                    "it lacks {name}, which its entry has in {other}, where it works{}",
                    attempt.quote()
                ),
                hint,
            )
            .weighing(Weight::Suspect),
        );
    }
    notes
}

/// Whether a report would hide none of them.
fn are_shown(args: &[String]) -> bool {
    let mut hidden = Secrets::default();
    hidden.add_arguments(args);
    hidden.iter().next().is_none()
}

/// Each part of the working launch that this one lacks and that holds no secret, with the edits that take it over.
fn differences(
    machine: &dyn Machine,
    entry: &Entry,
    model: &Entry,
) -> Option<Vec<(String, Vec<Edit>)>> {
    let mut parts = Vec::new();
    if let (Some(ours), Some(theirs)) = (entry.endpoint(), model.endpoint()) {
        let url =
            Some(theirs.url.expose()).filter(|url| *url != ours.url.expose() && !holds_secret(url));
        parts.extend(
            url.zip(entry.spec.url.as_ref())
                .map(|(url, written)| ("its URL".into(), vec![rewrite(written, url)])),
        );
        let headers = theirs.headers.iter().filter(|(name, value)| {
            ours.headers.get(name) != Some(value) && !could_be_secret(name, value)
        });
        parts.extend(headers.filter_map(|(name, value)| {
            Some((
                format!("the header {name}"),
                vec![Edit::set(entry.keys_for(Role::Headers)?.and(name), value)],
            ))
        }));
        return Some(parts);
    }
    let (ours, theirs, command) = (
        entry.process()?,
        model.process()?,
        entry.spec.command.as_ref()?,
    );
    let program = machine.lookup(theirs).found()?;
    if machine.lookup(ours).found().as_ref() != Some(&program) {
        parts.push((
            "its command".into(),
            vec![rewrite(command, program.to_string_lossy())],
        ));
    }
    if ours.args != theirs.args
        && are_shown(&theirs.args)
        && !theirs.args.iter().any(|arg| looks_secret("", arg))
    {
        let removals = entry
            .spec
            .args
            .iter()
            .rev()
            .map(|arg| Edit::Remove(arg.place.keys.clone()));
        let edits = match entry
            .keys_for(Role::Args)
            .filter(|_| entry.spec.field(Role::CommandLine).is_none())
        {
            Some(keys) => vec![Edit::set(keys, theirs.args.clone())],
            None => removals
                .chain(
                    changes::insert_after(entry, command, &theirs.args)
                        .filter(|_| !theirs.args.is_empty()),
                )
                .collect(),
        };
        parts.push(("its arguments".into(), edits));
    }
    let variables =
        model.resolved.own_env.iter().filter(|(name, value)| {
            ours.env.get(name) != Some(value) && !could_be_secret(name, value)
        });
    parts.extend(variables.filter_map(|(name, value)| {
        Some((
            format!("the variable {name}"),
            vec![changes::set_variable(entry, name, value)?],
        ))
    }));
    if model.resolved.cwd.is_some() && ours.cwd != theirs.cwd {
        parts.extend(
            changes::start_in(entry, &theirs.cwd)
                .1
                .map(|edits| (format!("its folder, {}", theirs.cwd.display()), edits)),
        );
    }
    Some(parts)
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_one_difference_that_matters_is_found() {
        let scene = scene("codex", r#"{"command": "<server>"}"#).and(
            "cursor",
            r#"{"command": "<server>", "env": {"A": "a", "MODE": "fast", "Z": "z"}}"#,
        );
        scene
            .server("os.getenv('MODE') or sys.exit(9); serve()")
            .doctor()
            .finds(RULE.code, "in the variable MODE")
            .is_proven()
            .is_cured_on_review(RULE.code);
    }

    #[test]
    fn a_secret_of_another_agent_is_only_named() {
        let scene = scene("codex", r#"{"command": "<server>"}"#)
            .and(
                "cursor",
                r#"{"command": "<server>", "envFile": "<home>/.env"}"#,
            )
            .file("~/.env", "API_KEY=made-up-1234");
        assert_eq!(
            scene
                .server("os.getenv('API_KEY') or sys.exit(9); count_start(); serve()")
                .doctor()
                .finds(RULE.code, "lacks API_KEY")
                .starts(),
            1
        );
    }
}
