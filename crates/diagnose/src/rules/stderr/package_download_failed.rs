//! A package runner that cannot reach its registry, or is not let in.

use mcptend_model::{Kind, Severity};
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Note, Rule};

pub static RULE: Rule = Rule {
    code: "package-download-failed",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "The package runner cannot reach its registry, or is not allowed in.",
    why: "Agents often withhold the proxy and certificate variables that a terminal has.",
    example: "npm error code ENOTFOUND",
    cure: "Pass those variables on, sign in to the registry, or install the package beforehand.",
};

const OFFLINE: &str = concat!(
    "code ENOTCACHED",
    "|because the network was disabled",
    "|Network connectivity is disabled",
);
const DOWNLOAD_FAILED: &str = concat!(
    "npm (?:error|ERR!) code ",
    r"(?:ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONN\w+|ENETUNREACH|E40[13]|\w*CERT\w*)",
    "|Failed to (?:fetch|download)",
);
const FAILED_REQUEST: &str = r"(request to \S+ failed.*)";

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    if attempt.said(OFFLINE).is_some() {
        return vec![RULE.note(
            "its package is not in the cache, and its runner is set to stay offline",
            "remove the offline setting from the entry, .npmrc or uv.toml, or install the package beforehand",
        )];
    }
    let Some(line) = attempt.said(DOWNLOAD_FAILED) else {
        return Vec::new();
    };
    // npm's code alone does not tell which registry it asked.
    let line = attempt.said(FAILED_REQUEST).unwrap_or(line);
    vec![RULE.note(
        format!("its package cannot be downloaded: {line}"),
        "check the network, the proxy and your access to the registry, or install the package beforehand",
    )]
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::failing_with;

    use super::*;

    #[test]
    fn npms_code_is_quoted() {
        failing_with("npm error code EAI_AGAIN\nnpm error A complete log of this run")
            .finds(RULE.code, "EAI_AGAIN");
    }

    #[test]
    fn the_registry_or_the_offline_setting_is_named() {
        failing_with(
            "npm error code ECONNREFUSED\nnpm error FetchError: request to http://mirror/a failed, reason: refused",
        )
        .finds(RULE.code, "http://mirror/a");
        failing_with("npm error code ENOTCACHED").finds(RULE.code, "offline");
    }
}
