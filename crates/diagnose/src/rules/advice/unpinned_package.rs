//! A package or an image that is fetched without an exact version.

use std::path::Path;

use mcptend_model::{Kind, Severity};

use crate::invocation::Invocation;
use crate::rule::Check;
use crate::runner_cache::{Cached, split_requirement};
use crate::{Evidence, Machine, Note, Rule};

pub static RULE: Rule = Rule {
    code: "unpinned-package",
    title: "its version is not pinned",
    severity: Severity::Warning,
    kind: Kind::Advice,
    check: Check::Entry(check),
    meaning: "A package runner or Docker fetches the server without an exact version.",
    why: "Each start may run new code with your credentials, and a bad release breaks the server with no change \
        of yours.",
    example: r#""command": "npx", "args": ["-y", "notes-mcp@latest"]"#,
    cure: "Name an exact version. `mcptend fix --rule unpinned-package` writes the one that npx or uvx has already \
        fetched, and has the runner start it without asking its registry.",
};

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

    let message = format!("{package} is not pinned, so each start may run a different release");
    let cached = Cached::of(evidence.machine, evidence.entry);
    let Some((pinned, pinning)) = cached.as_ref().and_then(Cached::pin) else {
        let hint = format!("name an exact version, as in {name}@1.2.3");
        return Some(RULE.note(message, hint).at(invocation.span(index)));
    };
    let mut hint = format!("name an exact version, as in {pinned}");
    let mut edits = vec![pinning];
    if let Some((flag, adding)) = cached.as_ref().and_then(Cached::flag) {
        hint += &format!(", and add {flag} so that it starts with no network");
        edits.push(adding);
    }
    let note = RULE.note(message, hint).at(invocation.span(index));
    Some(note.curing(edits))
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
    fn the_fix_pins_what_is_cached_and_has_it_start_from_there() {
        for (program, args, fixed) in [
            (
                "npx",
                "-y @a/b@latest --offline",
                "--prefer-offline -y @a/b@1.4.2 --offline",
            ),
            ("npx", "--prefer-online @a/b", "--prefer-online @a/b@1.4.2"),
            ("uvx", "My_Notes[cli]", "--offline My_Notes[cli]@2.0"),
            (
                "uv",
                "tool run --from my-notes b",
                "tool run --offline --from my-notes==2.0 b",
            ),
            ("uvx", "my-notes<2", "my-notes<2"),
            ("uvx", "uncached", "uncached"),
        ] {
            let words = |line: &str| serde_json::json!(Vec::from_iter(line.split(' ')));
            let after = scene(
                "cursor",
                &format!(
                    r#"{{"command": "<home>/{program}", "args": {}}}"#,
                    words(args)
                ),
            )
            .file(&format!("~/{program}"), "#!/bin/sh\nexec <server>\n")
            .file(
                "~/.npm/_npx/a/node_modules/@a/b/package.json",
                r#"{"version": "1.4.2"}"#,
            )
            .file(
                "~/.cache/uv/wheels-v8/pypi/my-notes/2.0-py3-none-any.http",
                "",
            )
            .check()
            .fix_rules(&[RULE.code]);
            assert_eq!(after["configs"][0]["servers"][0]["args"], words(fixed));
        }
    }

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
