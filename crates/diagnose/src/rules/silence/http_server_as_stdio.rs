use mcptend_probe::{Failure, Stage};

use super::silence;
use crate::changes::{self, rewrite};
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity, Weight};

pub static RULE: Rule = Rule {
    code: "http-server-as-stdio",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The command starts a web server, while the agent waits for answers on its output.",
    why: "The process runs and looks healthy, and the agent times out.",
    example: r#""command": "notes-mcp", "args": ["--transport", "http"]"#,
    cure: "Add the server's switch for stdio, or run it yourself and give the agent its URL.",
};

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    let entry = attempt.entry;
    let Some(port) = silence(attempt, failure)
        .filter(|_| attempt.seen.stage < Stage::Listing)
        .and_then(|silence| silence.ports.first())
    else {
        return Vec::new();
    };
    let note = |hint: String| {
        RULE.note(
            format!("it listens on port {port} as a web server, and does not answer on its input and output"),
            hint,
        )
    };
    let is_web = |text: &str| {
        ["http", "sse", "streamablehttp"].contains(&mcptend_config::name_key(text).as_str())
    };
    if let Some(written) = entry
        .spec
        .args
        .iter()
        .chain(&entry.spec.env)
        .find(|written| is_web(written.text.rsplit('=').next().unwrap_or_default()))
    {
        let start = written.text.rfind('=').map_or(
            written.text.len() - written.text.trim_start_matches('-').len(),
            |at| at + 1,
        );
        let better = format!("{}stdio", &written.text[..start]);
        // The argument is the server's own, so this is not tried unasked and must stand without a proof.
        let note = note(format!("write {better} in place of {}", written.text));
        return vec![
            note.at(written.place.span)
                .trying(vec![rewrite(written, better)]),
        ];
    }
    let switches: [&[&str]; 2] = [&["--stdio"], &["--transport", "stdio"]];
    let mut notes = vec![note(
        "add its switch for stdio, or run it yourself and give the agent its URL".into(),
    )];
    for words in switches {
        let note = note(format!("add {}", words.join(" ")));
        notes.push(
            note.trying(changes::append_args(entry, words))
                .safe()
                .weighing(Weight::Guess),
        );
    }
    notes
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_switch_for_stdio_is_found() {
        let server = "'stdio' in sys.argv[-1] and serve(); door = socket.create_server(('127.0.0.1', 0)); time.sleep(60)";
        scene(
            "codex",
            r#"{"command": "<server>", "args": ["--transport=sse"]}"#,
        )
        .server(server)
        .impatient()
        .doctor()
        .finds(RULE.code, "--transport=stdio")
        .is_cured_on_review(RULE.code);
    }
}
