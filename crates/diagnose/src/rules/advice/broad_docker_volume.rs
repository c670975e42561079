use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "broad-docker-volume",
    severity: Severity::Warning,
    kind: Kind::Advice,
    check: Check::Entry(check),
    meaning: "A container is given the whole disk, the home folder or Docker's own socket.",
    why: "The container then keeps nothing from the server, or from whatever steers the agent.",
    example: r#""args": ["run", "-i", "-v", "/:/host", "notes:1.0"]"#,
    cure: "Mount only the folder that the server needs, read-only if that will do.",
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
    let volumes = invocation
        .values(&container, &["-v", "--volume"])
        .into_iter()
        .filter_map(|(index, volume)| {
            let after_drive = if volume
                .get(1..3)
                .is_some_and(|start| start == ":\\" || start == ":/")
                && volume.matches(':').count() > 1
            {
                2
            } else {
                0
            };
            Some((
                index,
                &volume[..after_drive + volume[after_drive..].find(':')?],
            ))
        });
    let mounts = invocation
        .values(&container, &["--mount"])
        .into_iter()
        .filter_map(|(index, mount)| {
            Some((
                index,
                mount
                    .split(',')
                    .find_map(|part| part.strip_prefix("source=").or(part.strip_prefix("src=")))?,
            ))
        });
    let is_broad = |source: &str| {
        let source = source.trim_end_matches(['/', '\\']);
        ["", "~", "$HOME", "${HOME}", "/home", "/Users"].contains(&source)
            || entry.host().home == std::path::Path::new(source)
            || source.ends_with("docker.sock")
            || source.ends_with(':')
    };
    let note = |(index, source)| {
        RULE.note(
            format!("the container is given all of {source}"),
            "mount only the folder that the server needs",
        )
        .at(invocation.span(index))
    };
    volumes
        .chain(mounts)
        .filter(|(_, source)| is_broad(source))
        .map(note)
        .collect()
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn one_folder_is_not_broad() {
        let mounts = |option: &str| {
            scene(
                "cursor",
                &format!(
                    r#"{{"command": "<home>/docker", "args": ["run", "-i", {option}, "notes:1"]}}"#
                ),
            )
            .file("~/docker", "#!/bin/sh\n")
            .check()
        };
        for option in [
            r#""-v", "/:/host""#,
            r#""--volume=<home>:/h""#,
            r#""--mount", "type=bind,src=/var/run/docker.sock,dst=/s""#,
            r#""-v", "C:\\:/c""#,
        ] {
            mounts(option).finds(RULE.code, "all of");
        }
        mounts(r#""-v", "C:\\notes:/notes""#).is_quiet();
    }
}
