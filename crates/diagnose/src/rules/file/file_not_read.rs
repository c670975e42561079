//! Servers in a file in which their agent does not look for them.

use std::path::PathBuf;

use mcptend_config::profile::Scope;
use mcptend_config::{Profile, Reading, has_mcp_name};
use mcptend_model::{Kind, Severity, name_key};

use crate::rule::Check;
use crate::{FileEvidence, Machine, Note, Rule, Weight};

pub static RULE: Rule = Rule {
    code: "file-not-read",
    title: "the agent does not read this file",
    severity: Severity::Error,
    kind: Kind::Fault,
    check: Check::File(check),
    meaning: "The servers are in a file in which their agent never looks for servers.",
    why: "The file is valid and nothing complains, so the servers are simply absent.",
    example: "// ~/.claude/settings.json\n{\"mcpServers\": {\"notes\": {\"command\": \"notes-mcp\"}}}",
    cure: "Move the entries to the agent's own file. `mcptend copy NAME --from AGENT --to AGENT` writes them \
        there.",
};

fn check(evidence: &FileEvidence<'_>) -> Vec<Note> {
    let FileEvidence { reading, machine } = *evidence;
    let Some(first) = reading.entries.first() else {
        return Vec::new();
    };
    if reading.is_scanned {
        return Vec::from_iter(stray_file(machine, reading).map(|note| note.at(first.place.span)));
    }
    if !reading.layer.never_read {
        return Vec::new();
    }
    let agent = reading.agent;
    let file = reading.places.host.shorten(&reading.file.path);
    let message = format!("{} does not read servers from {file}", agent.name);
    let hint = format!(
        "move them to {}",
        right_files(machine, reading).join(" or ")
    );
    let note = RULE.note(message, hint).at(first.place.span);
    vec![note.resting_on(reading.layer.path.basis, agent)]
}

/// A file that the scan found where a known agent keeps its settings. A script or an option may still use it.
fn stray_file(machine: &dyn Machine, reading: &Reading) -> Option<Note> {
    let (agent, own_file) = intended_agent(machine, reading)?;
    let own_text = machine.read_bytes(&own_file).unwrap_or_default();
    let own_text = String::from_utf8_lossy(&own_text);
    // With the same servers in the right file, this one is only a leftover.
    let has_key = |name: &str| {
        let in_json = format!("\"{name}\"");
        let in_toml = format!(".{name}]");
        let in_yaml = format!(" {name}:");
        [in_json, in_toml, in_yaml]
            .iter()
            .any(|key| own_text.contains(key))
    };
    if reading.entries.iter().all(|entry| has_key(&entry.name)) {
        return None;
    }
    let host = &reading.places.host;
    let message = format!(
        "{} is not known to read servers from {}",
        agent.name,
        host.shorten(&reading.file.path)
    );
    let hint = format!(
        "if they are meant for it, move them to {}",
        host.shorten(&own_file)
    );
    let mut note = RULE.note(message, hint).graded(Severity::Warning);
    note.is_suspected = true;
    Some(note.weighing(Weight::Remark).local())
}

/// The agent that a file's name or folder points to, with the file that it does read.
fn intended_agent(machine: &dyn Machine, reading: &Reading) -> Option<(&'static Profile, PathBuf)> {
    let path = &reading.file.path;
    let folder = path.parent()?;
    let home = &reading.places.host.home;
    let folder_key = name_key(folder.file_name()?.to_str()?);
    let is_settings_folder = [home, &home.join(".config")]
        .iter()
        .any(|above| folder.parent() == Some(above));

    // Looking up every agent's own file takes many calls to the disk.
    if !is_settings_folder && !has_mcp_name(path) {
        return None;
    }
    let mut by_folder = None;
    for agent in Profile::all() {
        let Some(own_file) = machine.user_config(&reading.places.for_agent(agent)) else {
            continue;
        };
        let stem = name_key(&own_file.file_stem()?.to_string_lossy());
        let has_its_name = own_file.file_name() == path.file_name();
        if has_its_name && stem.starts_with(&name_key(&agent.id)) && is_settings_folder {
            return Some((agent, own_file));
        }
        let mut names = [&agent.id].into_iter().chain(&agent.program);
        let is_named_after = is_settings_folder && names.any(|name| name_key(name) == folder_key);
        let is_its_folder = own_file.parent() == Some(folder) || is_named_after;
        if is_its_folder && has_mcp_name(path) && by_folder.is_none() {
            by_folder = Some((agent, own_file));
        }
    }
    by_folder
}

/// The agent's file for the user's servers, and its file for a project's.
fn right_files(machine: &dyn Machine, reading: &Reading) -> Vec<String> {
    let mut files = Vec::new();
    if let Some(path) = machine.user_config(&reading.places) {
        files.push(reading.places.host.shorten(&path));
    }
    let mut layers = reading.agent.files.iter();
    if let Some(layer) = layers.find(|layer| layer.scope == Scope::Project && !layer.never_read) {
        files.push(format!("a project's {}", layer.path[0]));
    }
    files
}

#[cfg(test)]
mod tests {
    use mcptend_testkit::Scene;

    use super::*;

    #[test]
    fn the_right_files_are_named() {
        Scene::new()
            .file(
                "~/.claude/settings.json",
                r#"{"mcpServers": {"notes": {"command": "<server>"}}}"#,
            )
            .doctor()
            .finds(RULE.code, "~/.claude.json or a project's .mcp.json")
            .has_state("broken");
        Scene::new()
            .file("~/.claude/settings.json", r#"{"model": "x"}"#)
            .check()
            .is_quiet();
    }

    #[test]
    fn a_stray_file_in_any_agents_folder_is_pointed_out_and_not_started() {
        let servers = r#"{"mcpServers": {"notes": {"command": "<server>"}}}"#;
        for (file, own_file) in [
            ("~/.hermes/mcp.json", "~/.hermes/config.yaml"),
            ("~/.config/cursor/mcp.json", "~/.cursor/mcp.json"),
            ("~/.claude/mcp_servers.json", "~/.claude.json"),
            (
                "~/.claude/claude_desktop_config.json",
                "Claude/claude_desktop_config.json",
            ),
        ] {
            let outcome = Scene::new()
                .file(file, servers)
                .doctor()
                .finds(RULE.code, own_file);
            assert_eq!(outcome.starts(), 0);
        }
        Scene::new()
            .file("~/.notes/mcp.json", servers)
            .check()
            .is_quiet();
        Scene::new()
            .file("~/.claude/mcp_servers.json", servers)
            .file("~/.claude.json", servers)
            .check()
            .is_quiet();
    }
}
