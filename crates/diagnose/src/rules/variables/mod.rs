//! References to variables, and the values that an entry gives the server.

use mcptend_config::profile::Role;
use mcptend_config::{Entry, Reference};

pub(super) mod env_file_encoding;
pub(super) mod foreign_variable_syntax;
pub(super) mod name_for_value;
pub(super) mod placeholder_value;
pub(super) mod referenced_file_missing;
pub(super) mod value_altered;
pub(super) mod variable_blanked;
pub(super) mod variable_refused;
pub(super) mod variable_unset;

/// Of the references that `wanted` accepts, the first in each text.
fn references(entry: &Entry, wanted: impl Fn(&Reference) -> bool) -> Vec<&Reference> {
    let mut found: Vec<&Reference> = entry
        .resolved
        .references
        .iter()
        .filter(|reference| wanted(reference))
        .collect();
    found.dedup_by_key(|reference| &reference.place);
    found
}

/// Whether the reference is in a field without which a server cannot even start, or be reached.
fn is_vital(reference: &Reference) -> bool {
    matches!(reference.role, Role::Command | Role::Cwd | Role::Url)
}
