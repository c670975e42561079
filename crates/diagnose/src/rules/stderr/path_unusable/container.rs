//! A path that fails inside a container, which has files of its own.

use std::path::Path;

use super::{DENIED, RULE, SYSTEM_LACKS_FILE};
use crate::setting::Setting;
use crate::{Attempt, Note, ServerError, Support};

/// These are about a file of this machine, such as the one of `--env-file` or the daemon's socket.
const FROM_CONTAINER_TOOL: &str = r"^docker: |^Error: (?:parsing file|statfs)|\.sock\b";

/// A container has paths of its own, so one of this machine leads nowhere in it.
pub(super) fn outside_container(attempt: &Attempt<'_>, error: &ServerError) -> Option<Note> {
    let text = error.to_string();
    if error.matches(DENIED) {
        error.path()?;
        let message = format!("the container's user is denied access to a file or folder: {error}");
        return Some(RULE.note(
            message,
            "if you mount it, put it where that user may go, or name its owner with --user; else the image is at fault",
        ));
    }
    let setting = Setting::all(attempt.entry).into_iter().find(|setting| {
        let path = Path::new(setting.value);
        path.is_absolute() && setting.is_quoted_in(&text) && attempt.machine.exists(path)
    })?;
    let message = format!(
        "the path in {} is on this machine, and not inside the container: {error}",
        setting.label()
    );
    let note = RULE.note(
        message,
        "mount it with -v, and give the server the path that it has inside",
    );
    Some(
        note.at(setting.written.place.span)
            .supported(Support::Confirmed),
    )
}

pub(super) fn missing_in_container(error: &ServerError) -> Option<Note> {
    if !error.matches(SYSTEM_LACKS_FILE) || error.matches(FROM_CONTAINER_TOOL) {
        return None;
    }
    let message = format!(
        "{} does not exist inside the container: {error}",
        error.path()?
    );
    let hint = "if it is yours to give, mount it with -v; else build or pull the image anew, or use another version of it";
    Some(RULE.note(message, hint).supported(Support::Loose))
}
