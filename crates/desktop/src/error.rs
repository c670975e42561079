//! Why a call did not succeed.

pub type Result<T> = std::result::Result<T, Error>;

/// The text of an error is whole sentences, written for the agent.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The user's decisions, or a rule that protects them, stand in the way.
    #[error("{0}")]
    Refused(String),
    /// Anything else, such as a wrong argument or an app that does not answer.
    #[error("{0}")]
    Failed(String),
}

/// Formats an [`Error::Refused`].
macro_rules! refused {
    ($($message:tt)*) => { $crate::error::Error::Refused(format!($($message)*)) };
}

/// Formats an [`Error::Failed`].
macro_rules! failed {
    ($($message:tt)*) => { $crate::error::Error::Failed(format!($($message)*)) };
}

pub(crate) use failed;
pub(crate) use refused;
