//! How a process ended.

use std::fmt;
use std::process::ExitStatus;

/// The code that a process exited with, or the signal that ended it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

impl Exit {
    /// The system did not say how the process ended.
    pub(crate) const UNKNOWN: Self = Self::Code(-1);
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signal(signal);
        }
        status.code().map_or(Self::UNKNOWN, Self::Code)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Windows's codes for a crash are known by their hexadecimal form.
            Self::Code(code @ ..-255) => write!(formatter, "exit code {code:#010X}"),
            Self::Code(code) => write!(formatter, "exit code {code}"),
            Self::Signal(signal) => write!(formatter, "signal {signal}"),
        }
    }
}
