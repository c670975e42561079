use super::*;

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
    let Some(module) = attempt.said(r#"Cannot find (?:module|package) ['"]([^'"]+)"#) else { return Vec::new() };
    let hint = if Path::new(module).is_absolute() || module.starts_with('.') {
        "build the server, or correct the path"
    } else {
        "run `npm install` in the server's folder"
    };
    vec![RULE.note(format!("Node cannot find the module {module}"), hint)]
}

#[test]
fn a_dependency_is_told_from_a_file() {
    failing_with("Error: Cannot find module 'zod'").finds(RULE.code, "npm install");
    failing_with("Error: Cannot find module '/app/dist/a.js'").finds(RULE.code, "build");
}
