//! A mistake in a file's text, in the user's terms rather than the parser's.

use mcptend_config::Edit;

pub(super) struct Slip {
    /// What is wrong, as a part of the message.
    pub what: String,
    pub hint: String,
    /// `None` unless there is only one way to mend it.
    pub edits: Option<Vec<Edit>>,
}

impl Slip {
    pub fn new(what: &str, hint: &str) -> Self {
        Self {
            what: what.into(),
            hint: hint.into(),
            edits: None,
        }
    }

    pub fn mended_by(self, edits: impl Into<Option<Vec<Edit>>>) -> Self {
        Self {
            edits: edits.into(),
            ..self
        }
    }
}
