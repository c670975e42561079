//! The edits that put `mcptend run` into an entry, and take it out.

use std::path::{Path, PathBuf};

use mcptend_config::profile::{Role, Scope};
use mcptend_config::{Edit, Entry};
use mcptend_launch::{Handover, RunOptions};

use crate::changes::{insert_after, rewrite};
use crate::invocation::usual_folders;
use crate::machine::Machine;
use crate::rule::{Change, Note, Proposal};

/// The folders in which uvx and npx keep what they run, until their cache is cleaned.
const RUNNER_CACHES: [&str; 2] = ["archive-v0", "_npx"];

impl Note {
    /// Offers the wrapper as this note's edit, for review. It leaves the note alone if that has a change already, or
    /// the entry cannot or should not be wrapped.
    pub fn offering_wrapper(self, machine: &dyn Machine, entry: &Entry) -> Self {
        if self.change.is_some() {
            return self;
        }
        let Some(change) = wrap_change(machine, entry) else {
            return self;
        };
        let name = entry.host().quote(&entry.name);
        let mut hint = format!("start it through mcptend, as `mcptend wrap {name}` does");
        if !self.hint.is_empty() {
            hint = format!("{hint}; or {}", self.hint);
        }
        Self {
            hint,
            change: Some(change),
            ..self
        }
    }
}

/// The change that wraps an entry, or `None` where it cannot or should not be wrapped. It is for review.
fn wrap_change(machine: &dyn Machine, entry: &Entry) -> Option<Change> {
    if entry.spec.wrapper.is_some() || is_shared(entry) {
        return None;
    }
    let edits = wrap_edits(machine, entry, &[]).ok()?;
    Some(Change::Edit(Proposal::for_review(edits)))
}

/// Whether others use the entry's file, who may not have mcptend.
pub fn is_shared(entry: &Entry) -> bool {
    entry.layer.scope == Scope::Project
}

/// Has the wrapper start the entry's server, and hand it `secrets` too. An error says why it cannot, after "it".
pub fn wrap_edits(
    machine: &dyn Machine,
    entry: &Entry,
    secrets: &[Handover],
) -> Result<Vec<Edit>, String> {
    if !entry.is_editable() || entry.layer.borrowed {
        return Err("is in a file that belongs to another program".into());
    }
    let Some(command) = entry.process().and(entry.spec.command.as_ref()) else {
        return Err("has no command, and only a server on stdio can be wrapped".into());
    };
    let no_list = "has no list of arguments that mcptend can add to";
    if let Some(wrapper) = &entry.spec.wrapper {
        let added = secrets
            .iter()
            .filter(|secret| !wrapper.options.secrets.contains(secret));
        let words: Vec<String> = added
            .flat_map(|secret| ["--secret".into(), secret.to_string()])
            .collect();
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let last_option = wrapper.args.iter().nth_back(1).ok_or(no_list)?;
        return Ok(vec![
            insert_after(entry, last_option, &words).ok_or(no_list)?,
        ]);
    }

    let options = RunOptions {
        name: Some(entry.name.clone()),
        agent: (!entry.agent.is_generic()).then(|| entry.agent.id.clone()),
        secrets: secrets.into(),
    };
    let program = lasting_program(machine, entry)?;
    let words = [options.words(), command_as_arguments(entry, &command.text)].concat();
    Ok(vec![
        insert_after(entry, command, &words).ok_or(no_list)?,
        rewrite(command, program.to_string_lossy()),
    ])
}

/// What the agent does to a command, it may not do to an argument.
fn command_as_arguments(entry: &Entry, command: &str) -> Vec<String> {
    let host = entry.host();
    let mut words = vec![command.to_owned()];
    if entry.resolved.is_command_split {
        words = host.platform.split_words(command).unwrap_or(words);
    }
    let tilde = &entry.variable_facts().tilde;
    if let Some(program) = words.first_mut()
        && tilde.contains(&Role::Command)
        && !tilde.contains(&Role::Args)
    {
        *program = host.expand_home(program);
    }
    words
}

/// Gives the entry its server's own command back. An error says why it cannot, after "it".
pub fn unwrap_edits(entry: &Entry) -> Result<Vec<Edit>, String> {
    let spec = &entry.spec;
    let Some((wrapper, command)) = spec.wrapper.as_ref().zip(spec.command.as_ref()) else {
        return Ok(Vec::new());
    };
    if let Some(secret) = wrapper.options.secrets.first() {
        return Err(format!(
            "gets {} from the keychain through the wrapper; give it that in another way, and take --secret out first",
            secret.variable
        ));
    }
    let mut edits = vec![rewrite(&wrapper.command, &command.text)];
    let needs_no_list = spec.args.is_empty() && entry.agent.entry.required_with_command.is_empty();
    match spec.field(Role::Args) {
        Some(list) if needs_no_list && spec.field(Role::CommandLine).is_none() => {
            edits.push(Edit::Remove(list.place.keys.clone()));
        }
        _ => {
            // The last goes first, so that the others keep their indexes.
            let words = wrapper.args.iter().chain([command]).rev();
            edits.extend(words.map(|word| Edit::Remove(word.place.keys.clone())));
        }
    }
    Ok(edits)
}

/// A whole path to this mcptend that outlasts an upgrade, since agents that start from the desktop have a short `PATH`.
/// An error says why there is none, after "it".
pub fn lasting_program(machine: &dyn Machine, entry: &Entry) -> Result<PathBuf, String> {
    let not_found = "needs the program mcptend, which was not found";
    let own = machine.own_program().ok_or(not_found)?;
    let real = machine.real_path(&own).ok_or(not_found)?;
    let name = own.file_name().ok_or(not_found)?;
    let on_path = machine.find_program("mcptend", &entry.host().env, Path::new("/"));
    let links = usual_folders(machine, entry).map(|folder| folder.join(name));
    let mut paths = on_path
        .found()
        .into_iter()
        .chain(links)
        .chain([own.clone()]);
    let found = paths.find(|path| lasts(path) && machine.real_path(path).as_ref() == Some(&real));
    found.ok_or_else(|| {
        format!(
            "would stop working when {} goes, with the next upgrade or cleaning; install mcptend for good, with a \
            link on your PATH",
            own.display()
        )
    })
}

fn lasts(path: &Path) -> bool {
    let is_passing =
        |name: &str| RUNNER_CACHES.contains(&name) || name.contains(env!("CARGO_PKG_VERSION"));
    !path.iter().filter_map(|name| name.to_str()).any(is_passing)
}

#[test]
fn a_folder_of_one_version_or_of_a_cache_does_not_last() {
    let cellar = format!(
        "/opt/homebrew/Cellar/mcptend/{}/bin/mcptend",
        env!("CARGO_PKG_VERSION")
    );
    assert!(!lasts(cellar.as_ref()));
    assert!(!lasts(
        "/home/a/.cache/uv/archive-v0/x/bin/mcptend".as_ref()
    ));
    assert!(lasts("/opt/homebrew/bin/mcptend".as_ref()));
}
