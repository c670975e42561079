use mcptend_config::{Entry, Written};

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Note, Rule, Severity, changes};

pub static RULE: Rule = Rule {
    code: "docker-variable-not-passed",
    severity: Severity::Warning,
    kind: Kind::Fault,
    check: Check::Entry(check),
    meaning: "The entry sets a variable that `docker run` does not pass into the container.",
    why: "`env` reaches the `docker` program. The server inside sees only what `-e` names.",
    example: r#""args": ["run", "-i", "notes:1.0"], "env": {"NOTES_TOKEN": "…"}"#,
    cure: "Add `-e NAME` before the image.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let entry = evidence.entry;
    Vec::from_iter(Invocation::of(entry).and_then(|invocation| inspect(entry, &invocation)))
}

fn inspect(entry: &Entry, invocation: &Invocation<'_>) -> Option<Note> {
    let container = invocation
        .container()
        .filter(|container| invocation.values(container, &["--env-file"]).is_empty())?;
    let passed: Vec<&str> = invocation
        .values(&container, &["-e", "--env"])
        .into_iter()
        .filter_map(|(_, value)| value.split('=').next())
        .collect();
    let is_for_docker = |name: &str| {
        ["PATH", "HOME"].contains(&name)
            || ["DOCKER_", "CONTAINER", "XDG_"]
                .iter()
                .any(|start| name.starts_with(start))
    };
    let named = entry
        .spec
        .env
        .iter()
        .map(|variable| (variable.name(), variable))
        .chain(
            entry
                .spec
                .forwarded_env
                .iter()
                .map(|name| (name.text.as_str(), name)),
        );
    let lost: Vec<(&str, &Written)> = named
        .filter(|(name, _)| !passed.contains(name) && !is_for_docker(name))
        .collect();
    let (names, words): (Vec<&str>, Vec<[&str; 2]>) =
        lost.iter().map(|(name, _)| (*name, ["-e", *name])).unzip();
    let edit = changes::insert_after(
        entry,
        invocation.written(container.image - 1)?,
        words.as_flattened(),
    );
    let message = format!(
        "the entry gives {} to docker, which does not pass it into the container",
        names.join(" and ")
    );
    Some(
        RULE.note(
            message,
            format!("add {} before the image", words.as_flattened().join(" ")),
        )
        .at(lost.first()?.1.place.span)
        .curing(edit.map(|edit| vec![edit]))
        .safe(),
    )
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_flag_goes_before_the_image() {
        let docker = "#!/bin/sh\n[ \"$*\" = 'run -i --env=A -e ZONE notes:1' ] && exec <server>\n";
        scene(
            "cursor",
            r#"{"command": "<home>/docker", "args": ["run", "-i", "--env=A", "notes:1"], "env": {"A": "a", "ZONE": "z"}}"#,
        )
        .file("~/docker", docker)
        .doctor()
        .finds(RULE.code, "add -e ZONE before")
        .is_proven()
        .is_cured_by_fix();
    }
}
