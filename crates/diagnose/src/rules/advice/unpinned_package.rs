//! A package or an image that is fetched without an exact version.

use std::path::Path;

use mcptend_model::{Kind, Severity};
use serde_json::Value as Json;

use crate::changes::rewrite;
use crate::invocation::Invocation;
use crate::rule::Check;
use crate::{Evidence, Machine, Note, Rule};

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

/// How many of npx's cache folders are searched.
const CACHE_LIMIT: usize = 200;

fn check(evidence: &Evidence<'_>) -> Vec<Note> {
    let Some(invocation) = Invocation::of(evidence.entry) else {
        return Vec::new();
    };
    let note = unpinned_package(evidence, &invocation).or_else(|| unpinned_image(&invocation));
    Vec::from_iter(note)
}

fn unpinned_package(evidence: &Evidence<'_>, invocation: &Invocation<'_>) -> Option<Note> {
    let (index, package) = invocation.package()?;
    let runner = invocation.program.as_str();
    let (name, requirement) = split_requirement(package);
    if package.is_empty()
        || is_local(evidence.machine, &invocation.process.cwd, package)
        || is_exact(requirement, runner)
        || names_a_revision(package)
    {
        return None;
    }

    let fetched = match runner {
        "npx" => fetched_version(evidence, name),
        _ => None,
    };
    let pinned = format!("{name}@{}", fetched.as_deref().unwrap_or("1.2.3"));
    let mut edits = None;
    if fetched.is_some()
        && let Some(written) = invocation.written(index)
    {
        let text = written.text.replace(package, &pinned);
        edits = Some(vec![rewrite(written, text)]);
    }
    let message = format!("{package} is not pinned, so each start may run a different release");
    let hint = format!("name an exact version, as in {pinned}");
    let note = RULE.note(message, hint).at(invocation.span(index));
    Some(note.curing(edits))
}

/// Splits `name@1.2` or `name>=1.2` after the name. An `@` at the very start opens an npm scope.
fn split_requirement(package: &str) -> (&str, &str) {
    let mut characters = package.char_indices().skip(1);
    match characters.find(|(_, character)| "@=<>~!".contains(*character)) {
        Some((at, _)) => package.split_at(at),
        None => (package, ""),
    }
}

/// Whether it is a path, or is installed in the folder in which the runner starts.
fn is_local(machine: &dyn Machine, cwd: &Path, package: &str) -> bool {
    package.starts_with(['.', '/', '~', '$'])
        || package.starts_with("file:")
        || package.contains('\\')
        || machine.exists(&cwd.join("node_modules/.bin").join(package))
}

fn is_exact(requirement: &str, runner: &str) -> bool {
    let Some(version) = requirement
        .strip_prefix('@')
        .or(requirement.strip_prefix("=="))
    else {
        return false;
    };
    let version = version.trim_start_matches('v');
    // To npm, 1.2 is a range. To Python's tools it is 1.2.0.
    let least_parts = match runner {
        "uvx" | "uv" | "pipx" => 1,
        _ => 3,
    };
    version.starts_with(|c: char| c.is_ascii_digit())
        && version.split('.').count() >= least_parts
        && !version.ends_with(['x', '*'])
}

/// Whether it is a URL that ends in `@REVISION` or `#REVISION`.
fn names_a_revision(package: &str) -> bool {
    let last_part = package.rsplit(['@', '#']).next().unwrap_or(package);
    package.contains("://") && !last_part.contains('/')
}

/// The version in the newest of npx's caches that were made for this package.
fn fetched_version(evidence: &Evidence<'_>, name: &str) -> Option<String> {
    let Evidence { entry, machine } = *evidence;
    let caches = machine.list_folder(&entry.host().home.join(".npm/_npx"))?;
    let (_, newest) = caches
        .into_iter()
        .take(CACHE_LIMIT)
        .map(|cache| cache.join("node_modules").join(name).join("package.json"))
        .filter_map(|manifest| Some((machine.file_info(&manifest)?.modified?, manifest)))
        .max()?;
    let manifest: Json = serde_json::from_str(&machine.read_text(&newest)?).ok()?;
    manifest["version"].as_str().map(str::to_owned)
}

fn unpinned_image(invocation: &Invocation<'_>) -> Option<Note> {
    let index = invocation.container()?.image;
    let image = &invocation.process.args[index];
    // A bare name may be an image that was built on this machine.
    let is_fetched = image.contains('/') || image.ends_with(":latest");
    let last_part = image.rsplit('/').next()?;
    let is_pinned = last_part
        .split_once(':')
        .is_some_and(|(_, tag)| tag != "latest");
    if !is_fetched || is_pinned {
        return None;
    }
    let message =
        format!("the image {image} is not pinned, so a pull may bring a different release");
    let note = RULE.note(message, "name a version's tag, or a digest");
    Some(note.at(invocation.span(index)))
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
