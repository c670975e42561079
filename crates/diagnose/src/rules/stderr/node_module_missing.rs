use std::path::Path;

use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "node-module-missing",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "Node cannot find a module that the server imports.",
    why: "The project's dependencies were never installed, or it was not built.",
    example: "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod'",
    cure: "Run `npm install`, and the build if there is one, in the server's folder.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let machine = attempt.machine;
    let Some(module) = attempt.said(r#"Cannot find (?:module|package) ['"]([^'"]+)"#) else {
        return Vec::new();
    };
    let importer = attempt
        .said(r"imported from (.+)$|^- (.+\.[cm]?js)$")
        .map(Path::new);
    let folder = importer
        .and_then(|file| {
            file.ancestors().find(|folder| {
                folder.is_absolute() && machine.is_file(&folder.join("package.json"))
            })
        })
        .map_or("the server's folder".into(), Path::to_string_lossy);
    let hint = match (
        Path::new(module).is_absolute() || module.starts_with('.'),
        importer,
    ) {
        (true, Some(_)) => {
            format!("one of its own files is gone: build or install the server again in {folder}")
        }
        (true, None) => "build the server, or correct the path".into(),
        (false, _) => format!("run `npm install` in {folder}"),
    };
    vec![RULE.note(format!("Node cannot find the module {module}"), hint)]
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
