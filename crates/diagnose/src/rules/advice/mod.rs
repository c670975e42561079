//! Set-ups that work, and could be safer.

use mcptend_config::Entry;
use mcptend_config::profile::Role;
use mcptend_model::Kind;
use mcptend_redact::{has_reference, is_common_word, is_literal, url_secrets};

use crate::placeholders::{describes_itself, is_placeholder};
use crate::written_secrets::reaches_keychain;
use crate::{Evidence, Note, Rule, git};

pub(super) mod broad_docker_volume;
pub(super) mod credential_over_http;
pub(super) mod literal_secret;
pub(super) mod literal_secret_env;
pub(super) mod secret_arg;
pub(super) mod secret_value;
pub(super) mod shell_wrapper;
pub(super) mod slow_launcher;
pub(super) mod unpinned_package;
pub(super) mod whole_disk;

const SHORTEST_SECRET: usize = 6;

/// Whether a value under a secret's name is the secret itself, rather than a path, a reference or a placeholder.
fn is_real_secret(value: &str) -> bool {
    let value = value.trim();
    let bare = value.strip_prefix("Bearer ").unwrap_or(value);
    let is_variable_name =
        bare.contains('_') && !bare.contains(|c: char| c.is_lowercase() || c.is_numeric());
    let is_open_address = bare.contains("://") && url_secrets(bare).is_empty();
    is_literal(value)
        && !has_reference(value)
        && bare.len() >= SHORTEST_SECRET
        && !is_variable_name
        && !is_open_address
        && !is_common_word(bare)
        && !is_placeholder(value)
        && !describes_itself(bare)
}

/// Advice on a secret becomes a fault where git tracks the file.
fn graver_if_tracked(evidence: &Evidence<'_>, mut notes: Vec<Note>) -> Vec<Note> {
    let Evidence { entry, machine } = *evidence;
    if notes.is_empty() || !git::is_tracked(machine, &entry.file.path) {
        return notes;
    }
    for note in &mut notes {
        note.kind = Kind::Fault;
        note.title = "a secret is in a file that git tracks".into();
        note.message +=
            ", and git tracks this file, so everyone who can read the repository has it";
        note.hint += "; if it was ever pushed, replace it, since the history keeps it";
    }
    notes
}

/// The hint on how to get a secret that `rule` has found out of a field of this role.
fn how_to_move_out(rule: &Rule, entry: &Entry, name: &str, role: Role) -> String {
    let by_hand = how_to_use_variable(entry, name, role);
    if !reaches_keychain(entry, role) {
        return by_hand;
    }
    format!(
        "`mcptend fix --rule {}` moves it to the keychain; or {by_hand}",
        rule.code
    )
}

/// How to replace it with the variable `name`, as far as the agent can.
fn how_to_use_variable(entry: &Entry, name: &str, role: Role) -> String {
    let schema = &entry.agent.entry;
    let key_for_names = match role {
        Role::Env => schema.key_for(Role::ForwardedEnv),
        Role::Headers => schema.key_for(Role::HeaderVariables),
        _ => None,
    };
    if let Some(key) = key_for_names {
        return format!("keep it in a variable of your shell, and name that in {key}");
    }
    if let Some(reference) = entry.variable_facts().reference_to(name, role) {
        return format!("keep it in a variable of your shell, and write {reference} here");
    }
    "keep this file out of version control and shared backups".into()
}
