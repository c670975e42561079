use mcptend_config::Entry;
use serde_json::Value as Json;

use crate::changes::rewrite;
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Kind, Machine, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "unpinned-package",
    severity: Severity::Warning,
    kind: Kind::Advice,
    check: Check::Entry(check),
    meaning: "A package runner or Docker fetches the server without an exact version.",
    why: "Each start may run new code with your credentials, and a bad release breaks the server with no change \
        of yours.",
    example: r#""command": "npx", "args": ["-y", "notes-mcp@latest"]"#,
    cure: "Name an exact version. `mcptend fix --rule unpinned-package` writes the one that npx has already \
        fetched.",
};

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    Vec::from_iter(
        Invocation::of(entry).and_then(|invocation| {
            package(machine, entry, &invocation).or_else(|| image(&invocation))
        }),
    )
}

fn package(machine: &dyn Machine, entry: &Entry, invocation: &Invocation<'_>) -> Option<Note> {
    let (index, package) = invocation.package()?;
    let is_local = package.starts_with(['.', '/', '~', '$'])
        || package.starts_with("file:")
        || package.contains('\\')
        || machine.exists(
            &invocation
                .process
                .cwd
                .join("node_modules/.bin")
                .join(package),
        );
    let (name, version) = package.split_at(
        package
            .char_indices()
            .skip(1)
            .find(|(_, c)| "@=<>~!".contains(*c))
            .map_or(package.len(), |(at, _)| at),
    );
    let exact = version
        .strip_prefix('@')
        .or(version.strip_prefix("=="))
        .map(|exact| exact.trim_start_matches('v'));
    // To npm, 1.2 is a range. To Python's tools it is 1.2.0.
    let least_parts = if matches!(invocation.program.as_str(), "uvx" | "uv" | "pipx") {
        1
    } else {
        3
    };
    let is_exact = exact.is_some_and(|exact| {
        exact.starts_with(|c: char| c.is_ascii_digit())
            && exact.split('.').count() >= least_parts
            && !exact.ends_with(['x', '*'])
    });
    let is_commit = package.contains("://")
        && package
            .rsplit(['@', '#'])
            .next()
            .is_some_and(|revision| !revision.contains('/'));
    if is_local || is_exact || is_commit || package.is_empty() {
        return None;
    }
    let fetched = fetched_version(machine, entry, name).filter(|_| invocation.program == "npx");
    let edits = fetched
        .as_ref()
        .zip(invocation.written(index))
        .map(|(version, written)| {
            vec![rewrite(
                written,
                written.text.replace(package, &format!("{name}@{version}")),
            )]
        });
    let hint = format!(
        "name an exact version, as in {name}@{}",
        fetched.as_deref().unwrap_or("1.2.3")
    );
    Some(
        RULE.note(
            format!("{package} is not pinned, so each start may run a different release"),
            hint,
        )
        .at(invocation.span(index))
        .curing(edits),
    )
}

/// The version in the newest of npx's caches that were made for this package.
fn fetched_version(machine: &dyn Machine, entry: &Entry, name: &str) -> Option<String> {
    let caches = machine
        .list_folder(&entry.host().home.join(".npm/_npx"))?
        .into_iter()
        .take(200);
    let manifests = caches.map(|cache| cache.join("node_modules").join(name).join("package.json"));
    let (_, newest) = manifests
        .filter_map(|manifest| Some((machine.file_info(&manifest)?.modified?, manifest)))
        .max()?;
    Some(
        serde_json::from_str::<Json>(&machine.read_text(&newest)?).ok()?["version"]
            .as_str()?
            .into(),
    )
}

fn image(invocation: &Invocation<'_>) -> Option<Note> {
    let index = invocation.container()?.image;
    let image = &invocation.process.args[index];
    let (is_fetched, tag) = (
        image.contains('/') || image.ends_with(":latest"),
        image
            .rsplit('/')
            .next()?
            .split_once(':')
            .map(|(_, tag)| tag),
    );
    let note = RULE.note(
        format!("the image {image} is not pinned, so a pull may bring a different release"),
        "name a version's tag, or a digest",
    );
    (is_fetched && matches!(tag, None | Some("latest"))).then(|| note.at(invocation.span(index)))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn only_an_exact_version_is_a_pin() {
        let runs = |program: &str, args: &str| {
            scene(
                "cursor",
                &format!(r#"{{"command": "<home>/{program}", "args": {args}}}"#),
            )
            .file(&format!("~/{program}"), "#!/bin/sh\n")
            .check()
        };
        for (program, args) in [
            ("npx", r#"["-y", "@a/b"]"#),
            ("npx.cmd", r#"["b@latest"]"#),
            ("pnpm", r#"["dlx", "b@^1.2.0"]"#),
            ("npx", r#"["b@1.2"]"#),
            ("uvx", r#"["b>=1.0"]"#),
            ("uvx", r#"["b==1.*"]"#),
            ("docker", r#"["run", "-i", "a/b"]"#),
        ] {
            runs(program, args).finds(RULE.code, "not pinned");
        }
        for (program, args) in [
            ("uvx", r#"["--python", "3.12", "b==1.2.3"]"#),
            ("npx", r#"["-p", "@a/b@1.0.0", "cmd"]"#),
            ("npx", r#"["./local"]"#),
            ("uvx", r#"["b==1"]"#),
            ("uvx", r#"["--from=b@1.0", "c"]"#),
        ] {
            runs(program, args).is_quiet();
        }
    }
}
