use std::path::PathBuf;

use mcptend_launch::Platform;
use mcptend_probe::Failure;

use crate::rule::Check;
use crate::{Attempt, Kind, Note, Rule, Severity};

pub static RULE: Rule = Rule {
    code: "protected-folder",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::Failure(check),
    meaning: "macOS keeps the server out of a folder that it protects, such as Documents, Desktop or Downloads.",
    why: "The permission belongs to the app that starts the server, so it can work in a terminal and fail in an agent. \
        The file's own permissions do not matter.",
    example: "PermissionError: [Errno 1] Operation not permitted: '/Users/me/Documents/notes/.venv/pyvenv.cfg'",
    cure: "Move the server and its data to another folder, or allow the folder in System Settings, under Privacy & \
        Security.",
};

const PROTECTED: [&str; 8] = [
    "Documents",
    "Desktop",
    "Downloads",
    "Library/Mobile Documents",
    "Library/CloudStorage",
    "Library/Mail",
    "Library/Messages",
    "Library/Containers",
];

fn check(attempt: &Attempt<'_>, failure: &Failure) -> Vec<Note> {
    Vec::from_iter(inspect(attempt, failure))
}

fn inspect(attempt: &Attempt<'_>, failure: &Failure) -> Option<Note> {
    let (host, agent) = (attempt.entry.host(), attempt.agent());
    let process = attempt
        .entry
        .process()
        .filter(|_| host.platform == Platform::Macos)?;
    let refusal = match failure {
        Failure::Spawn(_, reason) => reason.contains("not permitted").then_some("")?,
        _ => attempt.said("(?i)EPERM|operation not permitted")?,
    };
    let folders = || {
        PROTECTED
            .iter()
            .map(|name| host.home.join(name))
            .chain([PathBuf::from("/Volumes")])
    };
    let is_named = |folder: &PathBuf| {
        refusal
            .split(&*folder.to_string_lossy())
            .skip(1)
            .any(|rest| rest.is_empty() || rest.starts_with(['/', '\'', '"', ':']))
    };
    // A refusal with no path is about the folder that it starts in, or about its own files.
    let own = attempt
        .machine
        .lookup(process)
        .found()
        .into_iter()
        .chain(process.args.iter().map(|arg| process.cwd.join(arg)));
    let own: Vec<PathBuf> = own
        .chain([process.cwd.clone()])
        .filter(|_| !refusal.contains(" '/"))
        .collect();
    let folder = folders()
        .find(is_named)
        .or_else(|| folders().find(|folder| own.iter().any(|path| path.starts_with(folder))))?;
    let folder = host.shorten(&folder);
    Some(RULE.note(
        format!("macOS protects {folder}, and keeps the server out of it"),
        format!(
            "move it out of {folder}, or allow that folder in System Settings > Privacy & Security for {agent} and for \
            the app that runs mcptend"
        ),
    ))
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::scene;

    use super::*;

    #[test]
    fn the_folder_is_named_only_on_macos_and_only_if_it_is_protected() {
        let refused = |platform, args: &str, line: &str| {
            let scene = scene(
                "codex",
                &format!(r#"{{"command": "<server>", "args": [{args}]}}"#),
            )
            .on(platform);
            scene
                .server(&format!(
                    "sys.exit(\"Error: EPERM: operation not permitted, {line}\")"
                ))
                .doctor()
        };
        refused(Platform::Macos, "", "open '<home>/Documents/a.md'")
            .finds(RULE.code, "protects ~/Documents");
        refused(Platform::Macos, r#""<home>/Desktop/notes""#, "uv_cwd")
            .finds(RULE.code, "protects ~/Desktop");
        refused(
            Platform::Macos,
            r#""<home>/Desktop""#,
            "open '<home>/Documents-old/a'",
        )
        .finds("path-unusable", "denied");
        refused(Platform::Linux, "", "open '<home>/Documents/a.md'")
            .finds("path-unusable", "denied");
    }
}
