//! A local connection that only its owner can use: a Unix socket, or on Windows a named pipe.

use crate::wire::{Reader, Writer};

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub use platform::Listener;
pub(crate) use platform::connect;

/// A process of this user that has connected.
pub struct Peer {
    pub pid: Option<u32>,
    pub reader: Reader,
    pub writer: Writer,
}
