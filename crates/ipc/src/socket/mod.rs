use crate::{Reader, Writer};

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "unsupported.rs")]
mod platform;

pub use platform::Listener;
pub(crate) use platform::connect;

/// A process of this user that has connected.
pub struct Peer {
    pub pid: Option<u32>,
    pub reader: Reader,
    pub writer: Writer,
}
