use mcptend_probe::Failure;

use super::package;
use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "package-not-found",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The registry has no package, or no version, of that name.",
    why: "The name is misspelt, lacks its `@scope/`, or is private or withdrawn.",
    example: "npm error code E404",
    cure: "Correct the name from the server's own instructions. mcptend never guesses one, since a look-alike may \
        be malicious.",
};

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let no_package = attempt.said(r"\bE404\b|ERR_PNPM_FETCH_404|not found in the (?:package )?registry|No matching distribution|error: GET .* - 404");
    let no_version =
        attempt.said(r"\bETARGET\b|No matching version|there is no version of|No version matching");
    let (name, span) = package(attempt).map_or(
        ("that it needs", attempt.entry.place.span),
        |(invocation, index, name)| (name, invocation.span(index)),
    );
    let note = match (no_package, no_version) {
        (_, Some(_)) => RULE.note(
            format!("the registry has no such version of the package {name}"),
            "name a version that exists",
        ),
        (Some(_), _) => RULE.note(
            format!("the package {name} does not exist in the registry"),
            "check its spelling and its scope against the server's instructions",
        ),
        _ => return Vec::new(),
    };
    vec![note.at(span)]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::failing_with;

    use super::*;

    #[test]
    fn a_name_is_told_from_a_version() {
        failing_with("npm error code E404").finds(RULE.code, "does not exist");
        failing_with("Because there is no version of notes==9 and you require it")
            .finds(RULE.code, "no such version");
    }
}
