//! Why a process quit, from what it said.
//!
//! These rules look for patterns with `Attempt::said`, which returns the group that matched, or else the whole line.
//! A long pattern is joined from its alternatives, and a `(?i)` at its start holds for all of them.

pub(super) mod bad_arguments;
pub(super) mod docker_image_missing;
pub(super) mod docker_not_running;
pub(super) mod node_module_missing;
pub(super) mod package_cache_damaged;
pub(super) mod package_download_failed;
pub(super) mod package_has_no_program;
pub(super) mod package_not_found;
pub(super) mod path_unusable;
pub(super) mod port_in_use;
pub(super) mod program_missing;
pub(super) mod python_module_missing;
pub(super) mod python_sdk_too_new;
pub(super) mod service_unreachable;
pub(super) mod variable_breaks_runtime;
pub(super) mod variable_not_passed;
pub(super) mod variable_required;
pub(super) mod wrong_runtime;
