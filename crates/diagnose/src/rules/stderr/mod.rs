//! Why a process quit, from what it said.

use crate::Attempt;
use crate::invocation::Invocation;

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

/// The package that the entry's runner fetches.
fn package<'a>(attempt: &Attempt<'a>) -> Option<(Invocation<'a>, usize, &'a str)> {
    let invocation = Invocation::of(attempt.entry)?;
    invocation
        .package()
        .map(|(index, package)| (invocation, index, package))
}
