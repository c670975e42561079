//! What the rules about files that do not parse have in common.

use mcptend_config::{Document, Format, Reading, SyntaxError, Unreadable};

use super::slip::Slip;
use super::{consequence, pasting};
use crate::{Note, Rule};

/// The file's syntax error, if it has one and is in one of these formats.
pub(super) fn syntax_error<'a>(file: &'a Document, formats: &[Format]) -> Option<&'a SyntaxError> {
    match &file.tree {
        Err(Unreadable::Syntax(error)) if formats.contains(&file.format) => Some(error),
        _ => None,
    }
}

/// The note for an error in TOML or YAML. `hint` is for a slip that does not come from pasting.
pub(super) fn unparsable(
    rule: &'static Rule,
    reading: &Reading,
    error: &SyntaxError,
    language: &str,
    hint: &str,
) -> Note {
    let line = reading.file.position(error.span.start).line;
    let slip =
        pasting::identify(&reading.file, error).unwrap_or_else(|| Slip::new(&error.message, hint));
    let message = format!(
        "the file is not valid {language} at line {line}: {}{}",
        slip.what,
        consequence(reading)
    );
    rule.note(message, slip.hint)
        .at(error.span)
        .curing(slip.edits)
        .safe()
}
