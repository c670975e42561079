//! A line of the diff that is shown before a file is changed.

use serde::{Deserialize, Serialize};

use mcptend_redact::Clean;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub number: usize,
    /// `-`, `+` or a space.
    pub sign: char,
    pub text: Clean,
}
