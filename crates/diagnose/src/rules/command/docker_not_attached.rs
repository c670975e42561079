use mcptend_config::{Edit, Entry};

use crate::changes::{self, rewrite};
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "docker-not-attached",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "`docker run` lacks `-i`, or has `-t` or `-d`.",
    why: "The agent talks to the server through its input and output, which needs `-i` alone: `-t` asks for a \
        terminal that is not there, and `-d` detaches.",
    example: r#""args": ["run", "-it", "--rm", "notes:1.0"]"#,
    cure: "Use `-i`, without `-t` and `-d`.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    Vec::from_iter(Invocation::of(entry).and_then(|invocation| inspect(entry, &invocation)))
}

fn inspect(entry: &Entry, invocation: &Invocation<'_>) -> Option<Note> {
    let container = invocation.container()?;
    let letters = |arg: &str| match arg.trim_end_matches("=true") {
        "--interactive" => "i".into(),
        "--tty" => "t".into(),
        "--detach" => "d".into(),
        arg => arg
            .strip_prefix('-')
            .filter(|letters| letters.chars().all(|letter| "itdqP".contains(letter)))
            .unwrap_or("")
            .to_owned(),
    };
    let switches: Vec<(usize, String)> = invocation
        .args()
        .filter(|(index, _)| container.options.contains(index))
        .map(|(index, arg)| (index, letters(arg)))
        .collect();
    let has = |letter| switches.iter().any(|(_, letters)| letters.contains(letter));
    let Some((index, letters)) = switches
        .iter()
        .find(|(_, letters)| letters.contains(['t', 'd']))
    else {
        let run = invocation
            .written(container.options.start - 1)
            .filter(|_| !has('i'))?;
        let note = RULE.note(
            "docker run lacks -i, so the server's input is closed and it stops at once",
            "add -i after run",
        );
        return Some(
            note.at(run.place.span)
                .curing(changes::insert_after(entry, run, &["-i"]).map(|edit| vec![edit]))
                .safe(),
        );
    };
    let written = invocation.written(*index)?;
    let fault = if letters.contains('t') {
        "-t asks Docker for a terminal, and an agent has none"
    } else {
        "-d detaches the container from the agent"
    };
    let edit = if letters.contains('i') || !has('i') {
        rewrite(written, "-i")
    } else {
        Edit::Remove(written.place.keys.clone())
    };
    Some(
        RULE.note(fault, format!("use -i alone, not {}", written.text))
            .at(written.place.span)
            .curing(vec![edit])
            .safe(),
    )
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn only_dockers_own_switches_count() {
        let docker = |args: &str| {
            scene(
                "cursor",
                &format!(r#"{{"command": "<home>/docker", "args": {args}}}"#),
            )
            .file("~/docker", "#!/bin/sh\nexec <server>\n")
            .check()
        };
        docker(r#"["run", "-it", "notes:1"]"#)
            .finds(RULE.code, "not -it")
            .is_cured_by_fix();
        docker(r#"["run", "--rm", "notes:1", "-i"]"#)
            .finds(RULE.code, "lacks -i")
            .is_cured_by_fix();
        docker(r#"["run", "-i", "-e", "A=b", "notes:1", "-t", "stdio"]"#).is_quiet();
    }
}
