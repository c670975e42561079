//! An entry against its agent's schema.

use mcptend_config::profile::{Cost, Role};
use mcptend_config::{Entry, Flaw, Hold, Profile};

use crate::Note;

pub(super) mod awaits_approval;
pub(super) mod ignored_field;
pub(super) mod invalid_args;
pub(super) mod invalid_command;
pub(super) mod invalid_cwd;
pub(super) mod invalid_env;
pub(super) mod invalid_field;
pub(super) mod invalid_server;
pub(super) mod invalid_server_name;
pub(super) mod invalid_type;
pub(super) mod invalid_url;
pub(super) mod missing_transport;
pub(super) mod remote_server;
pub(super) mod timeout_too_short;
mod wrong_type;

/// A note for each of the entry's flaws that `describe` knows, weighed by what the flaw costs.
fn describe_flaws(entry: &Entry, describe: impl Fn(&Flaw) -> Option<Note>) -> Vec<Note> {
    let mut notes = Vec::new();
    for flaw in &entry.spec.flaws {
        if matters(entry, flaw)
            && let Some(note) = describe(flaw)
        {
            notes.push(note.costing(entry.cost_of(flaw), entry.agent));
        }
    }
    notes
}

/// A flaw of an entry that is not in use matters only if it takes the file with it.
fn matters(entry: &Entry, flaw: &Flaw) -> bool {
    match entry.hold {
        Some(Hold::Misplaced) => false,
        Some(Hold::Hidden(_)) if *entry.agent.merges_entries => false,
        Some(Hold::Off | Hold::Hidden(_) | Hold::BuiltIn) => *entry.cost_of(flaw) == Cost::File,
        _ => true,
    }
}

/// What a key that this agent does not know was meant to be: another agent's word, an everyday word, or a typo.
fn intended_role(entry: &Entry, key: &str) -> Option<Role> {
    if let Some(role) = role_in_any_agent(key) {
        return Some(role);
    }
    match key {
        "arguments" | "argv" => Some(Role::Args),
        "envVars" | "envVariables" | "environmentVariables" => Some(Role::Env),
        "workingDirectory" | "workdir" => Some(Role::Cwd),
        _ => role_of_similar_key(entry.agent, key),
    }
}

fn role_in_any_agent(key: &str) -> Option<Role> {
    let is_specific = |role: &Role| {
        !matches!(
            role,
            Role::Number | Role::Other | Role::Forbidden | Role::BuiltIn | Role::Held
        )
    };
    Profile::all()
        .iter()
        .filter_map(|agent| agent.entry.role_of(key))
        .find(is_specific)
}

/// The role of a key of this agent that differs from `key` only in case, or by one typo.
fn role_of_similar_key(agent: &Profile, key: &str) -> Option<Role> {
    let is_similar = |known: &String| {
        known.eq_ignore_ascii_case(key)
            || (key.len() > 2 && strsim::damerau_levenshtein(known, key) == 1)
    };
    let mut fields = agent.entry.fields.iter();
    let (role, _) = fields.find(|(_, keys)| keys.iter().any(is_similar))?;
    Some(*role)
}
