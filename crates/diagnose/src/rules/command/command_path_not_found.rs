use std::path::Path;

use super::{
    build_advice, foreign_path, is_missing_from_project, lies_under_ignored_cwd, meant_path,
    missing_command,
};
use crate::changes::rewrite;
use crate::invocation::find_elsewhere;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "command-path-not-found",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The command is a path that leads nowhere.",
    why: "The program was moved, upgraded or never built, or the path is relative to a folder that the agent does \
        not start in.",
    example: r#""command": "/home/me/.nvm/versions/node/v18.0.0/bin/npx""#,
    cure: "Correct the path.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    let Some((written, process)) = missing_command(machine, entry).filter(|(_, process)| {
        process.command.contains(['/', '\\'])
            && !lies_under_ignored_cwd(machine, entry, &process.command)
    }) else {
        return Vec::new();
    };
    let (command, path) = (&process.command, process.cwd.join(&process.command));
    let from = if Path::new(command).is_relative() {
        format!(", counting from {}", process.cwd.display())
    } else {
        String::new()
    };
    let note = |hint| {
        RULE.note(format!("the command {command} does not exist{from}"), hint)
            .at(written.place.span)
    };
    // Another program of the same name will do only for a launcher, which holds no server of its own.
    let name = crate::invocation::program_name(command);
    let launcher =
        || find_elsewhere(machine, entry, &name).filter(|_| crate::invocation::is_launcher(&name));
    let note = match meant_path(machine, entry, command).or_else(launcher) {
        Some(found) => note(format!("make the command {}", found.display()))
            .trying(vec![rewrite(written, found.to_string_lossy())])
            .safe(),
        None => foreign_path(machine, entry, &RULE, "command", written).unwrap_or_else(|| {
            note(
                build_advice(machine, &path)
                    .unwrap_or("correct the path, or install the server again".into()),
            )
        }),
    };
    vec![Note {
        is_local: !is_missing_from_project(machine, entry, &path) || command.contains('\\'),
        ..note
    }]
}

#[cfg(test)]
mod tests {
    use mcptend_launch::Platform;
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn a_relative_path_counts_from_the_agents_folder() {
        scene("claude-desktop", r#"{"command": "notes/server.py"}"#)
            .doctor()
            .finds(RULE.code, "counting from /")
            .is_cured_on_review(RULE.code);
        scene(
            "codex",
            r#"{"command": "./notes/server.py", "cwd": "<home>"}"#,
        )
        .check()
        .is_quiet();
    }

    #[test]
    fn another_systems_path_is_named_as_such() {
        scene("codex", r#"{"command": "C:\\tools\\notes.exe"}"#)
            .check()
            .finds(RULE.code, "is a path of Windows");
        scene("codex", r#"{"command": "/home/me/notes"}"#)
            .on(Platform::Windows)
            .check()
            .finds(RULE.code, "inside WSL");
        scene(
            "codex",
            r#"{"command": "notes\\server.py", "cwd": "<home>"}"#,
        )
        .doctor()
        .finds(RULE.code, "backslashes")
        .is_cured_by_fix();
    }
}
