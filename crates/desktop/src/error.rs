pub type Result<T> = std::result::Result<T, Error>;

/// Each holds whole sentences for the agent.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The user's decisions, or a rule that protects them, stand in the way.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Failed(String),
}

macro_rules! refused {
    ($($message:tt)*) => { $crate::error::Error::Refused(format!($($message)*)) };
}

macro_rules! failed {
    ($($message:tt)*) => { $crate::error::Error::Failed(format!($($message)*)) };
}

pub(crate) use {failed, refused};
