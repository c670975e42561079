use mcptend_config::profile::Quirk;
use mcptend_probe::{Oddity, Stage};

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, changes};

pub static RULE: Rule = Rule {
    code: "probe-non-json-stdout",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Session(check),
    meaning: "The server prints something other than messages on stdout, which belongs to the protocol.",
    why: "Most agents skip a whole stray line, some with an error at every start. Gemini CLI drops a server that \
        prints one after the handshake, and text on the same line as a reply loses that reply everywhere.",
    example: "[dotenv@17.2.1] injecting env (2) from .env",
    cure: "Silence the banner, or have the server log to stderr.",
};

fn check(attempt: &Attempt<'_>) -> Vec<Note> {
    let is_dotenv = attempt
        .seen
        .junk()
        .any(|line| line.contains("dotenv") || line.contains("injecting env"));
    let note =
        |message: String| match changes::set_variable(attempt.entry, "DOTENV_CONFIG_QUIET", "true")
            .filter(|_| is_dotenv)
        {
            Some(edit) => RULE
                .note(message, "set DOTENV_CONFIG_QUIET to true in the entry")
                .trying(vec![edit])
                .safe(),
            None => {
                let wrapper = Invocation::of(attempt.entry)
                    .and_then(|invocation| invocation.wrapper(attempt.machine));
                let lead = wrapper.map_or(String::new(), |script| {
                    format!(
                        "if {} prints it, add >&2 to that line; otherwise ",
                        script.display()
                    )
                });
                RULE.note(
                    message,
                    lead + "switch its logging off, or ask its author to send it to stderr",
                )
            }
        };
    let found = attempt.seen.oddities.iter().filter_map(|oddity| match oddity {
        Oddity::Junk { line, stage } if *stage < Stage::Listing => {
            Some((Quirk::EarlyJunk, format!("it prints text on stdout, which is for messages only: {line}")))
        }
        Oddity::Junk { line, .. } => Some((
            Quirk::LateJunk,
            format!("it prints text on stdout, which is for messages only, after the handshake: {line}"),
        )),
        Oddity::Glued { text, stage } => Some((
            if *stage == Stage::Discovery { Quirk::GluedToDiscovery } else { Quirk::Glued },
            format!("it prints text on stdout on the same line as a reply: {text}"),
        )),
        Oddity::ByteOrderMark => {
            Some((Quirk::ByteOrderMark, "it starts its stdout with a byte-order mark (BOM)".into()))
        }
        _ => None,
    });
    let notes = found.map(|(quirk, message)| {
        attempt
            .judged(quirk, note(message.clone()))
            .unwrap_or_else(|| note(message))
    });
    Vec::from_iter(notes.min_by_key(|note| note.severity))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_same_line_costs_one_agent_and_not_another() {
        let late =
            "serve(on=lambda method: method == 'tools/list' and print('listing', flush=True))";
        scene("gemini", r#"{"command": "<server>"}"#)
            .server(late)
            .doctor()
            .finds(RULE.code, "listing")
            .has_state("broken");
        scene("codex", r#"{"command": "<server>"}"#)
            .server(late)
            .doctor()
            .finds(RULE.code, "listing")
            .has_state("fine");
        let banner =
            "os.getenv('DOTENV_CONFIG_QUIET') or print('[dotenv@17] injecting env'); serve()";
        scene("cursor", r#"{"command": "<server>"}"#)
            .server(banner)
            .doctor()
            .finds(RULE.code, "DOTENV_CONFIG_QUIET")
            .is_cured_by_fix();
    }

    #[test]
    fn a_wrapper_is_named_as_the_place_to_look() {
        let wrapped = scene("codex", r#"{"command": "<home>/run"}"#)
            .file("~/run", "#!/bin/sh\necho hello\nexec <server>\n");
        wrapped.doctor().finds(RULE.code, "/run prints it, add >&2");
    }
}
