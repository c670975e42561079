//! A package, or a version of one, that the registry does not have.

use std::path::PathBuf;

use mcptend_config::{Entry, Span};
use mcptend_model::{Kind, Severity};

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Attempt, Note, Rule, ServerError};

pub static RULE: Rule = Rule {
    code: "package-not-found",
    title: "a package is not in the registry",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Error(check),
    meaning: "The registry has no package, or no version, of that name.",
    why: "The name is misspelt, lacks its `@scope/`, or is private or withdrawn.",
    example: "npm error code E404",
    cure: "Correct the name from the server's own instructions. mcptend never guesses one, since a look-alike may \
        be malicious.",
};

const NO_PACKAGE: &str = concat!(
    r"\bE404\b",
    "|ERR_PNPM_FETCH_404",
    "|not found in the (?:package )?registry",
    "|No matching distribution",
    "|error: GET .* - 404",
);
const NO_VERSION: &str = concat!(
    r"\bETARGET\b",
    "|No matching version",
    "|there is no version of",
    "|No version matching",
);
/// Its group is a form of version that should have been replaced when the package was published.
const UNPUBLISHED_DEPENDENCY: &str =
    r#"Unsupported URL Type "((?:workspace|catalog|link|portal|patch):)""#;
/// Each group is the package that is asked for in vain.
const MISSING_PACKAGE: &str = concat!(
    r"'(@?[^@']+)@[^']*' is not in",
    r"|No matching version found for (@?[^@\s]+)",
    r"|Because ([\w.-]+) was not found",
    r"|there is no version of ([\w.-]+)",
);

fn check(attempt: &Attempt<'_>, error: &ServerError) -> Vec<Note> {
    if error.matches("--prerelease") {
        let message = format!("only a pre-release fits, and uv takes none unasked: {error}");
        return vec![RULE.note(
            message,
            "add --prerelease=allow before the package, or name an earlier version",
        )];
    }
    if let Some(protocol) = error.capture(UNPUBLISHED_DEPENDENCY) {
        let message = format!(
            "its release names a dependency by {protocol}, which works only in its author's own repository: {error}"
        );
        let note = RULE.note(message, "name an earlier version, and tell its author");
        return vec![note.titled("its release cannot be installed")];
    }
    let (name, span) =
        named_package(attempt.entry).unwrap_or(("that it needs", attempt.entry.place.span));
    let is_its_own = |missing: &str| name.contains(missing) || missing.contains(name);
    if let Some(missing) = error.capture(MISSING_PACKAGE)
        && named_package(attempt.entry).is_some()
        && !is_its_own(missing)
    {
        let message =
            format!("the registry lacks {missing}, which is asked for beside {name}: {error}");
        return vec![RULE.note(
            message,
            "use another version of the server, or another registry",
        )];
    }
    let prefers_cache = attempt
        .entry
        .process()
        .is_some_and(|process| process.args.iter().any(|arg| arg == "--prefer-offline"));
    let note = if error.matches(NO_VERSION) && prefers_cache {
        RULE.note(
            format!("npm's cached list of versions has no such version of the package {name}: {error}"),
            "run the command once without --prefer-offline, which renews that list; or name a version that exists",
        )
    } else if error.matches(NO_VERSION) {
        RULE.note(
            format!("the registry has no such version of the package {name}: {error}"),
            "name a version that exists",
        )
    } else if error.matches(NO_PACKAGE) {
        RULE.note(
            format!("the package {name} does not exist in the registry: {error}"),
            advice(attempt),
        )
    } else {
        return Vec::new();
    };
    vec![note.at(span)]
}

fn advice(attempt: &Attempt<'_>) -> String {
    let usual = "check its spelling and its scope against the server's instructions";
    let Some(invocation) =
        Invocation::of(attempt.entry).filter(|invocation| invocation.package().is_some())
    else {
        return usual.into();
    };
    let runner = &invocation.program;
    if runner.starts_with("uv") || runner == "pipx" {
        return format!("{usual}; {runner} looks only in PyPI, and a package of npm needs npx");
    }
    let folders = [&invocation.process.cwd, &attempt.entry.host().home];
    let names_registry = |file: &PathBuf| {
        attempt
            .machine
            .read_text(file)
            .is_some_and(|text| text.contains("registry="))
    };
    match folders
        .map(|folder| folder.join(".npmrc"))
        .into_iter()
        .find(names_registry)
    {
        Some(file) => format!("{usual}, and the registry that {} names", file.display()),
        None => format!("{usual}; {runner} looks only in npm, and a package of PyPI needs uvx"),
    }
}

/// The package that the entry's runner fetches, and where it is written.
fn named_package(entry: &Entry) -> Option<(&str, Span)> {
    let invocation = Invocation::of(entry)?;
    let (index, name) = invocation.package()?;
    Some((name, invocation.span(index)))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{failing_with, scene};

    use super::*;

    #[test]
    fn a_name_is_told_from_a_version() {
        failing_with("npm error code E404").finds(RULE.code, "does not exist");
        failing_with("Because there is no version of notes==9 and you require it")
            .finds(RULE.code, "no such version");
    }

    #[test]
    fn a_new_version_may_be_missing_only_from_the_cache() {
        scene(
            "cursor",
            r#"{"command": "<server>", "args": ["--prefer-offline"]}"#,
        )
        .server("sys.exit('npm error code ETARGET')")
        .doctor()
        .finds(RULE.code, "once without --prefer-offline");
    }

    #[test]
    fn a_dependency_in_its_authors_workspace_is_the_releases_fault() {
        mcptend_testkit::failing_with("npm error code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported URL Type \"catalog:\": catalog:")
            .finds(RULE.code, "its author's own repository");
    }
}
