//! Keeps secrets and terminal escapes out of everything that mcptend prints or stores.
//!
//! A value that may be secret travels as a [`Secret`]. Text that leaves the program is a [`Clean`], which only a
//! [`Masker`] or [`Clean::plain`] can make.

mod clean;
mod masker;
mod names;
mod outline;
mod patterns;
mod secret;

pub use clean::{Clean, is_invisible};
pub use masker::{MASK, Masker, Secrets};
pub use names::{could_be_secret, is_secret_name};
pub use outline::outline;
pub use patterns::{
    argument_secrets, has_reference, holds_secret, is_literal, url_secrets, vendor_token,
};
pub use secret::Secret;
