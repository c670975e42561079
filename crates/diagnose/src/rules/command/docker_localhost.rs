use mcptend_config::Written;
use mcptend_launch::is_this_machine;
use regex_lite::Regex;
use url::Url;

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "docker-localhost",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "A container is given an address on `localhost`.",
    why: "Inside a container, `localhost` is the container itself and not your machine.",
    example: r#""args": ["run", "-i", "-e", "DB=postgres://localhost/app", "notes:1.0"]"#,
    cure: "Use `host.docker.internal`. On Linux, also add `--add-host=host.docker.internal:host-gateway`, or use \
        `--network host`.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    let Some((invocation, container)) = Invocation::of(entry).and_then(|invocation| {
        invocation
            .container()
            .map(|container| (invocation, container))
    }) else {
        return Vec::new();
    };
    let shares_network = invocation
        .values(&container, &["--network", "--net"])
        .iter()
        .any(|(_, network)| *network == "host");
    // Connection strings are often no URLs, so the host is picked out first.
    let hosts = Regex::new(r"(?:://|@)(localhost[\w.-]*|127\.[\w.-]+|\[::1\])")
        .expect("the pattern is valid");
    let is_local = |text: &str| {
        let mut found = hosts
            .captures_iter(text)
            .filter_map(|found| Url::parse(&format!("http://{}", &found[1])).ok());
        found.any(|url| is_this_machine(&url))
    };
    // A browser on the host is what follows these.
    let is_for_browser = |written: &Written| {
        ["REDIRECT", "CALLBACK", "PUBLIC", "ORIGIN"]
            .iter()
            .any(|word| written.name().contains(word) || written.text.contains(word))
    };
    let found = entry
        .spec
        .args
        .iter()
        .chain(&entry.spec.env)
        .find(|written| {
            is_local(&written.text)
                && !is_for_browser(written)
                && !written.name().starts_with("DOCKER_")
                && !shares_network
        });
    let note = |written: &Written| {
        RULE.note(
            "the container is given an address on localhost, which in there is the container itself",
            "use host.docker.internal, or add --network host",
        )
        .at(written.place.span)
    };
    Vec::from_iter(found.map(note))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::{Scene, scene};
    use serde_json::json;

    use super::*;

    fn docker(network: &str, address: &str) -> Scene {
        let entry = json!({"command": "<home>/docker", "args": ["run", "-i", "--network", network, "db:1", address]});
        scene("cursor", &entry.to_string()).file("~/docker", "#!/bin/sh\n")
    }

    #[test]
    fn host_networking_makes_it_right() {
        docker("bridge", "postgres://localhost/app")
            .check()
            .finds(RULE.code, "host.docker.internal");
        docker("host", "postgres://localhost/app")
            .check()
            .is_quiet();
    }

    #[test]
    fn only_the_whole_host_counts() {
        for address in [
            "postgres://me@127.0.0.1:5432/app",
            "me@localhost",
            "redis://[::1]",
        ] {
            docker("bridge", address)
                .check()
                .finds(RULE.code, "host.docker.internal");
        }
        for address in [
            "https://localhost.example.com/",
            "postgres://localhost-db/app",
            "https://127.example.com",
        ] {
            docker("bridge", address).check().is_quiet();
        }
    }
}
