//! A wrapper that keeps a value out of all output.

use std::fmt;

/// What is shown in place of a secret.
pub const MASK: &str = "••••";

/// A value that may be a credential. It cannot be displayed or serialised, and `Debug` hides it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    /// The value itself. The caller must mask whatever it prints or stores of it.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(MASK)
    }
}
