//! A half-written folder in npx's cache.

use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "package-cache-damaged",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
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

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    if attempt.said(DAMAGE).is_none() {
        return Vec::new();
    }
    let Some(folder) = attempt.said(CACHE_FOLDER) else {
        return Vec::new();
    };
    vec![RULE.note(
        format!("npx's cache folder {folder} is half written"),
        format!("delete {folder}, and npx will fetch the package again"),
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
