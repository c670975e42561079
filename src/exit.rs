//! The exit codes, which scripts rely on.

pub const SUCCESS: u8 = 0;
/// An error in a config, or work left undone.
pub const FAULT: u8 = 1;
pub const SERVER_FAILS: u8 = 2;
/// As `EX_USAGE`, apart from the codes that report on servers.
pub const WRONG_CALL: u8 = 64;

/// A mistake in the call that only shows once the configs are read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

pub fn of_servers(all_work: bool) -> u8 {
    if all_work { SUCCESS } else { SERVER_FAILS }
}

pub fn of_error(error: &anyhow::Error) -> u8 {
    let of_checkup = match error.downcast_ref() {
        Some(mcptend_repair::Error::Checkup(inner)) => Some(inner),
        _ => error.downcast_ref(),
    };
    let is_unknown_server = matches!(of_checkup, Some(mcptend_checkup::Error::UnknownServer(_)));
    if is_unknown_server || error.is::<WrongCall>() {
        WRONG_CALL
    } else {
        FAULT
    }
}

/// As a shell reports a program that a signal has ended.
pub fn of_signal(signal: u8) -> u8 {
    128 + signal
}
