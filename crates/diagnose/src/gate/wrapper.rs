//! Whether an edit leaves `mcptend run` as the entry has it. The other comparisons see only the server behind it.

use mcptend_config::Entry;
use mcptend_launch::Handover;

use crate::concern::Concern;

pub(super) fn compare(before: &Entry, after: &Entry) -> Option<Concern> {
    if secrets(before) != secrets(after) {
        return Some(Concern::retarget(
            "changes which secrets the server gets from the keychain",
        ));
    }
    match (&before.spec.wrapper, &after.spec.wrapper) {
        (None, Some(_)) => Some(Concern::unshown("makes the server depend on mcptend")),
        (Some(_), None) => Some(Concern::unshown("takes the wrapper out")),
        _ => None,
    }
}

fn secrets(entry: &Entry) -> &[Handover] {
    entry
        .spec
        .wrapper
        .as_ref()
        .map_or(&[], |wrapper| &wrapper.options.secrets)
}
