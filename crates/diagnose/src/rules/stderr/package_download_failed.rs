use super::*;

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

fn check(attempt: &Attempt<'_>, _: &Failure) -> Vec<Note> {
    let signs = r"npm (?:error|ERR!) code (?:ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ECONN\w+|ENETUNREACH|ENOTCACHED|E40[13]|\w*CERT\w*)|Failed to (?:fetch|download)";
    let note = |line| {
        RULE.note(
            format!("its package cannot be downloaded: {line}"),
            "check the network, the proxy and your access to the registry, or install the package beforehand",
        )
    };
    Vec::from_iter(attempt.said(signs).map(note))
}

#[test]
fn npms_code_is_quoted() {
    failing_with("npm error code EAI_AGAIN\nnpm error A complete log of this run").finds(RULE.code, "EAI_AGAIN");
}
