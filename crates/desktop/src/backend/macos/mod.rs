//! The back end for macOS.
//!
//! Only `system` calls macOS. The other modules make the decisions, and are tested on every
//! platform.

mod apps;
mod copies;
mod keys;
mod lsof;
mod roles;
mod surfaces;
#[cfg(target_os = "macos")]
pub mod system;
