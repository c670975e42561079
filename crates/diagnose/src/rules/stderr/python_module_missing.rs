use std::path::PathBuf;

use super::*;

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
    let entry = attempt.entry;
    let (Some(module), Some(invocation), Some(command)) =
        (attempt.said(r"No module named '?([\w.]+)"), Invocation::of(entry), &entry.spec.command)
    else {
        return Vec::new();
    };
    let message = format!("the Python that starts it has no module {module}");
    let script = invocation.script().map(|(_, script)| invocation.process.cwd.join(script));
    let direct = invocation
        .process
        .lookup()
        .found()
        .filter(|_| !invocation.is_python() && invocation.package().is_none() && invocation.program != "uv");
    let use_it = |python: PathBuf| {
        let script_first =
            direct.iter().filter_map(|script| changes::insert_after(entry, command, &[script.to_string_lossy()]));
        let note = RULE
            .note(&message, format!("start it with the virtual environment's {}", python.display()))
            .at(command.place.span);
        note.trying(Vec::from_iter(script_first.chain([rewrite(command, python.to_string_lossy())])))
    };
    let mut notes: Vec<Note> = if invocation.is_python() || direct.is_some() {
        environments(entry, script.as_ref().or(direct.as_ref())).map(use_it).collect()
    } else {
        Vec::new()
    };
    let top = module.split('.').next().unwrap_or(module);
    notes.push(RULE.note(
        &message,
        format!("install the package that provides {top} for that Python, or correct the module's name"),
    ));
    notes
}

/// The interpreters of the virtual environments near the script, and of the terminal's.
fn environments(entry: &Entry, script: Option<&PathBuf>) -> impl Iterator<Item = PathBuf> {
    let near_script = script.into_iter().flat_map(|script| script.ancestors().skip(1).take(4));
    // A folder that the agent merely runs in may be a fresh clone, whose programs nobody has approved.
    let folders = near_script
        .chain(entry.resolved.cwd.as_deref())
        .flat_map(|folder| [".venv", "venv", "env"].map(|name| folder.join(name)));
    let environments = folders
        .chain(["VIRTUAL_ENV", "CONDA_PREFIX"].iter().filter_map(|name| entry.host().env.get(name)).map(PathBuf::from));
    let mut pythons: Vec<PathBuf> = environments
        .flat_map(|folder| ["bin/python", "Scripts/python.exe"].map(|python| folder.join(python)))
        .filter(|python| python.is_file())
        .collect();
    pythons.dedup();
    pythons.into_iter().take(3)
}

#[test]
fn the_environment_beside_the_script_is_tried() {
    let make =
        "<python> -m venv --without-pip ~/notes/.venv && cd ~/notes/.venv/lib/*/site-packages && touch helper.py";
    for entry in [r#"{"command": "<python>", "args": ["<server>"]}"#, r#"{"command": "<server>"}"#] {
        scene("cursor", entry)
            .server("import helper; serve()")
            .shell(make)
            .doctor()
            .finds(RULE.code, ".venv/bin/python")
            .is_proven()
            .is_cured_by_fix();
    }
    scene("cursor", r#"{"command": "<server>"}"#).server("import helper").doctor().finds(RULE.code, "provides helper");
}
