//! A half-written folder in npx's cache.

use mcptend_model::{Kind, Severity};

use crate::rule::Check;
use crate::{Attempt, Note, Rule, ServerError};

pub static RULE: Rule = Rule {
    code: "package-cache-damaged",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Error(check),
    meaning: "A folder in npx's cache is half written.",
    why: "An install was interrupted, or two ran at once. Every later start fails the same way.",
    example: "npm error ENOTEMPTY: directory not empty, rename '…/.npm/_npx/9f1c/…'",
    cure: "Delete that one folder. npx fetches the package again.",
};

const DAMAGE: &str = concat!(
    "ENOTEMPTY",
    "|ERR_MODULE_NOT_FOUND",
    "|Cannot find (?:module|package)",
    "|EJSONPARSE",
    r"|ENOENT.*package\.json",
);
/// Its group is a path such as `/home/jo/.npm/_npx/1a2b`, or the same on Windows.
const CACHE_FOLDER: &str = r#"(?:file://)?((?:[A-Za-z]:)?[/\\][^\s'"]*_npx[/\\]\w+)"#;

fn check(attempt: &Attempt<'_>, error: &ServerError) -> Vec<Note> {
    if !error.matches(DAMAGE) {
        return Vec::new();
    }
    let Some(folder) = error
        .capture(CACHE_FOLDER)
        .or(attempt.printed(CACHE_FOLDER))
    else {
        return Vec::new();
    };
    vec![RULE.note(
        format!("npx's cache folder {folder} lacks a part or is half written: {error}"),
        format!("delete {folder}, and npx will fetch the package again; if it still fails, its release is at fault"),
    )]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::failing_with;

    use super::*;

    #[test]
    fn the_one_folder_is_named() {
        failing_with(
            "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from /h/.npm/_npx/ab12/node_modules/n/i.js",
        )
        .finds(RULE.code, "delete /h/.npm/_npx/ab12,");
    }
}
