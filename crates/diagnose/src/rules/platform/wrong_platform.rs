use mcptend_config::profile::Form;
use mcptend_config::{Entry, Span, Written};
use mcptend_launch::{Platform, Wrapping};

use super::cmd_splits_argument;
use crate::invocation::Invocation;
use crate::portability::{self, Habit};
use crate::rule::Check;
use crate::{Kind, Machine, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "wrong-platform",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Raised,
    meaning: "The entry will fail on a system that `--platform` names.",
    why: "A project's config is shared, but its command, a path or a variable exists on one system only. It is a \
        warning where an optional install would make it work.",
    example: r#""command": ".venv/bin/python""#,
    cure: "Start the server through a runner that every system has, such as `npx` or `uv run`, with paths from the \
        project's folder.",
};

/// Goes by what is written, since this machine's files and variables say nothing about another's.
pub fn wrong_platform(machine: &dyn Machine, entry: &Entry, targets: &[Platform]) -> Vec<Note> {
    let mut notes: Vec<Note> = Vec::new();
    for (subject, span, habit) in habits(entry) {
        let failing = Platform::ALL
            .iter()
            .filter(|one| targets.contains(one) && !habit.platforms.contains(one));
        let systems = Vec::from_iter(failing.map(|platform| platform.name())).join(" and ");
        if !systems.is_empty() && notes.iter().all(|note| note.span != Some(span)) {
            let (verb, severity) = if habit.is_sure {
                ("will", Severity::Error)
            } else {
                ("may", Severity::Warning)
            };
            let note = RULE.note(
                format!("it {verb} fail on {systems}: {subject} {}", habit.because),
                habit.instead,
            );
            notes.push(note.at(span).graded(severity));
        }
    }
    if targets.contains(&Platform::Windows) && entry.host().platform != Platform::Windows {
        notes.extend(
            line_for_cmd(entry)
                .and_then(|line| cmd_splits_argument::inspect(machine, entry, &line)),
        );
    }
    notes
}

fn habits(entry: &Entry) -> Vec<(String, Span, Habit)> {
    let (spec, mut found) = (&entry.spec, Vec::new());
    let mut add = |subject: &str, span: Span, habit: Option<Habit>| {
        found.extend(habit.map(|habit| (subject.to_owned(), span, habit)));
    };
    for reference in entry
        .resolved
        .references
        .iter()
        .filter(|reference| reference.form != Form::WithDefault)
    {
        add(
            &reference.name,
            reference.place.span,
            portability::of_variable(&reference.name),
        );
    }
    let Some((command, invocation)) = spec.command.as_ref().zip(Invocation::of(entry)) else {
        return found;
    };
    add(
        "the command",
        command.place.span,
        portability::of_command(&command.text),
    );
    spec.cwd.iter().for_each(|cwd| {
        add(
            "its folder",
            cwd.place.span,
            portability::of_path(&cwd.text),
        )
    });
    // These give their arguments and variables to another system, which is the same everywhere.
    if ["docker", "podman", "wsl", "ssh"].contains(&invocation.program.as_str()) {
        return found;
    }
    if let Some(script) = invocation
        .script()
        .and_then(|(index, _)| invocation.written(index))
    {
        add(
            "the script",
            script.place.span,
            portability::of_path(&script.text),
        );
    }
    for (index, variable) in spec.env.iter().enumerate() {
        let (name, span) = (variable.name(), variable.place.span);
        if ["PATH", "PYTHONPATH", "NODE_PATH"].contains(&name) {
            add(name, span, portability::of_folder_list(&variable.text));
        }
        let is_twin = |other: &Written| {
            other.name().eq_ignore_ascii_case(name) && other.text != variable.text
        };
        add(
            name,
            span,
            spec.env[..index]
                .iter()
                .any(is_twin)
                .then_some(portability::TWIN_NAME),
        );
    }
    for written in spec.args.iter().chain(&spec.env) {
        let habit = portability::of_text(written.text.rsplit('=').next().unwrap_or_default());
        add(
            "this",
            written.place.span,
            habit.map(|habit| Habit {
                is_sure: false,
                ..habit
            }),
        );
    }
    found
}

/// What `cmd /c` would be given, taking the package runners of Node.js to be the scripts that they are on Windows.
fn line_for_cmd(entry: &Entry) -> Option<Vec<String>> {
    let invocation = Invocation::of(entry)?;
    let is_wrapped = match *entry.agent.process.on_windows {
        Wrapping::CmdForScripts => {
            ["npx", "npm", "pnpm", "yarn"].contains(&invocation.program.as_str())
        }
        wrapping => wrapping == Wrapping::CmdForAll,
    };
    let line = [invocation.program.clone()]
        .into_iter()
        .chain(invocation.args().map(|(_, arg)| arg.into()));
    (is_wrapped || invocation.behind_cmd().is_some()).then(|| line.collect())
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{Scene, scene};

    use super::*;

    fn shared(entry: &str, targets: &[Platform]) -> mcptend_testkit::Outcome {
        let scene = Scene::new()
            .file(
                ".mcp.json",
                &format!(r#"{{"mcpServers": {{"notes": {entry}}}}}"#),
            )
            .ready();
        scene.check_with(|request| request.platforms = targets.into())
    }

    #[test]
    fn each_kind_of_habit_is_found_for_the_systems_that_lack_it() {
        let (windows, unix) = (
            &[Platform::Windows][..],
            &[Platform::Linux, Platform::Macos][..],
        );
        for (entry, fails, works, says) in [
            (
                r#"{"command": ".venv/bin/python"}"#,
                windows,
                &[Platform::Macos][..],
                "will fail on Windows: the command is in",
            ),
            (
                r#"{"command": "cmd", "args": ["/c", "npx", "notes@1.0.0"]}"#,
                unix,
                windows,
                "on Linux and macOS",
            ),
            (
                r#"{"command": "node", "args": ["src\\a.js"]}"#,
                &[Platform::Macos],
                windows,
                "the script has backslashes",
            ),
            (
                r#"{"command": "notes", "args": ["${HOME}/a"]}"#,
                windows,
                &[Platform::Macos],
                "HOME is not set on Windows",
            ),
            (
                r#"{"command": "notes", "args": ["--data=/Users/me"]}"#,
                windows,
                &[Platform::Macos],
                "may fail",
            ),
            (
                r#"{"command": "notes", "env": {"PYTHONPATH": "a:b"}}"#,
                windows,
                &[Platform::Macos],
                "divided by :",
            ),
            (
                r#"{"command": "notes", "env": {"Mode": "a", "MODE": "b"}}"#,
                windows,
                &[Platform::Macos],
                "letter case",
            ),
        ] {
            assert_eq!(
                shared(entry, fails)
                    .finds(RULE.code, says)
                    .complaints()
                    .len(),
                1,
                "{entry}"
            );
            shared(entry, works).is_quiet();
        }
    }

    #[test]
    fn what_runs_anywhere_or_belongs_to_this_machine_is_left_alone() {
        let elsewhere = [Platform::Macos, Platform::Windows];
        shared(
            r#"{"command": "uvx", "args": ["notes==1.0", "${HOME:-.}"]}"#,
            &elsewhere,
        )
        .is_quiet();
        shared(
            r#"{"command": "docker", "args": ["run", "-i", "notes:1", "/home/node"]}"#,
            &elsewhere,
        )
        .is_quiet();
        scene("codex", r#"{"command": "/bin/cat"}"#)
            .check_with(|request| request.platforms = elsewhere.into())
            .is_quiet();
        shared(
            r#"{"command": "cmd", "args": ["/c", "uvx", "notes==1.0", "a=1&b=2"]}"#,
            &[Platform::Windows],
        )
        .finds("cmd-splits-argument", "the &");
    }
}
