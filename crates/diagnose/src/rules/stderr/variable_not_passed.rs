use mcptend_config::name_key;
use mcptend_probe::Failure;
use mcptend_redact::{could_be_secret, looks_secret};

use crate::rule::Check;
use crate::{Attempt, Change, Kind, Note, Rule, Search, Severity, Weight, changes};

pub static RULE: Rule = Rule {
    code: "variable-not-passed",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The server needs a variable that your shell has and its agent withholds.",
    why: "Codex and Claude Desktop pass on only a short list, and Gemini CLI strips whatever looks secret. So the \
        server works in a terminal and fails in the agent.",
    example: "[mcp_servers.notes]\ncommand = \"notes-mcp\"   # quits without NOTES_REGION",
    cure: "Name the variable in the entry: in `env_vars` for Codex, and as a reference in `env` elsewhere.",
};

/// Variables of the terminal and the desktop, which are tried last.
const SELDOM_NEEDED: [&str; 12] = [
    "LS_",
    "LESS",
    "TERM",
    "COLOR",
    "PS",
    "HIST",
    "SHLVL",
    "OLDPWD",
    "PWD",
    "_",
    "XDG_SESSION",
    "npm_",
];

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let (entry, Some(process)) = (attempt.entry, attempt.entry.process()) else {
        return Vec::new();
    };
    let is_withheld = |&(name, value): &(&str, &str)| {
        !entry.resolved.own_env.has(name)
            && (!process.env.has(name) || (name == "PATH" && process.env.get(name) != Some(value)))
    };
    let (secret, plain): (Vec<_>, Vec<_>) = entry
        .host()
        .env
        .iter()
        .filter(is_withheld)
        .partition(|(name, value)| could_be_secret(name, value));
    let names = |variables: &[(&str, &str)]| -> Vec<String> {
        variables.iter().map(|(name, _)| (*name).into()).collect()
    };
    let (secret, mut plain) = (names(&secret), names(&plain));
    let named: Vec<String> = secret
        .iter()
        .chain(&plain)
        .filter(|name| name.len() > 3 && *name != "PATH" && attempt.mentions(name))
        .cloned()
        .collect();
    let mut notes = Vec::from_iter((!named.is_empty()).then(|| conclude(attempt, &named)));
    plain.sort_by_key(|name| {
        (
            !is_related(attempt, name),
            SELDOM_NEEDED.iter().any(|start| name.starts_with(start)),
        )
    });
    if !plain.is_empty() {
        notes.push(Note {
            change: Some(Change::Search(Search {
                names: plain,
                conclude,
            })),
            ..RULE.note("", "").weighing(Weight::Guess)
        });
    }
    notes.extend(suspect(attempt, secret));
    notes
}

fn conclude(attempt: &Attempt<'_>, names: &[String]) -> Note {
    let (hint, edits) = changes::pass_variables(attempt.entry, names);
    RULE.note(
        format!(
            "it fails without {}, which your shell sets and {} does not pass on",
            names.join(" and "),
            attempt.agent()
        ),
        hint,
    )
    .trying(edits)
    .safe()
}

/// Secrets are never searched, so the likeliest are only named.
fn suspect(attempt: &Attempt<'_>, secrets: Vec<String>) -> Option<Note> {
    let (related, others): (Vec<String>, Vec<String>) = secrets
        .into_iter()
        .partition(|name| is_related(attempt, name));
    // Of the others, most are withheld only because they are not plainly harmless.
    let env = &attempt.entry.host().env;
    let others: Vec<String> = others
        .into_iter()
        .filter(|name| looks_secret(name, env.get(name).unwrap_or_default()))
        .collect();
    let is_plausible = attempt.telling_line().is_none()
        || attempt
            .said("(?i)credential|auth|token|key|secret|password|log ?in|sign.?in|401|403")
            .is_some();
    let suspects = Some(if related.is_empty() { others } else { related })
        .filter(|suspects| is_plausible && !suspects.is_empty())?;
    let (hint, edits) = changes::pass_variables(attempt.entry, &suspects[..1]);
    let message = format!(
        "it may need a variable that your shell sets and {} withholds: {}{}",
        attempt.agent(),
        suspects[..suspects.len().min(6)].join(" or "),
        attempt.quote()
    );
    Some(
        RULE.note(message, format!("if so, {hint}"))
            .weighing(Weight::Suspect)
            .trying(edits)
            .safe(),
    )
}

/// Whether the first word of a variable's name is in the server's name or command line.
fn is_related(attempt: &Attempt<'_>, variable: &str) -> bool {
    let word = name_key(variable.split('_').next().unwrap_or(variable));
    let spec = &attempt.entry.spec;
    let texts = spec
        .command
        .iter()
        .chain(&spec.args)
        .map(|written| written.text.rsplit('/').next().unwrap_or_default());
    word.len() > 2
        && texts
            .chain([attempt.entry.name.as_str()])
            .any(|text| name_key(text).contains(&word))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn one_variable_in_a_hundred_is_found_in_a_dozen_launches() {
        let scene = (0..100).fold(
            scene("codex", r#"{"command": "<server>"}"#),
            |scene, number| scene.env(&format!("VAR_{number}"), "x"),
        );
        let report = scene
            .server("count_start(); os.getenv('VAR_61') or sys.exit(1); serve()")
            .doctor()
            .finds(RULE.code, r#"env_vars = ["VAR_61"]"#)
            .is_proven();
        // Codex itself starts a server that quits twice.
        assert!(report.starts() <= 14, "{}", report.starts());
        report.is_cured_by_fix();
    }

    #[test]
    fn two_variables_that_are_needed_together_are_both_found() {
        let scene = ["A", "B", "C", "D", "E"].iter().fold(
            scene("claude-desktop", r#"{"command": "<server>"}"#),
            |scene, name| scene.env(name, "x"),
        );
        scene
            .server("os.getenv('B') and os.getenv('D') or sys.exit(1); serve()")
            .doctor()
            .finds(RULE.code, "without B and D,")
            .is_proven()
            .is_cured_by_fix();
    }

    #[test]
    fn a_secret_is_named_and_only_fix_hands_it_over() {
        let needing = |complaint: &str| {
            let server = format!(
                "os.getenv('NOTES_API_KEY') or sys.exit('{complaint}'); count_start(); serve()"
            );
            scene("gemini", r#"{"command": "<server>"}"#)
                .env("NOTES_API_KEY", "made-up-1234")
                .env("OTHER_KEY", "made-up-5678")
                .server(&server)
                .doctor()
        };
        let named = needing("NOTES_API_KEY is required").finds(RULE.code, "${NOTES_API_KEY}");
        assert_eq!(named.starts(), 0);
        named.is_cured_by_fix();
        let suspected = needing("no credentials")
            .finds(RULE.code, "withholds: NOTES_API_KEY;")
            .fix();
        assert_eq!(
            (suspected.starts(), suspected.states()),
            (0, vec!["broken"])
        );
    }
}
