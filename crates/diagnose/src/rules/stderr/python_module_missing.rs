use std::path::{Path, PathBuf};

use mcptend_config::Entry;
use mcptend_probe::Failure;

use crate::changes::{self, rewrite};
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Attempt, Kind, Machine, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "python-module-missing",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The Python that the entry starts lacks a module that the server imports.",
    why: "The packages are usually in the project's virtual environment, which a terminal activates and an agent \
        does not.",
    example: r#""command": "python3", "args": ["/home/me/notes/server.py"]"#,
    cure: "Make the virtual environment's own `python` the command, or install the module.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let machine = attempt.machine;
    let entry = attempt.entry;
    let (absent, unfit) = (
        attempt.said(r"No module named '?([\w.-]+)"),
        attempt.said(r"cannot import name '\w+' from '([\w.]+)'"),
    );
    let (Some(module), Some(invocation), Some(command)) =
        (absent.or(unfit), Invocation::of(entry), &entry.spec.command)
    else {
        return Vec::new();
    };
    let top = module.split('.').next().unwrap_or(module);
    // Python names the first part that it lacks, so the package of a dotted name is there.
    let is_installed = absent.is_none() || top != module;
    let script = invocation
        .script()
        .map(|(_, script)| invocation.process.cwd.join(script));
    if let Some(note) = hiding_file(attempt, &invocation, script.as_deref(), top)
        .or_else(|| misspelt(&invocation, module))
    {
        return vec![note];
    }
    let message = if is_installed {
        format!(
            "the installed version of {top} lacks a part that the server imports{}",
            attempt.quote()
        )
    } else {
        format!("the Python that starts it has no module {module}")
    };
    let direct = machine.lookup(invocation.process).found().filter(|_| {
        !invocation.is_python() && invocation.package().is_none() && invocation.program != "uv"
    });
    let use_it = |python: PathBuf| {
        let script_first = direct.iter().filter_map(|script| {
            changes::insert_after(entry, command, &[script.to_string_lossy()])
        });
        let note = RULE
            .note(
                &message,
                format!(
                    "start it with the virtual environment's {}",
                    python.display()
                ),
            )
            .at(command.place.span);
        note.trying(Vec::from_iter(
            script_first.chain([rewrite(command, python.to_string_lossy())]),
        ))
        .safe()
    };
    let mut notes: Vec<Note> = if invocation.is_python() || direct.is_some() {
        environments(machine, entry, script.as_ref().or(direct.as_ref()))
            .map(use_it)
            .collect()
    } else {
        Vec::new()
    };
    let hint = if is_installed {
        "install the server again in a new virtual environment, so that it gets the versions that it needs".into()
    } else {
        format!(
            "install the package that provides {top} for that Python, or correct the module's name"
        )
    };
    notes.push(RULE.note(&message, hint));
    notes
}

/// Python looks beside the script, or with `-m` in the working directory, before it looks at what is installed.
fn hiding_file(
    attempt: &Attempt<'_>,
    invocation: &Invocation<'_>,
    script: Option<&Path>,
    package: &str,
) -> Option<Note> {
    attempt.said("is not a package")?;
    let file = script
        .and_then(Path::parent)
        .unwrap_or(&invocation.process.cwd)
        .join(format!("{package}.py"));
    attempt.machine.is_file(&file).then(|| {
        RULE.note(
            format!(
                "Python loads {} in place of the package {package}",
                file.display()
            ),
            "rename that file",
        )
    })
}

/// `-m` was given the name of the package, whose module has underscores.
fn misspelt(invocation: &Invocation<'_>, module: &str) -> Option<Note> {
    let (index, _) = invocation
        .args()
        .find(|(_, arg)| *arg == module && module.contains('-'))?;
    let better = module.replace('-', "_");
    let note = RULE.note(
        format!("Python has no module {module}: a module's name has _ for -"),
        format!("write {better}"),
    );
    Some(
        note.at(invocation.span(index))
            .trying(
                invocation
                    .written(index)
                    .map(|written| vec![rewrite(written, &better)]),
            )
            .safe(),
    )
}

/// The interpreters of the virtual environments near the script, and of the terminal's.
fn environments(
    machine: &dyn Machine,
    entry: &Entry,
    script: Option<&PathBuf>,
) -> impl Iterator<Item = PathBuf> {
    let near_script = script
        .into_iter()
        .flat_map(|script| script.ancestors().skip(1).take(4));
    // A folder that the agent merely runs in may be a fresh clone, whose programs nobody has approved.
    let folders = near_script
        .chain(entry.resolved.cwd.as_deref())
        .flat_map(|folder| [".venv", "venv", "env"].map(|name| folder.join(name)));
    let environments = folders.chain(
        ["VIRTUAL_ENV", "CONDA_PREFIX"]
            .iter()
            .filter_map(|name| entry.host().env.get(name))
            .map(PathBuf::from),
    );
    let mut pythons: Vec<PathBuf> = environments
        .flat_map(|folder| ["bin/python", "Scripts/python.exe"].map(|python| folder.join(python)))
        .filter(|python| machine.is_file(python))
        .collect();
    pythons.dedup();
    pythons.into_iter().take(3)
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{failing_with, scene};

    use super::*;

    #[test]
    fn the_environment_beside_the_script_is_tried() {
        let make = "<python> -m venv --without-pip ~/notes/.venv && cd ~/notes/.venv/lib/*/site-packages && touch helper.py";
        for entry in [
            r#"{"command": "<python>", "args": ["<server>"]}"#,
            r#"{"command": "<server>"}"#,
        ] {
            scene("cursor", entry)
                .server("import helper; serve()")
                .shell(make)
                .doctor()
                .finds(RULE.code, ".venv/bin/python")
                .is_proven()
                .is_cured_by_fix();
        }
        scene("cursor", r#"{"command": "<server>"}"#)
            .server("import helper")
            .doctor()
            .finds(RULE.code, "provides helper");
    }

    #[test]
    fn a_module_that_is_there_is_not_called_missing() {
        failing_with("ImportError: cannot import name 'Field' from 'pydantic.v1' (/x.py)")
            .finds(RULE.code, "version of pydantic");
        let module = |name: &str| {
            scene(
                "codex",
                &format!(r#"{{"command": "<python>", "args": ["-m", "{name}"]}}"#),
            )
        };
        module("my-notes")
            .doctor()
            .finds(RULE.code, "write my_notes");
        module("app")
            .file("app.py", "import email.utils")
            .file("email.py", "")
            .doctor()
            .finds(RULE.code, "email.py in place");
    }
}
