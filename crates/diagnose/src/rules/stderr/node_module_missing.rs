//! A module that Node cannot find.

use std::path::Path;

use mcptend_model::{Kind, Severity};

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Attempt, Machine, Note, Rule, ServerError};

pub static RULE: Rule = Rule {
    code: "node-module-missing",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Error(check),
    meaning: "Node cannot find a module that the server imports.",
    why: "The project's dependencies were never installed, or it was not built.",
    example: "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod'",
    cure: "Run `npm install`, and the build if there is one, in the server's folder.",
};

/// Its group is the module.
const NO_MODULE: &str = r#"Cannot find (?:module|package) ['"]([^'"]+)"#;
/// Each group is the file that asked for the module.
const IMPORTER: &str = concat!(
    r"imported from (.+)$",
    // A line of the stack that `require` prints.
    r"|^- (.+\.[cm]?js)$",
);

fn check(attempt: &Attempt<'_>, error: &ServerError) -> Vec<Note> {
    let Some(module) = error.capture(NO_MODULE) else {
        return Vec::new();
    };
    let importer = attempt.printed(IMPORTER).map(Path::new);
    let folder = match importer.and_then(|file| package_folder(attempt.machine, file)) {
        Some(folder) => folder.to_string_lossy(),
        None => "the server's folder".into(),
    };
    let is_own_file = Path::new(module).is_absolute() || module.starts_with('.');
    let is_fetched =
        Invocation::of(attempt.entry).is_some_and(|invocation| invocation.package().is_some());
    let hint = if is_fetched {
        "its release may lack that file or not declare that dependency: name another version, or tell its author".into()
    } else if !is_own_file {
        format!("run `npm install` in {folder}")
    } else if importer.is_some() {
        format!("one of its own files is gone: build or install the server again in {folder}")
    } else {
        "build the server, or correct the path".into()
    };
    vec![RULE.note(
        format!("Node cannot find the module {module}: {error}"),
        hint,
    )]
}

/// The nearest folder above a file that has a `package.json`.
fn package_folder<'a>(machine: &dyn Machine, file: &'a Path) -> Option<&'a Path> {
    file.ancestors()
        .find(|folder| folder.is_absolute() && machine.is_file(&folder.join("package.json")))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{failing_with, scene};

    use super::*;

    #[test]
    fn a_dependency_is_told_from_a_file() {
        failing_with("Error: Cannot find module 'zod'").finds(RULE.code, "npm install");
        failing_with("Error: Cannot find module '/app/dist/a.js'").finds(RULE.code, "build");
    }

    #[test]
    fn the_folder_to_install_in_is_named() {
        scene("cursor", r#"{"command": "<server>"}"#)
            .file("~/app/package.json", "{}")
            .server(r#"sys.exit("Error: Cannot find package 'zod' imported from <home>/app/dist/index.js")"#)
            .doctor()
            .finds(RULE.code, "/home/app");
    }
}
