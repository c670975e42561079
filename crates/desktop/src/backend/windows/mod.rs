//! The back end for Windows.
//!
//! Only `system` calls Windows. The other modules make the decisions, and are tested on every
//! platform.

mod apps;
mod keys;
mod roles;
mod sockets;
mod surfaces;
#[cfg(windows)]
pub mod system;
