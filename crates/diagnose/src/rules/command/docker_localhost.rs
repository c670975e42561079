use super::*;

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

fn check(entry: &Entry) -> Vec<Note> {
    let Some((invocation, container)) =
        Invocation::of(entry).and_then(|invocation| invocation.container().map(|container| (invocation, container)))
    else {
        return Vec::new();
    };
    let shares_network =
        invocation.values(&container, &["--network", "--net"]).iter().any(|(_, network)| *network == "host");
    let is_local = |text: &str| {
        ["://", "@"]
            .iter()
            .any(|before| ["localhost", "127.0.0.1"].iter().any(|host| text.contains(&format!("{before}{host}"))))
    };
    // A browser on the host is what follows these.
    let is_for_browser = |written: &Written| {
        ["REDIRECT", "CALLBACK", "PUBLIC", "ORIGIN"]
            .iter()
            .any(|word| written.name().contains(word) || written.text.contains(word))
    };
    let found = entry.spec.args.iter().chain(&entry.spec.env).find(|written| {
        is_local(&written.text) && !is_for_browser(written) && !written.name().starts_with("DOCKER_") && !shares_network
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

#[test]
fn host_networking_makes_it_right() {
    let docker = |network: &str| {
        scene("cursor", &format!(r#"{{"command": "<home>/docker", "args": ["run", "-i", "--network", "{network}", "db:1", "postgres://localhost/app"]}}"#)).file("~/docker", "#!/bin/sh\n").check()
    };
    docker("bridge").finds(RULE.code, "host.docker.internal");
    docker("host").is_quiet();
}
