//! Faults of an entry that starts its server through `mcptend run`.

pub(super) mod secret_unavailable;
pub(super) mod wrapper_not_found;
