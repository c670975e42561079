//! A line of the diff that is shown before a file is changed.

use mcptend_redact::Clean;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub number: usize,
    /// `-`, `+` or a space.
    pub sign: char,
    pub text: Clean,
}
